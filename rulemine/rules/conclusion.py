"""A rule in raw units with the claims about it: what every engine hands over, however it got there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rulemine.pool.scorer import Scorer
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.predicate import Terms
from rulemine.stats.estimates import Interval
from rulemine.stats.theory import Plan

Basis = Literal["null", "ranking", "labels"]  # what precision and recall are measured against


class Tradeoff(NamedTuple):
    """Longer and shorter lists: tops of the ranking, or the rule with all its cuts moved."""

    along: Literal["rule", "ranking"]
    size: np.ndarray
    false: np.ndarray


class SourceRates(NamedTuple):
    source: str  # a column of ranking.csv
    eps_x: float
    eps_y: float


@dataclass(frozen=True)
class Planned:
    """The theory's inputs, and the shape of rule that they call for."""

    alpha: float
    eps_x: float
    eps_y: float
    plan: Plan
    rates: Sequence[SourceRates]
    grid: Sequence[tuple[Plan, Plan | None]]  # predicted, and measured where there are sources enough


@dataclass(frozen=True)
class Conclusion:
    terms: Terms  # as searched; they are simplified and ordered later
    values: Mapping[str, np.ndarray]  # of each source that the terms test, by its column in ranking.csv
    scorers: Sequence[Scorer]  # those among the sources
    basis: Basis
    false: Interval  # objects on the list
    sought: Interval  # the positives, or for basis "ranking" the top of the ranking that the rule describes
    confidence: np.ndarray  # per object; NaN where nothing can be said
    tradeoff: Tradeoff
    planned: Planned | None
    stability: np.ndarray | None = None


def conclude(problem: Problem, finding: Finding) -> Conclusion:
    """Turn the search's sources and levels into predicates on the data's own values."""
    view, sources, theory = problem.view, problem.sources, finding.theory
    terms = [
        [sources[source].predicate(view, problem.levels[source] >= level) for source, level in term.items()]
        for term in finding.terms
    ]
    tested = {sources[source].label: sources[source] for term in finding.terms for source in term}
    rates = [SourceRates(sources[rate.source].label, rate.eps_x, rate.eps_y) for rate in theory.rates]
    return Conclusion(
        terms=terms,
        values={label: source.values(view) for label, source in tested.items()},
        scorers=[source.scorer for source in tested.values() if source.column is None],
        basis=finding.basis,
        false=finding.false(),
        sought=finding.sought,
        confidence=finding.confidence(),
        tradeoff=Tradeoff("rule", *finding.tradeoff()),
        planned=Planned(theory.alpha, theory.eps_x, theory.eps_y, theory.plan, rates, theory.grid),
    )
