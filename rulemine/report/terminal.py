"""The few lines that end a run."""

from rulemine.report import advice, claims, trust
from rulemine.report.kinds.lookup import words_for
from rulemine.results.record import Record


def summary_text(result: Record) -> str:
    words = words_for(result)
    lines = [f"Verdict: {result.summary.verdict} ({claims.verdict_words(words)})", claims.headline(words)]
    if words.rule:
        lines += [
            f"Rule: {words.rule.text}",
            trust.figures(words),
            *(claims.highlights(words) if words.hunches else []),
        ]
    else:
        lines.append(claims.next_step(words))
    if tips := advice.advice(words):
        lines.append(f"What to try: {' '.join(tips)}")
    return "\n".join(lines)
