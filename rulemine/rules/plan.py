"""The plan of a rule: each source's error rates, and the k and N that the theory asks for with them."""

from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np

from rulemine.rules.levels import totals_reaching
from rulemine.rules.search import MOST_VOTERS, Line
from rulemine.spec.model import RuleSpec
from rulemine.stats.theory import Plan, evaluate, smallest_plan, smallest_vote

_LEAST_SEPARATION = 0.5  # true rate less false rate, relative to the best source's; weaker ones would mask it
_PRICES = (1, 2, 4, 8, 32)  # of ε_x against ε_y: from the best separation to cuts that suit a rare class
_GRID_ORDER, _GRID_TERMS = 4, 3  # the plans that a report compares: up to the default rule's twelve predicates
_LEAST_TRUE_RATE = 1e-6  # the theory divides by it


class Rates(NamedTuple):
    """A source at one cut."""

    source: int
    level: int
    eps_x: float  # the share of the negatives that pass it
    eps_y: float  # the share of the positives that fail it


@dataclass(frozen=True)
class Planned:
    alpha: float  # negatives for each positive
    eps_x: float  # the mean over `rates`
    eps_y: float
    rates: list[Rates]  # of the useful sources, best first
    plan: Plan
    lines: list[Line]  # the plan as a rule, from which the search starts
    grid: list[tuple[Plan, Plan | None]]  # predicted, and measured where there are sources enough


def error_rates(levels: np.ndarray, membership: np.ndarray, negatives: float) -> tuple[np.ndarray, np.ndarray]:
    """ε_x and ε_y as `[source, level]`, with each row's chance of being in the class in place of its label."""
    real, size = totals_reaching(levels, np.arange(levels.shape[1]), membership)
    true_rate = np.clip(real / max(membership.sum(), 1), _LEAST_TRUE_RATE, 1)
    return np.clip((size - real) / max(negatives, 1), 0, 1), 1 - true_rate


def best_rates(eps_x: np.ndarray, eps_y: np.ndarray, price: float = 1.0) -> list[Rates]:
    """Each source at the cut that separates the classes best, if ε_x costs `price` times as much as ε_y."""
    levels = 1 + (price * eps_x + eps_y)[:, 1:].argmin(axis=1)  # level 0 is no test
    return [Rates(s, int(level), float(eps_x[s, level]), float(eps_y[s, level])) for s, level in enumerate(levels)]


def plan_rule(levels: np.ndarray, membership: np.ndarray, objects: int, limits: RuleSpec, *, vote: bool) -> Planned:
    """Find the smallest rule that would meet the targets, if the sources erred independently.

    Args:
        levels: Shape (sources, rows): how many of its cuts each row reaches.
        membership: Shape (rows,): the chance of being in the class.
        objects: How many there are, those in no row included.
        limits: The spec's `[rule]`.
        vote: Whether to plan "at least k of these N", and not N conjunctions of k.

    >>> rng = np.random.default_rng(0)
    >>> real = np.arange(3000) < 1000
    >>> levels = 1 + (rng.random((6, 3000)) < np.where(real, 0.99, 0.3)).astype(np.uint8)
    >>> plan = plan_rule(levels, real.astype(float), 3000, RuleSpec(), vote=False).plan
    >>> plan.order, plan.terms
    (3, 1)
    """
    positives = float(np.clip(membership.sum(), 1, objects - 1))
    alpha = (objects - positives) / positives
    errors = error_rates(levels, membership, objects - positives)
    drafts = [_draft(best_rates(*errors, price), alpha, limits, vote) for price in _PRICES]
    eps_x, eps_y, rates, plan, lines = max(drafts, key=lambda draft: draft.merit(limits))

    def measured(order: int, terms: int) -> Plan | None:
        if order * terms > len(rates):
            return None
        meeting = (np.all([levels[s] >= at for s, at in line.cuts.items()], 0) for line in _lines(rates, order, terms))
        rows = np.logical_or.reduce(list(meeting))
        real = float(membership[rows].sum())
        return Plan(order, terms, real / max(rows.sum(), 1), min(real / positives, 1))

    orders, counts = max(_GRID_ORDER, plan.order), _GRID_TERMS if vote else max(_GRID_TERMS, plan.terms)
    shapes = [(order, terms) for order in range(1, orders + 1) for terms in range(1, counts + 1)]
    grid = [(evaluate(alpha, eps_x, eps_y, *shape), measured(*shape)) for shape in shapes]
    return Planned(alpha, eps_x, eps_y, rates, plan, lines, grid)


class _Draft(NamedTuple):
    eps_x: float
    eps_y: float
    rates: list[Rates]
    plan: Plan
    lines: list[Line]

    def merit(self, limits: RuleSpec) -> tuple[float, float, int]:
        """Precision comes first, then recall, then brevity."""
        tests = sum(len(line.cuts) for line in self.lines)
        return min(self.plan.precision, limits.precision), min(self.plan.recall, limits.recall), -tests


def _draft(rates: list[Rates], alpha: float, limits: RuleSpec, vote: bool) -> _Draft:
    rates = sorted(rates, key=lambda rate: rate.eps_x + rate.eps_y)
    least = _LEAST_SEPARATION * (1 - rates[0].eps_x - rates[0].eps_y)
    rates = [rate for rate in rates if 1 - rate.eps_x - rate.eps_y >= least] or rates[:1]
    rates = rates[: MOST_VOTERS if vote else limits.max_predicates]
    eps_x, eps_y = np.mean([(rate.eps_x, rate.eps_y) for rate in rates], axis=0).tolist()
    theory = alpha, eps_x, eps_y, limits.precision, limits.recall
    if not vote:
        plan = smallest_plan(*theory, max_order=limits.max_order, max_terms=limits.max_terms, scorers=len(rates))
        return _Draft(eps_x, eps_y, rates, plan, _lines(rates, plan.order, plan.terms))
    needed, voters, precision, recall = smallest_vote(*theory, max_order=limits.max_order, scorers=len(rates))
    plan = Plan(needed, comb(voters, needed), precision, recall)  # a vote is short for so many conjunctions
    return _Draft(eps_x, eps_y, rates, plan, [Line({rate.source: rate.level for rate in rates[:voters]}, needed)])


def _lines(rates: list[Rates], order: int, terms: int) -> list[Line]:
    return [Line({r.source: r.level for r in rates[t * order : (t + 1) * order]}) for t in range(terms)]
