"""A class beyond the null: outline it, fit the null again without it, count it, and find its rule.

Few real tables are a Gaussian copula, and any curved relation between columns beats that null. So a rule that beats
it counts only if it also matches the top of the combined ranking, or if the null fits all other rows and that top is
no class of its own.
"""

from dataclasses import replace

import numpy as np

from rulemine.data.view import evenly
from rulemine.engines.conjunctions.background import Background
from rulemine.engines.conjunctions.misfit import null_fits
from rulemine.engines.conjunctions.signs import Signs
from rulemine.engines.conjunctions.top import Top, top_rows
from rulemine.rules.evidence import Evidence, Term
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.growth import surprise
from rulemine.rules.planning import theorise
from rulemine.rules.search import Goal, Search
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval, false_objects

# Of a conjunction's surprise, relative to the strongest one's. What is much weaker is the null's own misfit.
_LEAST_STRENGTH = 0.5
_FREER = 1.5  # times a fluke's surprise: the rule search tries more conjunctions than the test did
_OUTLINE_PRECISION = 0.5  # an outline takes in whatever is more often real than not
_USUAL_SHARE = 2 / 3  # of the ranking, since a class is a third of the table at most
_LEAST_COVER = 0.75  # of the best-ranked rows: about as many as a rule that merely describes them would hold
_LEAST_MODE_COVER = 0.85  # a mode is the surest part of a class, so a list must hold nearly all that it has room for
_REFITS = 2  # each shows members that the one before hid; a third finds hardly any
_SMALL_CLASS = 400  # rows, up to which luck decides how far loose cuts may be trusted

# Prices of a false row, in real ones. The lower the price, the looser the cuts.
_RULE_PRICE = 3.5  # cuts are chosen where the data looks best, so they stop short of the precision's limit
_SHELL_PRICES = (5, 1, 0.3)  # from a class's core to its fringe, each shell with its own share of chance
_COUNT_PRICE = 0.3  # the fringe counts while a quarter of it is real
_LOW_COUNT_PRICE, _HIGH_COUNT_PRICE = 1, 0.05  # the interval: from where half is real to where hardly any is


def beyond_null(problem: Problem, signs: Signs, top: Top) -> Finding | None:
    """The rule of a class that beats the null, unless the null is merely wrong about this table."""
    least = float(np.clip(_LEAST_STRENGTH * signs.surprise, signs.fluke, _FREER * signs.fluke))
    # The class is outlined without the spec's limits, so that a tight one cannot hide a part of it.
    rough = Goal(RuleSpec(), precision=_OUTLINE_PRECISION, least_surprise=least)
    outline = problem.search(signs.evidence, rough).run()
    if not outline:
        return None
    if top.mode is None and _explains_all(problem, signs.evidence, outline):
        return _where_the_null_fits(problem, signs.evidence, outline, rough)
    return _within_the_top(problem, signs.evidence, top, rough)


def _where_the_null_fits(problem: Problem, first: Evidence, outline: list[Term], rough: Goal) -> Finding | None:
    background = Background.without(problem, _excess_rows(first, [outline]))
    evidence = background.for_search(problem)
    for _ in range(_REFITS):
        search = problem.search(evidence, rough)
        shells = [_loosened(search, outline, price) for price in _SHELL_PRICES]
        background = Background.without(problem, _excess_rows(evidence, shells))
        evidence = background.for_search(problem)
    judge = background.for_judging(problem)
    # Luck lets a loose rule overcount. It matters less in a large class, so there the null is followed further.
    luck = min(1, np.sqrt(_SMALL_CLASS / evidence.data.count(outline)))
    sought = _count(problem.search(evidence, rough), judge, outline, luck)
    goal = _goal(problem, sought, rough.least_surprise)
    return _finding(problem, _whole_rule(problem, evidence, goal), evidence, judge, goal, sought)


def _within_the_top(problem: Problem, first: Evidence, top: Top, rough: Goal) -> Finding | None:
    """Where the null is wrong, much beats it. So rows outside the top are false, and only strong conjunctions count."""
    doubted = first.data.only(~top.high)
    guided = replace(first, doubted=doubted)
    candidates = problem.search(guided, rough).run()
    surprises = [float(surprise(*guided.count([term]))) for term in candidates]
    least = max(rough.least_surprise, _LEAST_STRENGTH * max(surprises, default=0))
    outline = [term for term, found in zip(candidates, surprises, strict=True) if found >= least]
    if not outline:
        return None
    background = Background.without(problem, _excess_rows(first, [outline]))
    evidence, judge = background.for_search(problem), background.for_judging(problem)
    guided = replace(evidence, doubted=doubted)
    sought = _count(problem.search(guided, rough), replace(judge, doubted=doubted), outline, luck=1)
    sought = replace(
        sought, high=max(sought.high, float(top.rows.sum()))
    )  # the null cannot rule out the rest of the top
    goal = _goal(problem, sought, least)
    terms = _whole_rule(problem, guided, goal)
    if not _covers_the_top(evidence.data.mask(terms), problem.combined, top):
        return None
    return _finding(problem, terms, evidence, judge, goal, sought)


def _covers_the_top(rows: np.ndarray, combined: np.ndarray, top: Top) -> bool:
    """Whether a list of n rows is much the same as the n best ranked, and holds the top's mode if there is one."""
    listed = int(rows.sum())
    if top.mode is not None:
        held, in_mode = rows[top.mode].sum(), top.mode.sum()
        if held < _LEAST_COVER * in_mode or held < _LEAST_MODE_COVER * min(in_mode, listed):
            return False
    return bool(rows[top_rows(combined, listed)].mean() >= _LEAST_COVER)


def _goal(problem: Problem, sought: Interval, least_surprise: float) -> Goal:
    limits = problem.limits
    return Goal(limits, limits.precision, sought.estimate, price=_RULE_PRICE, least_surprise=least_surprise)


def _whole_rule(problem: Problem, evidence: Evidence, goal: Goal) -> list[Term]:
    """The rule for all of the class, whatever the review budget."""
    return problem.best_rule(evidence, replace(goal, limits=goal.limits.model_copy(update={"max_size": None})))


def _finding(
    problem: Problem, terms: list[Term], searched: Evidence, judge: Evidence, goal: Goal, sought: Interval
) -> Finding | None:
    rows, budget = searched.data.mask(terms), problem.limits.max_size
    if budget is not None and rows.sum() > budget:
        # A small part of the class need not be surprising by itself, as long as it lies within the class.
        terms = problem.best_rule(replace(searched, doubted=searched.data.only(~rows)), replace(goal, least_surprise=0))
    if not terms:
        return None
    return Finding(terms, judge, "null", sought, theorise(judge, sought.estimate, problem.limits))


def _explains_all(problem: Problem, evidence: Evidence, terms: list[Term]) -> bool:
    """Whether the rule holds a minority of unusual rows, and the null fits the others.

    A separate mode of one column need not rank high: scorers that weigh all columns may barely see it.
    """
    usual = np.quantile(problem.combined, _USUAL_SHARE)
    unusual = all(len(term) == 1 or np.median(problem.combined[evidence.data.mask([term])]) > usual for term in terms)
    minority = 2 * evidence.data.count(terms) <= problem.view.size
    return unusual and minority and null_fits(problem, problem.null.without(_excess_rows(evidence, [terms])), terms)


def _excess_rows(evidence: Evidence, rules: list[list[Term]]) -> np.ndarray:
    """The rows that each of ever looser rules adds, less an evenly spread share for those that chance gives."""
    excess = np.zeros(evidence.data.levels.shape[1], bool)
    inner: list[Term] = []
    for terms in rules:
        rows = np.flatnonzero(evidence.data.mask(terms) & ~evidence.data.mask(inner))
        chance = evidence.count([*inner, *terms]).false - evidence.count(inner).false
        excess[np.delete(rows, evenly(len(rows), round(chance)))] = True
        inner = [*inner, *terms]
    return excess


def _loosened(search: Search, terms: list[Term], price: float) -> list[Term]:
    return search.tune(terms, search.priced(price))


def _count(search: Search, judge: Evidence, terms: list[Term], luck: float) -> Interval:
    """The rows beyond chance when the rule's cuts are loosened for as long as that gains any."""

    def real(price: float) -> Interval:
        loose = _loosened(search, terms, price)
        size = judge.data.count(loose)
        false = false_objects(size, judge.false_by_sample(loose), 0)
        return Interval(size - false.estimate, size - false.high, size - false.low)

    estimate = real(luck * _COUNT_PRICE).estimate
    low, high = real(_LOW_COUNT_PRICE).low, real(luck * _HIGH_COUNT_PRICE).high
    return Interval(estimate, min(estimate, low), max(estimate, high))
