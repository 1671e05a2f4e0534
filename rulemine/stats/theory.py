"""The closed forms of Cornuéjols and Martin: overlap laws, precision, recall, and the plan of a rule.

`alpha` is the number of negatives per positive. At its best cut a scorer lets through a share `eps_x` of the
negatives and misses a share `eps_y` of the positives.
"""

from dataclasses import dataclass
from itertools import product
from math import ceil, comb, expm1, inf, log, log1p

import numpy as np
from scipy.special import bdtrc

from rulemine.errors import RulemineError

_ROUNDING = 1e-12  # a target that is met exactly must not be missed by the last bit


@dataclass(frozen=True)
class Plan:
    """A disjunction of `terms` conjunctions of `order` independent predicates each, and what it would achieve."""

    order: int
    terms: int
    precision: float
    recall: float

    def meets(self, precision: float, recall: float) -> bool:
        return self.precision >= precision - _ROUNDING and self.recall >= recall - _ROUNDING


def overlap_probability(objects: int, top: int, overlap: int) -> float:
    """The hypergeometric law: the chance that two unrelated top lists share exactly `overlap` objects."""
    if not 0 <= overlap <= top:
        return 0.0
    return comb(top, overlap) * comb(objects - top, top - overlap) / comb(objects, top)


def likeliest_overlap(objects: int, top: int) -> int:
    """The mode of the hypergeometric law."""
    return (top + 1) ** 2 // (objects + 2)


def overlap_curve(top: np.ndarray, positives: float, negatives: float, eps_x: float, eps_y: float) -> np.ndarray:
    """The overlap of two independent scorers' top lists, as a share of their length (equations 1 to 6).

    Both scorers have a ROC curve of two straight pieces that meet at `(eps_x, 1 - eps_y)`.
    """
    knees = [0, eps_x * negatives + (1 - eps_y) * positives, negatives + positives]
    false_rate, true_rate = np.interp(top, knees, [0, eps_x, 1]), np.interp(top, knees, [0, 1 - eps_y, 1])
    return (false_rate**2 * negatives + true_rate**2 * positives) / top


def evaluate(alpha: float, eps_x: float, eps_y: float, order: int, terms: int) -> Plan:
    """The exact precision and recall of a rule whose `order * terms` scorers are all independent."""
    recall, false_rate = _any_of((1 - eps_y) ** order, terms), _any_of(eps_x**order, terms)
    selected = recall + alpha * false_rate
    return Plan(order, terms, recall / selected if selected else 0.0, recall)


def _any_of(chance: float, tries: int) -> float:
    """1 − (1 − chance) ** tries, which written so would round a small chance to zero."""
    return -expm1(tries * log1p(-chance)) if chance < 1 else 1.0


def least_order(alpha: float, eps_x: float, eps_y: float, precision: float) -> int | None:
    """The papers' bound on the order of one conjunction; None when the scorers are no better than chance."""
    beta = eps_x / (1 - eps_y)
    if evaluate(alpha, eps_x, eps_y, 1, 1).meets(precision, 0):
        return 1
    return ceil(log((1 - precision) / (alpha * precision)) / log(beta) - _ROUNDING) if beta < 1 else None


def smallest_plan(
    alpha: float,
    eps_x: float,
    eps_y: float,
    precision: float,
    recall: float,
    *,
    max_order: int = 20,
    max_terms: int = 200,
    scorers: int | None = None,
) -> Plan:
    """The plan with the fewest predicates that meets both targets, using at most `scorers` of them.

    When none does, precision is kept: the plan is the one with the most recall at that precision, or else the
    most precise one.
    """
    if not 0 < alpha < inf:
        raise RulemineError("alpha must be a number above 0.")
    ranges = {"eps_x": 0 <= eps_x <= 1, "eps_y": 0 <= eps_y < 1}
    ranges |= {"precision": 0 < precision < 1, "recall": 0 < recall <= 1}
    for name, valid in ranges.items():
        if not valid:
            raise RulemineError(f"{name} must be between 0 and 1.")
    shapes = product(range(1, max_order + 1), range(1, max_terms + 1))
    plans = [evaluate(alpha, eps_x, eps_y, k, n) for k, n in shapes if scorers is None or k * n <= scorers]
    plans.sort(key=lambda plan: (plan.order * plan.terms, plan.terms))  # of equal plans, `max` takes the first
    return max(plans, key=lambda p: (min(p.precision + _ROUNDING, precision), min(p.recall + _ROUNDING, recall)))


def smallest_vote(
    alpha: float, eps_x: float, eps_y: float, precision: float, recall: float, *, max_order: int, scorers: int
) -> tuple[int, int, float, float]:
    """The same for "at least k of these N": k, N, and the precision and recall that the binomial law gives.

    An intersection is the vote with k = N, and a union the one with k = 1.

    >>> smallest_vote(9, 0.1, 0.1, 0.9, 0.9, max_order=6, scorers=8)[:2]
    (3, 4)
    """
    votes = []
    for voters in range(1, scorers + 1):
        for needed in range(1, min(voters, max_order) + 1):
            found, false = bdtrc(needed - 1, voters, [1 - eps_y, eps_x]).tolist()
            votes.append((needed, voters, found / (found + alpha * false) if found else 0.0, found))
    return max(votes, key=lambda vote: (min(vote[2] + _ROUNDING, precision), min(vote[3] + _ROUNDING, recall)))
