"""Why one object is in the rule or not."""

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, suggest
from rulemine.io.spreadsheet import unguard
from rulemine.notes import tell
from rulemine.report.kinds.lookup import words_for
from rulemine.report.why import reasons
from rulemine.report.wording import ALMOST_ALL, joined, number, percent
from rulemine.report.words import Words
from rulemine.results.record import Record
from rulemine.rules.predicate import Predicate, number_text

_MOST_SCORERS = 5  # the heaviest; lighter ones move the rank little
_MOST_OTHERS = 5  # ids that share a symbol
_COMPARED_IDS = 20_000  # comparing a name with more would take many seconds
_NEAR_CUT = 1e-5  # six digits could round a value that is this close, relatively, to the other side


def explain(result: Record, id: str) -> str:
    tell(result.edits)
    words, ranking = words_for(result), result.ranking
    found = _named(words, id)
    if not len(found):
        dropped = " Rows left out by `drop` are not in the result." if result.summary.dropped else ""
        raise RulemineError(f"There is no id '{id}' in this result.{_nearest(words, id)}{dropped}")
    row = ranking.iloc[found[0]]
    met = [str(n) for n, term in enumerate(words.terms, 1) if all(_holds(p, row) for p in term)]
    if not words.rule:
        status = "is in no rule: the run found none, so its rank means little"
    elif met:
        status = f"is in the rule: it meets {'lines' if len(met) > 1 else 'line'} {joined(met)}"
    else:
        status = "is not in the rule: it meets no line in full"
    lines = [f"{row['id']} {status}.", f"Rank {row['rank']:,} of {len(ranking):,}."]
    if len(found) > 1:
        others = joined(ranking["id"].iloc[found[1:]].tolist(), most=_MOST_OTHERS)
        lines.append(f"It is the best-ranked of {len(found):,} called '{id}'. Give the id for another: {others}.")
    if why := str(reasons(words, found[:1])[0]):
        lines.append(why)
    lines += [f"{name}: {number(row[column])}" for name, column in words.annotations.items()]
    for place, term in enumerate(words.terms, 1):
        lines += ["", f"Line {place}: {'met' if str(place) in met else 'not met'}"]
        for predicate in term:
            lines += _tested(words, predicate, row)
    for title, items in {
        "Measured": words.measured(row),
        "Ranked": _ranked(words, row),
        "Trust": _trust(words, row),
    }.items():
        if items:
            lines += ["", title, *(f"  {item}" for item in items)]
    return "\n".join(lines)


def _named(words: Words, name: str) -> np.ndarray:
    """The positions of the object with this id, or else of those that its first annotation calls so.

    A protein group lists several symbols, with semicolons between them.
    """
    ranking = words.result.ranking
    for spelled in (name, unguard(name)):
        if len(found := np.flatnonzero(ranking["id"] == spelled)):
            return found
    if not words.annotations:
        return found
    labels = ranking[next(iter(words.annotations.values()))].fillna("").astype(str)
    among = [name.casefold() in (part.strip() for part in label.casefold().split(";")) for label in labels]
    return np.flatnonzero(labels == name if (labels == name).any() else among) if name else found


def _nearest(words: Words, name: str) -> str:
    """An object with that in a later annotation, or else a similar id."""
    ranking = words.result.ranking
    for title, column in words.annotations.items():
        if len(ids := ranking["id"][ranking[column] == name]):
            return f" It is the {title} of '{ids.iloc[0]}'."
    ids = ranking["id"]
    if len(ids) > _COMPARED_IDS:
        folded = ids.str.casefold()
        half = len(name) // 2
        ids = ids[folded.str.startswith(name.casefold()[:half]) | folded.str.endswith(name.casefold()[half:])]
    return suggest(name, ids)


def _tested(words: Words, predicate: Predicate, row: pd.Series) -> list[str]:
    """Whether the test holds, and why. A vote lists its own tests below it."""
    answer = "yes" if _holds(predicate, row) else "no "
    lines = [f"  {answer}  {words.brief_test(predicate)}", f"       {_evidence(words, predicate, row)}"]
    return lines + [f"     {line}" for test in predicate.tests for line in _tested(words, test, row)]


def _holds(predicate: Predicate, row: pd.Series) -> bool:
    value = row[predicate.source]
    return predicate.op == "missing" if pd.isna(value) else bool(predicate.holds(np.array([value]))[0])


def _evidence(words: Words, predicate: Predicate, row: pd.Series) -> str:
    value, scored = row[predicate.source], predicate.source.startswith("scorer:")
    if pd.isna(value) and predicate.source.startswith("scorer:pattern("):
        return "it does not have this pattern"
    if pd.isna(value):
        return "it has no score" if scored else "it has no value"
    if predicate.tests:
        return f"it passes {number(value)}"
    shown = number(value, 6)
    if predicate.op in (">=", "<=") and abs(value - predicate.value) <= _NEAR_CUT * abs(value):
        shown = number_text(value)
    if not scored:
        return f"its value is {shown}"
    place = _place(words, predicate.source, value)
    return f"it comes {place}: {predicate.name} is {shown}, and the cut is {number_text(predicate.value)}"


def _place(words: Words, source: str, value: float) -> str:
    scores = words.result.ranking[source]
    first, last = (scores > value).sum() + 1, (scores >= value).sum()
    return f"at place {first:,}" if first == last else f"at places {first:,} to {last:,} (a tie)"


def _ranked(words: Words, row: pd.Series) -> list[str]:
    return [
        f"{_place(words, source, row[source])} of those that {words.description(name)} [{name}]"
        for name in words.telling_scorers()[:_MOST_SCORERS]
        if not pd.isna(row[source := f"scorer:{name}"])
    ]


def _trust(words: Words, row: pd.Series) -> list[str]:
    lines = []
    if words.details.review and not pd.isna(row["label"]):
        lines.append(f"Reviewed: {'confirmed' if row['label'] else 'rejected'}.")
    if not pd.isna(row["confidence"]):
        share = percent(min(row["confidence"], ALMOST_ALL))
        lines.append(f"Confidence: an estimated {share} of {words.many} like it are not explained by chance.")
    if not pd.isna(row["stability"]):
        lines.append(f"Stability: it is in the rule in {percent(row['stability'])} of the redraws of the samples.")
    if words.only_describes:
        lines.append("The rule only describes the top of the ranking; it is not shown to beat chance.")
    return lines
