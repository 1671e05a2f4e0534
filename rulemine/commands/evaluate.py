"""A finished run, judged against labels known afterwards."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.spreadsheet import unguard
from rulemine.notes import tell
from rulemine.report.kinds.lookup import words_for
from rulemine.report.wording import counted
from rulemine.report.words import Words
from rulemine.results.record import Record
from rulemine.results.summary import Figure
from rulemine.rules.predicate import term_masks

_BASIS = {
    "ranking": "The run claimed nothing about true labels: its rule only describes the top of the ranking.",
    "null": "The claims have 90% intervals. They count what chance does not explain, whatever its label.",
    "labels": "The claim has a 90% interval. It is the share of the list that reviewers would confirm.",
}


class _Row(NamedTuple):
    name: str
    true: str
    claimed: str = ""


def evaluate(result: Record, truth: dict[str, bool]) -> str:
    tell(result.edits)
    words, ranking = words_for(result), result.ranking
    ids = set(ranking["id"])
    labels = {unguard(name): label for name, label in truth.items() if name not in ids} | truth
    strangers = sum(name not in ids and unguard(name) not in ids for name in truth)
    judged = ranking[ranking["id"].isin(labels.keys())]
    if judged.empty:
        raise RulemineError(
            f"No id of the labels is in the result. The labels have {listing(truth, 3)}; the result has "
            f"{listing(ranking['id'], 3)}."
        )
    positive, chosen = judged["id"].map(labels).to_numpy(bool), judged["in_rule"].to_numpy(bool)
    lines = [
        f"Matched {words.count(len(judged))}, {positive.sum():,} of them positive.",
        f"Left out: {words.count(len(ranking) - len(judged))} without a label, and "
        f"{counted(strangers, 'label')} whose id is not in the result.",
        f"The rule picks {chosen.sum():,} of the matched, and {(positive & chosen).sum():,} of those are positive."
        if words.rule
        else "The run found no rule, so only its ranking can be judged.",
        "",
        f"{'':19}{'true':>9}   claimed",
    ]
    lines += [f"{row.name:19}{row.true:>9}   {row.claimed}".rstrip() for row in _figures(words, judged, positive)]
    lines += _by_line(words, judged, positive)
    return "\n".join([*lines, "", *_remarks(words, judged, positive)])


def _figures(words: Words, judged: pd.DataFrame, positive: np.ndarray) -> list[_Row]:
    chosen = judged["in_rule"].to_numpy(bool)
    positives, size, hits = int(positive.sum()), int(chosen.sum()), int((positive & chosen).sum())
    both = not positive.all()  # without negatives, any list and any order would look perfect
    rows = []
    if words.rule:
        precision, recall = (None, None) if words.of_ranking else (words.rule.precision, words.rule.recall)
        rows += [
            _Row("precision", _ratio(hits if both else None, size), _claim(precision, ".3f")),
            _Row("recall", _ratio(hits, positives), _claim(recall, ".3f")),
            _Row("F1", _ratio(2 * hits if both else None, size + positives)),
        ]
    auc, average = ranking_quality(judged["score"].to_numpy(), positive)
    rows += [_Row("ROC AUC", _ratio(auc, 1)), _Row("average precision", _ratio(average, 1))]
    return [*rows, _Row("positives", f"{positives:,}", _claim(words.summary.positives, ","))]


def _by_line(words: Words, judged: pd.DataFrame, positive: np.ndarray) -> list[str]:
    if not words.rule:
        return []
    sources = {predicate.source for term in words.terms for predicate in term}
    masks = term_masks(words.terms, {source: judged[source].to_numpy() for source in sources}, len(judged))
    lines = ["", f"{'':10}{'matched':>9}{'positive':>10}{'precision':>11}{'recall':>11}"]
    for place, mask in enumerate(masks, 1):
        size, hits = int(mask.sum()), int((mask & positive).sum())
        precision, recall = _ratio(None if positive.all() else hits, size), _ratio(hits, int(positive.sum()))
        lines.append(f"{f'line {place}':10}{size:9,}{hits:10,}{precision:>11}{recall:>11}")
    return lines


def _remarks(words: Words, judged: pd.DataFrame, positive: np.ndarray) -> list[str]:
    if positive.all():
        ranks = judged["rank"]
        remarks = [
            f"The labels are all positive, so they cannot measure a precision. They rank from {ranks.min():,} to "
            f"{ranks.max():,} of {words.summary.objects:,}, with a median of {ranks.median():,.0f}."
        ]
    else:
        remarks = [f"A random order would have ROC AUC 0.5 and a precision of {positive.mean():.3f}."]
    if words.basis:
        remarks.append(_BASIS[words.basis])
        if not words.of_ranking and len(judged) < words.summary.objects:
            remarks.append("They are about all objects, and the true figures only about the matched.")
    if words.details.review and (seen := int(judged["label"].notna().sum())):
        remarks.append(f"The run had verdicts on {seen:,} of the matched, which flatters these figures.")
    return remarks


def ranking_quality(scores: np.ndarray, positive: np.ndarray) -> tuple[float | None, float | None]:
    """ROC AUC and average precision, or None where a class is absent. Tied scores go in or out together."""
    positives, negatives = positive.sum(), (~positive).sum()
    if not positives or not negatives:
        return None, None
    _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(group, positive)
    found = hits.cumsum()
    auc = ((sizes - hits) * (found - hits / 2)).sum() / positives / negatives
    return float(auc), float((hits * found / sizes.cumsum()).sum() / positives)


def _ratio(part: float | None, whole: int) -> str:
    return f"{part / whole:.3f}" if whole and part is not None else "undefined"


def _claim(figure: Figure[Any] | None, form: str) -> str:
    if figure is None or figure.estimate is None:
        return ""
    return f"{figure.estimate:{form}} ({figure.low:{form}} to {figure.high:{form}})"
