"""Shorter and longer lists. Each is a top of the ranking, which the table of objects can select."""

from typing import TypedDict

import numpy as np

from rulemine.report import trust
from rulemine.report.figures import evidence
from rulemine.report.pieces import Figure
from rulemine.report.words import Words

_FACTORS = (0.1, 0.25, 0.5, 1.5, 2, 4)  # of the list's size; lengths between them would differ little


class Offer(TypedDict):
    size: int
    rule: bool  # whether it is the list itself
    chance: str  # how many of them chance alone would give
    precision: str
    recall: str


class Lengths(TypedDict):
    rows: list[Offer]
    figure: Figure


def lengths(words: Words) -> Lengths | None:
    """None unless the tops of the ranking were measured against chance."""
    rule, curve = words.rule, words.details.finding.tradeoff if words.details.finding else None
    if not (rule and rule.recall and curve and curve.size and curve.along == "ranking" and words.basis == "null"):
        return None
    nearest = {int(np.abs(np.log(np.array(curve.size) / (rule.size * factor))).argmin()) for factor in _FACTORS}
    figures = {curve.size[i]: (curve.precision[i] or 0, curve.recall[i]) for i in nearest}
    figures[rule.size] = rule.precision.estimate, rule.recall.estimate
    rows = [
        Offer(
            size=size,
            rule=size == rule.size,
            chance=trust.about(size * (1 - precision)),
            precision=trust.share(words, precision),
            recall=trust.share(words, recall),
        )
        for size, (precision, recall) in sorted(figures.items())
    ]
    return Lengths(rows=rows, figure=evidence.tradeoff(words, rule, curve))
