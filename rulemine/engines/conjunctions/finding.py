"""From the ranking to a finding: the order in which the tests and the searches apply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.conjunctions.beyond import beyond_null
from rulemine.engines.conjunctions.signs import look_for_signs
from rulemine.engines.conjunctions.top import find_top, top_rows
from rulemine.engines.conjunctions.towers import Tower, towers_alone, with_towers
from rulemine.rules.description import describing_terms
from rulemine.rules.evidence import Evidence
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.growth import surprise
from rulemine.rules.planning import theorise
from rulemine.stats.estimates import Interval

_DESCRIBING_SOURCES = 300  # of a wide table. The search tries all their pairs, and a rule has room for a dozen


@dataclass(frozen=True)
class Focus:
    """The columns of a wide table that are tested against chance, and a null that is fitted on just those."""

    view: View
    null: Null


def find(problem: Problem, towers: Sequence[Tower], focus: Focus | None) -> tuple[Problem, Finding | None]:
    """A rule that beats the null; else, if the table is not mere noise, a description of its best-ranked rows.

    The finding's terms refer to the sources of the problem that is returned with it.
    """
    tested = problem if focus is None else _focused(problem, focus)
    signs = look_for_signs(tested)
    if not (signs.conjunction or signs.misfit):
        return replace(tested, view=problem.view), towers_alone(tested, towers)
    top = find_top(problem)
    if signs.conjunction and (finding := beyond_null(tested, signs, top)):
        return replace(tested, view=problem.view), with_towers(tested, finding, towers)

    rows, budget = top.rows, problem.limits.max_size
    if budget is not None and budget < rows.sum():
        rows = top_rows(problem.combined, budget)
    if focus is not None:
        problem = _most_telling(problem, rows, towers)
    finding = _describe(problem, rows)
    return problem, with_towers(problem, finding, towers) if finding else None


def _describe(problem: Problem, top: np.ndarray) -> Finding | None:
    evidence, size = Evidence.against_rest(problem.levels, top), float(top.sum())
    theory = theorise(evidence, size, problem.limits)
    checkable = [source.scorer.family.checkable for source in problem.sources]
    terms = describing_terms(problem.levels, problem.combined, top, problem.limits, checkable, theory.first_term)
    return Finding(terms, evidence, "ranking", Interval(size, size, size), theory) if terms else None


def _focused(problem: Problem, focus: Focus) -> Problem:
    names = set(focus.view.names)
    sources = [i for i, source in enumerate(problem.sources) if source.column in names]
    return replace(_narrowed(problem, sources), view=focus.view, null=focus.null)


def _most_telling(problem: Problem, top: np.ndarray, towers: Sequence[Tower]) -> Problem:
    """A description is not tested against chance, so it may pick its sources by the rows that it describes."""
    size, outside = Evidence.against_rest(problem.levels, top).scan({}, [], range(len(problem.sources)))
    telling = surprise(size - outside, size * top.mean()).max(axis=1)
    towering = {tower.column for tower in towers[: problem.limits.max_predicates]}
    telling[[source.column in towering for source in problem.sources]] = np.inf
    return _narrowed(problem, sorted(np.argsort(-telling, kind="stable")[:_DESCRIBING_SOURCES].tolist()))


def _narrowed(problem: Problem, sources: list[int]) -> Problem:
    kept = [problem.sources[i] for i in sources]
    return replace(problem, sources=kept, ladders=problem.ladders[sources], levels=problem.levels[sources])
