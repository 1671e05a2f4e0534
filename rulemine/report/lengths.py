"""Shorter and longer lists. Each is a set of rows that the table of objects can select."""

from typing import Literal, TypedDict

import numpy as np

from rulemine.report import trust
from rulemine.report.figures import evidence
from rulemine.report.pieces import Figure
from rulemine.report.words import Words
from rulemine.results.details import Lengths as Curve
from rulemine.results.summary import RuleSummary

_FACTORS = (0.1, 0.25, 0.5, 1.5, 2, 4)  # of the list's size; lengths between them would differ little


class Offer(TypedDict):
    size: int
    of: Literal["list", "ranking"]  # whose best-ranked objects it holds
    rule: bool  # whether it is the list itself
    chance: str  # how many of them chance alone would give; empty where that was not measured
    precision: str
    recall: str


class Lengths(TypedDict):
    along: str
    rows: list[Offer]
    figure: Figure


def offers(words: Words) -> list[Offer]:
    if not words.rule:
        return []
    rule, curve = words.rule, _measured(words)
    others = _tops_of_the_ranking(words, rule, curve) if curve else _tops_of_the_list(words, rule)
    own = _offer(words, rule.size, "list", rule.precision.estimate, rule.recall.estimate if rule.recall else None)
    own["rule"] = True
    return sorted([own, *(offer for offer in others if offer["size"] != rule.size)], key=lambda offer: offer["size"])


def lengths(words: Words) -> Lengths | None:
    curve = _measured(words)
    if not words.rule or not curve:
        return None
    return Lengths(along=curve.along, rows=offers(words), figure=evidence.tradeoff(words, words.rule, curve))


def _measured(words: Words) -> Curve | None:
    """The tops of the ranking against chance. A curve along the rule's cuts is of lists whose rows are not known."""
    curve = words.details.finding.tradeoff if words.details.finding else None
    return curve if curve and curve.size and curve.along == "ranking" and words.basis == "null" else None


def _tops_of_the_ranking(words: Words, rule: RuleSummary, curve: Curve) -> list[Offer]:
    nearest = {int(np.abs(np.log(np.array(curve.size) / (rule.size * factor))).argmin()) for factor in _FACTORS}
    return [_offer(words, curve.size[i], "ranking", curve.precision[i], curve.recall[i]) for i in nearest]


def _tops_of_the_list(words: Words, rule: RuleSummary) -> list[Offer]:
    sizes = {int(float(f"{rule.size * factor:.2g}")) for factor in _FACTORS if factor < 1} - {0}
    return [_offer(words, size, "list", None, None) for size in sizes]


def _offer(
    words: Words, size: int, of: Literal["list", "ranking"], precision: float | None, recall: float | None
) -> Offer:
    return Offer(
        size=size,
        of=of,
        rule=False,
        chance="" if precision is None else trust.about(size * (1 - precision)),
        precision=trust.share(words, precision),
        recall=trust.share(words, recall),
    )
