"""The theory's view of a rule: each source's error rates, the plan they imply, and the plan tried on the data."""

from dataclasses import dataclass

import numpy as np

from rulemine.rules.evidence import Evidence, Term
from rulemine.spec.model import RuleSpec
from rulemine.stats.theory import Plan, evaluate, smallest_plan

_LEAST_SEPARATION = 0.5  # true rate less false rate, relative to the best source's; weaker ones would mask it
_GRID_ORDER, _GRID_TERMS = 4, 3  # the plans that a report compares: up to the default rule's twelve predicates
_LEAST_TRUE_RATE = 1e-6  # the theory divides by it


@dataclass(frozen=True)
class Rates:
    """A source at the cut that separates the classes best."""

    source: int
    level: int
    eps_x: float
    eps_y: float


@dataclass(frozen=True)
class Theory:
    alpha: float
    eps_x: float
    eps_y: float
    rates: list[Rates]  # best first
    plan: Plan
    grid: list[tuple[Plan, Plan | None]]  # predicted, and measured where there are sources enough

    @property
    def first_term(self) -> Term:
        return _terms(self.rates, self.plan.order, 1)[0]


def theorise(evidence: Evidence, positives: float, limits: RuleSpec) -> Theory:
    objects = evidence.data.levels.shape[1]
    positives = float(np.clip(positives, 1, objects - 1))
    rates = _useful_rates(evidence, positives, limits.max_predicates)
    alpha = (objects - positives) / positives
    eps_x, eps_y = float(np.mean([r.eps_x for r in rates])), float(np.mean([r.eps_y for r in rates]))
    plan = smallest_plan(
        alpha,
        eps_x,
        eps_y,
        limits.precision,
        limits.recall,
        max_order=limits.max_order,
        max_terms=limits.max_terms,
        scorers=len(rates),
    )

    def measured(order: int, terms: int) -> Plan | None:
        if order * terms > len(rates):
            return None
        selected, false = evidence.count(_terms(rates, order, terms))
        real = max(selected - false, 0)
        return Plan(order, terms, real / max(selected, 1), min(real / positives, 1))

    grid = [
        (evaluate(alpha, eps_x, eps_y, order, terms), measured(order, terms))
        for order in range(1, max(_GRID_ORDER, plan.order) + 1)
        for terms in range(1, max(_GRID_TERMS, plan.terms) + 1)
    ]
    return Theory(alpha, eps_x, eps_y, rates, plan, grid)


def _useful_rates(evidence: Evidence, positives: float, most: int) -> list[Rates]:
    """The sources that separate the classes best, best first."""
    size, chance = evidence.scan({}, [], range(evidence.sources))
    false_rate = np.minimum(chance / (evidence.data.levels.shape[1] - positives), 1)
    true_rate = np.clip((size - chance) / positives, _LEAST_TRUE_RATE, 1)
    separation = (true_rate - false_rate)[:, 1:]  # level 0 is no test
    best, levels = separation.max(axis=1), separation.argmax(axis=1) + 1
    order = np.argsort(-best, kind="stable")[:most].tolist()
    useful = [source for source in order if best[source] >= _LEAST_SEPARATION * best.max()] or order[:1]
    return [
        Rates(s, int(levels[s]), float(false_rate[s, levels[s]]), float(1 - true_rate[s, levels[s]])) for s in useful
    ]


def _terms(rates: list[Rates], order: int, terms: int) -> list[Term]:
    return [{r.source: r.level for r in rates[t * order : (t + 1) * order]} for t in range(terms)]
