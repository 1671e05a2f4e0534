"""The theory's view of a rule: each source's error rates, the plan they imply, and the plan tried on the data."""

from dataclasses import dataclass

import numpy as np

from rulemine.rules.evidence import Evidence, Term
from rulemine.spec.model import RuleSpec
from rulemine.stats.theory import Plan, evaluate, smallest_plan

_LEAST_SEPARATION = 0.5  # true rate less false rate, relative to the best source's
_GRID_ORDER, _GRID_TERMS = 4, 3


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
    size, chance = (counts[:, 1:] for counts in evidence.scan({}, [], range(evidence.sources)))
    false_rate, true_rate = np.minimum(chance / (objects - positives), 1), np.clip((size - chance) / positives, 1e-6, 1)
    separation = true_rate - false_rate
    best, cut = separation.max(1), separation.argmax(1)
    order = np.argsort(-best, kind="stable")[: limits.max_predicates].tolist()
    useful = [s for s in order if best[s] >= _LEAST_SEPARATION * best.max()] or order[:1]
    rates = [Rates(s, int(cut[s]) + 1, float(false_rate[s, cut[s]]), float(1 - true_rate[s, cut[s]])) for s in useful]
    alpha = (objects - positives) / positives
    eps_x, eps_y = np.mean([(r.eps_x, r.eps_y) for r in rates], axis=0).tolist()
    shape = {"max_order": limits.max_order, "max_terms": limits.max_terms, "scorers": len(rates)}
    plan = smallest_plan(alpha, eps_x, eps_y, limits.precision, limits.recall, **shape)

    def measured(k: int, n: int) -> Plan | None:
        if k * n > len(rates):
            return None
        selected, false = evidence.count(_terms(rates, k, n))
        real = max(selected - false, 0)
        return Plan(k, n, real / max(selected, 1), min(real / positives, 1))

    orders, terms = range(1, max(_GRID_ORDER, plan.order) + 1), range(1, max(_GRID_TERMS, plan.terms) + 1)
    grid = [(evaluate(alpha, eps_x, eps_y, k, n), measured(k, n)) for k in orders for n in terms]
    return Theory(alpha, eps_x, eps_y, rates, plan, grid)


def _terms(rates: list[Rates], order: int, terms: int) -> list[Term]:
    return [{r.source: r.level for r in rates[t * order : (t + 1) * order]} for t in range(terms)]
