"""A result as a notebook shows it."""

from html import escape

from rulemine.report import advice, claims, trust
from rulemine.report.kinds.lookup import words_for
from rulemine.report.wording import counted
from rulemine.results.record import Record

_ROWS, _COLUMNS = 10, 14  # fit a notebook's cell without scrolling


def notebook_html(result: Record) -> str:
    words = words_for(result)
    parts = [_tag("h4", result.spec.title)] if result.spec.title else []
    parts += [
        f"<p>{_tag('b', claims.headline(words))}</p>",
        _tag("p", f"Verdict: {result.summary.verdict} ({claims.verdict_words(words)})."),
    ]
    if words.rule:
        lines = (
            _tag("li", f"{words.line(term)}: {words.count(counts.size)}")
            for term, counts in zip(words.terms, words.details.terms, strict=True)
        )
        parts += [f"<ol>{''.join(lines)}</ol>", _tag("p", trust.figures(words))]
    notes = [*advice.shortfall(words), *advice.limits(words), *result.summary.warnings]
    parts.append(f"<ul>{''.join(_tag('li', note) for note in notes)}</ul>")
    shown = [name for name in result.ranking if not str(name).startswith(("scorer:", "present:"))]
    top = result.ranking.head(_ROWS)[shown].dropna(axis=1, how="all")
    parts.append(top.to_html(index=False, na_rep="", max_cols=_COLUMNS, escape=True))
    parts.append(_tag("p", f"The top of {counted(len(result.ranking), 'row')} in .ranking."))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'  # so that a $ stays a $


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
