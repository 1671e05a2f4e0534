"""A few values that tower over their column. No conjunction is needed to see them, and no count could prove them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.view import TableView
from rulemine.engines.conjunctions.background import Background
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.planning import theorise
from rulemine.rules.search import length
from rulemine.stats.estimates import Interval
from rulemine.stats.leaps import beyond_leap

_LEVEL = 0.005  # over all columns and sides. It is a small part of the 5% of runs on noise that may give a rule
_SHARE_OF_RULE = 0.25  # of the predicates, that towers may take from another finding


@dataclass(frozen=True)
class Tower:
    column: str
    rows: np.ndarray  # their positions
    nearest: float  # the tower's value that is closest to the other rows
    others_end: float  # the most extreme value of those


def find_towers(view: TableView) -> list[Tower]:
    """On the sides that `suspect` allows. Those with the most rows come first."""
    towers = []
    for column, values in zip(view.columns, view.values, strict=True):
        if column.type != "numeric":
            continue
        for sign in suspect_signs(column.suspect):
            turned = sign * values
            rows = beyond_leap(turned, _LEVEL / (2 * len(view.names)))
            if len(rows):
                nearest = turned[rows].min()
                towers.append(Tower(column.name, rows, sign * nearest, sign * turned[turned < nearest].max()))
    return sorted(towers, key=lambda tower: -len(tower.rows))


def suspect_signs(suspect: object) -> list[int]:
    """What to multiply a numeric column by, so that each side of interest comes on top."""
    return {"high": [1], "low": [-1]}.get(str(suspect), [1, -1])


def towers_alone(problem: Problem, towers: Sequence[Tower]) -> Finding | None:
    """Their rule, in a table that shows nothing else. The null was fitted without their rows."""
    terms = _joined(problem, [], _terms(problem, towers))
    if not terms:
        return None
    judge = Background(problem.null, problem.view.size).for_judging(problem)
    # A derived column is computed anew in each sample, so the null may well show that it has such values by chance.
    terms = [term for term in terms if 2 * judge.count([term]).false < judge.count([term]).size]
    if not terms:
        return None
    size, false = judge.count(terms)
    towering = len(np.unique(np.concatenate([tower.rows for tower in towers])))
    sought = Interval(towering - false, size - false, towering)
    return Finding(terms, judge, "null", sought, theorise(judge, sought.estimate, problem.limits))


def with_towers(problem: Problem, finding: Finding, towers: Sequence[Tower]) -> Finding:
    """The finding, with a predicate for each tower that its rule misses. Its last conjunctions make room for them."""
    data, limits = finding.evidence.data, problem.limits
    missed = [
        term for term in _terms(problem, towers) if data.count([*finding.terms, term]) > data.count(finding.terms)
    ]
    missed = missed[: int(_SHARE_OF_RULE * limits.max_predicates)]
    for kept in range(len(finding.terms), 0, -1):
        terms = _joined(problem, finding.terms[:kept], missed)
        if len(terms) == kept + len(missed):
            return replace(finding, terms=terms)
    return finding


def _terms(problem: Problem, towers: Sequence[Tower]) -> list[Term]:
    """For each tower the predicate that fits it best: on its own column, or on a scorer where rules test those."""
    terms = []
    for tower in towers:
        sources = [i for i, source in enumerate(problem.sources) if source.column in (tower.column, None)]
        if not sources:
            continue
        wanted = np.isin(np.arange(problem.view.size), tower.rows)
        size, false = Evidence.against_rest(problem.levels[sources], wanted).scan({}, [], range(len(sources)))
        gain = size - 2 * false
        if gain.max() > 0:
            source, level = np.unravel_index(gain.argmax(), gain.shape)
            terms.append({sources[source]: int(level)})
    return terms


def _joined(problem: Problem, terms: list[Term], further: list[Term]) -> list[Term]:
    """The rule with those further conjunctions that the spec's limits allow."""
    limits, data = problem.limits, Objects.of(problem.levels)
    for term in further:
        longer = [*terms, term]
        short = len(longer) <= limits.max_terms and length(longer) <= limits.max_predicates
        if short and data.count(longer) <= (limits.max_size or np.inf):
            terms = longer
    return terms
