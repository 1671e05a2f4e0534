"""A finished run, judged against labels known afterwards."""

import numpy as np

from rulemine.commands.messages import warn
from rulemine.errors import RulemineError, listing
from rulemine.io.spreadsheet import unguard
from rulemine.report.wording import Words, counted
from rulemine.results.record import Record


def evaluate(result: Record, truth: dict[str, bool]) -> str:
    warn(result.edits)
    words, ranking = Words(result), result.ranking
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
    positives, size, hits = int(positive.sum()), int(chosen.sum()), int((positive & chosen).sum())
    auc, average = ranking_quality(judged["score"].to_numpy(), positive)
    lines = [
        f"Matched {words.count(len(judged))}, {positives:,} of them positive.",
        f"Left out: {words.count(len(ranking) - len(judged))} without a label, and "
        f"{counted(strangers, 'label')} whose id is not in the result.",
        f"The rule picks {size:,} of the matched, and {hits:,} of those are positive."
        if words.rule
        else "The run found no rule, so only its ranking can be judged.",
        "",
        f"{'':19}{'true':>9}   claimed",
    ]
    claimed = words.rule and not words.of_ranking
    rows = [
        ("precision", _ratio(hits, size), _claim(words.rule["precision"], ".3f") if claimed else ""),
        ("recall", _ratio(hits, positives), _claim(words.rule["recall"], ".3f") if claimed else ""),
        ("F1", _ratio(2 * hits, size + positives), ""),
    ] * bool(words.rule)
    rows += [("ROC AUC", _ratio(auc, 1), ""), ("average precision", _ratio(average, 1), "")]
    rows.append(("positives", f"{positives:,}", _claim(words.summary["positives"], ",")))
    lines += [f"{name:19}{true:>9}   {claim}".rstrip() for name, true, claim in rows]
    lines += ["", f"A random order would have ROC AUC 0.5 and a precision of {positives / len(judged):.3f}."]
    if words.of_ranking:
        lines.append("The run claimed nothing about true labels: its rule only describes the top of the ranking.")
    elif claimed:
        lines.append("The claims have 90% intervals. They count what chance does not explain, whatever its label.")
        lines += ["They are about all objects, and the true figures only about the matched."] * (len(judged) < len(ids))
    return "\n".join(lines)


def ranking_quality(scores: np.ndarray, positive: np.ndarray) -> tuple[float | None, float | None]:
    """ROC AUC and average precision, or None where a class is absent. Tied scores go in or out together."""
    _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(group, positive)
    found, positives, negatives = hits.cumsum(), positive.sum(), (~positive).sum()
    auc = (
        float(((sizes - hits) * (found - hits / 2)).sum() / positives / negatives) if positives and negatives else None
    )
    return auc, float((hits * found / sizes.cumsum()).sum() / positives) if positives else None


def _ratio(part: float | None, whole: int) -> str:
    return f"{part / whole:.3f}" if whole and part is not None else "undefined"


def _claim(figure: dict[str, float | None] | None, form: str) -> str:
    if not figure or figure["estimate"] is None:
        return ""
    low, high = figure["low"], figure["high"]
    return f"{figure['estimate']:{form}}" + ("" if None in (low, high) else f" ({low:{form}} to {high:{form}})")
