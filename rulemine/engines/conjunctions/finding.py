"""Finding the rule when the null keeps every column's distribution, so that a class shows only in conjunctions.

Few real tables are a Gaussian copula, and any curved relation between columns beats that null. So a rule that beats
it counts only if it also matches the top of the combined ranking, or if the null fits all other rows and that top is
no class of its own.
"""

from dataclasses import replace

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View, evenly
from rulemine.engines.conjunctions.misfit import MOST_ROWS, misfit
from rulemine.engines.conjunctions.top import describe, stands_apart, top_rows, top_size
from rulemine.ensemble.levels import replay, to_levels
from rulemine.ensemble.significance import bar
from rulemine.pool.scorer import score_all
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.growth import flukes, surprise
from rulemine.rules.planning import theorise
from rulemine.rules.search import Goal, Search
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval, false_objects

_SAMPLE_ROWS = 50_000
_FEWEST_SAMPLES, _FLUKE_ROWS = 20, 300_000
_SEARCH_SAMPLES, _SEARCH_ROWS = 10, 100_000
_LEVEL = 0.02
_FREER = 1.5  # times the surprise that the test asks for
_REFITS = 2
_COUNT_PRICE = 0.3  # of a false row, when cuts are loosened to count the class
_SMALL_CLASS = 400
_SHELL_PRICES = (5, 1, 0.3)
_MISFIT_SAMPLES, _MOST_MISFIT = 30, 4.0  # standard deviations
_USUAL_SHARE = 2 / 3  # of the ranking
_LEAST_STRENGTH = 0.5  # of a conjunction's surprise, relative to the strongest one's
_LEAST_MATCH = 0.5  # the F1 of a rule against the top of the ranking
_PRICE = 3.5  # of a false row. Cuts are chosen where the data looks best, so they stop short of the precision's limit


def find_by_conjunctions(problem: Problem) -> Finding | None:
    """A rule that beats the null; else, if the table is not mere noise, a description of its best-ranked rows."""
    budget = problem.limits.max_size
    found, least, evidence = _against_flukes(problem)
    if found <= least and _fits(problem, problem.null, []):
        return None
    count = top_size(problem)
    if found > least:
        # The rule search is freer than the tested one, so beside a clear class it must not add what barely passes.
        least = float(np.clip(_LEAST_STRENGTH * found, least, _FREER * least))
        if finding := _beyond_null(problem, evidence, least, top_rows(problem.combined, count)):
            return finding
    return describe(problem, top_rows(problem.combined, min(count, budget or count)))


def _against_flukes(problem: Problem) -> tuple[float, float, Evidence]:
    """The best surprise in the data, the one that searching null samples rarely reaches, and the evidence to search."""
    rows, for_search = _sample_plan(problem)
    samples = _replay(problem, problem.null, rows, max(for_search, _FEWEST_SAMPLES, _FLUKE_ROWS // rows))
    same_size = problem.levels[:, evenly(problem.view.size, rows)]
    found, by_chance = flukes(Evidence.against_null(same_size, samples, rows), problem.executor)
    # Few null samples cannot show how far chance reaches, so their spread counts too.
    least = max(bar(by_chance, _LEVEL), by_chance.mean() + 3 * by_chance.std())
    return found, least, Evidence.against_null(problem.levels, samples[:for_search], problem.view.size)


def _sample_plan(problem: Problem) -> tuple[int, int]:
    """The rows in one null sample, and the samples that a search counts false rows on: fewer when counts are large."""
    objects = problem.view.size
    rows = min(objects, _SAMPLE_ROWS)
    return rows, max(_SEARCH_SAMPLES, _SEARCH_ROWS // rows, 2 * objects // rows)


def _replay(problem: Problem, null: Null, rows: int, count: int) -> list[np.ndarray]:
    scorers = [source.scorer for source in problem.sources]
    return replay(scorers, problem.ladders, null, rows, min(count, null.count), problem.executor)


def _beyond_null(problem: Problem, first: Evidence, least: float, top: np.ndarray) -> Finding | None:
    # The class is outlined without the spec's limits, so that a tight one cannot hide a part of it.
    rough, doubted = Goal(RuleSpec(), precision=0.5, least_surprise=least), None
    terms = problem.search(first, rough).run()
    if not terms:
        return None
    if stands_apart(problem.scores) or not _explains_all(problem, first, terms):
        doubted = first.data.only(~top)
        terms, least = _strongest(problem, replace(first, doubted=doubted), rough)
        if not terms:
            return None
    evidence = _refitted(problem, first, terms)
    # Where the null fits, the members that the outline missed show against the new one, and are left out in turn.
    for _ in range(_REFITS if doubted is None else 0):
        search = problem.search(evidence, rough)
        evidence = _refitted(problem, evidence, *(_loosened(search, terms, price) for price in _SHELL_PRICES))
    guided, limits = replace(evidence, doubted=doubted), problem.limits
    # Luck lets a loose rule overcount. It matters less in a large class, so there a null that fits is followed further.
    luck = min(1, np.sqrt(_SMALL_CLASS / evidence.data.count(terms))) if doubted is None else 1
    sought = _count(problem.search(guided, rough), terms, luck)
    if doubted is not None:  # the null cannot rule out that the rest of the top belongs to the class
        sought = replace(sought, high=max(sought.high, float(top.sum())))
    goal = Goal(limits, limits.precision, sought.estimate, price=_PRICE, least_surprise=least)
    terms = problem.best_rule(guided, replace(goal, limits=limits.model_copy(update={"max_size": None})))
    rows = evidence.data.mask(terms)
    if doubted is not None and 2 * (rows & top).sum() < _LEAST_MATCH * (rows.sum() + top.sum()):
        return None
    if rows.sum() > (limits.max_size or np.inf):
        # A small part of the class need not be surprising by itself, as long as it lies within the class.
        terms = problem.best_rule(replace(evidence, doubted=evidence.data.only(~rows)), replace(goal, least_surprise=0))
    return Finding(terms, evidence, "null", sought, theorise(evidence, sought.estimate, limits)) if terms else None


def _explains_all(problem: Problem, evidence: Evidence, terms: list[Term]) -> bool:
    """Whether the rule holds a minority of unusual rows, and the null fits the others.

    A separate mode of one column need not rank high: scorers that weigh all columns may barely see it.
    """
    usual = np.quantile(problem.combined, _USUAL_SHARE)
    unusual = all(len(t) == 1 or np.median(problem.combined[evidence.data.mask([t])]) > usual for t in terms)
    minority = 2 * evidence.data.count(terms) <= problem.view.size
    return unusual and minority and _fits(problem, problem.null.without(_excess_rows(evidence, terms)), terms)


def _strongest(problem: Problem, evidence: Evidence, goal: Goal) -> tuple[list[Term], float]:
    """Where the null is wrong, much beats it. The conjunctions near the strongest one, and the surprise they need."""
    terms = problem.search(evidence, goal).run()
    surprises = [float(surprise(*evidence.count([term]))) for term in terms]
    least = max(goal.least_surprise, _LEAST_STRENGTH * max(surprises, default=0))
    return [term for term, found in zip(terms, surprises, strict=True) if found >= least], least


def _fits(problem: Problem, null: Null, terms: list[Term]) -> bool:
    """Whether the rows outside the rule look like the null samples' rows outside it."""
    rows, scorers = min(problem.view.size, 2 * MOST_ROWS), [source.scorer for source in problem.sources]

    def outside(view: View) -> View:
        return view.take(~Objects.of(to_levels(score_all(scorers, view), problem.ladders)).mask(terms))

    tables = [problem.view.thinned(rows), *(null.sample(index, rows) for index in range(_MISFIT_SAMPLES))]
    data, *samples = map(outside, tables) if terms else tables
    return misfit(data, samples) <= _MOST_MISFIT


def _excess_rows(evidence: Evidence, *rules: list[Term]) -> np.ndarray:
    """The rows that each of ever looser rules adds, less an evenly spread share for those that chance gives."""
    excess = np.zeros(evidence.data.levels.shape[1], bool)
    inner: list[Term] = []
    for terms in rules:
        rows = np.flatnonzero(evidence.data.mask(terms) & ~evidence.data.mask(inner))
        chance = evidence.count([*inner, *terms])[1] - evidence.count(inner)[1]
        excess[np.delete(rows, evenly(len(rows), round(chance)))] = True
        inner = [*inner, *terms]
    return excess


def _refitted(problem: Problem, evidence: Evidence, *rules: list[Term]) -> Evidence:
    """Against a null that is fitted without the class, which fattens its tails and correlations."""
    positives = _excess_rows(evidence, *rules)
    samples = _replay(problem, problem.null.without(positives), *_sample_plan(problem))
    return Evidence.against_null(problem.levels, samples, int((~positives).sum()))


def _loosened(search: Search, terms: list[Term], price: float) -> list[Term]:
    return search.tune(terms, search.priced(price))


def _count(search: Search, terms: list[Term], luck: float) -> Interval:
    """The rows beyond chance when the rule's cuts are loosened for as long as that gains any."""

    def real(price: float) -> Interval:
        loose = _loosened(search, terms, price)
        size = search.evidence.data.count(loose)
        false = false_objects(size, search.evidence.false_by_sample(loose), 0)
        return Interval(size - false.estimate, size - false.high, size - false.low)

    estimate = real(luck * _COUNT_PRICE).estimate
    return Interval(estimate, min(estimate, real(1).low), max(estimate, real(luck * 0.05).high))
