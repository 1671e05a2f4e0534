"""Finding the rule when the null keeps every column's distribution, so that a class shows only in conjunctions."""

from dataclasses import replace

import numpy as np

from rulemine.agreement.levels import replay
from rulemine.ensemble.estimates import Interval, false_objects
from rulemine.ensemble.significance import bar
from rulemine.nulls.contract import Null
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.growth import flukes
from rulemine.rules.planning import theorise
from rulemine.rules.search import Goal

_SAMPLE_ROWS = 50_000
_NULL_ROWS = 500_000
_FEWEST_SAMPLES = 20
_LEVEL = 0.02
_TOP_SHARE = 0.1  # of the ranking, which a rule describes when none beats the null there
_RANKING_PRICE = 0.6
LOG = {}


def find_by_conjunctions(problem: Problem, scorers_stand_out: bool) -> Finding | None:
    """A rule that beats the null among the best-ranked rows; else, if the table is not mere noise, their description."""
    evidence = _evidence(problem, problem.null, np.zeros(problem.view.size, bool))
    same_size = Objects.of(problem.levels[:, :: -(-problem.view.size // _SAMPLE_ROWS)])
    weight = same_size.levels.shape[1] / evidence.edges[-1]
    found, by_chance = flukes(replace(evidence, data=same_size, weight=weight), problem.executor)
    # Few null samples cannot show how far chance reaches, so their spread counts too.
    least = max(bar(by_chance, _LEVEL), by_chance.mean() + 3 * by_chance.std())
    LOG.update(found=found, least=least, out=scorers_stand_out, problem=problem, evidence=evidence)
    if found > least and (finding := _beyond_null(problem, evidence, least)):
        return finding
    return _describe_top(problem) if found > least or scorers_stand_out else None


def _evidence(problem: Problem, null: Null, positives: np.ndarray) -> Evidence:
    objects = problem.view.size
    rows = len(range(0, objects, -(-objects // _SAMPLE_ROWS)))
    count = min(null.count, max(_FEWEST_SAMPLES, max(_NULL_ROWS, 5 * objects) // rows))
    samples = replay(
        [source.scorer for source in problem.sources], problem.ladders, null, rows, count, problem.executor
    )
    return Evidence.against_null(problem.levels, samples, objects - positives.sum())


def _beyond_null(problem: Problem, evidence: Evidence, least: float) -> Finding | None:
    limits = problem.limits
    rough = Goal(limits.model_copy(update={"max_size": None}), precision=0.5, least_surprise=least)
    terms = problem.search(evidence, rough).run()
    if not terms:
        return None
    # The class itself fattens the tails and correlations of the first null, so fit the null again without it.
    positives = _excess_rows(evidence, terms)
    evidence = _evidence(problem, problem.null.without(positives), positives)
    sought = _count(problem, evidence, terms, rough)
    goal = Goal(limits, limits.precision, sought.estimate, least_surprise=least)
    terms = problem.best_rule(evidence, goal)
    return Finding(terms, evidence, "null", sought, theorise(evidence, sought.estimate, limits)) if terms else None


def _excess_rows(evidence: Evidence, terms: list[Term]) -> np.ndarray:
    """The rule's rows, less an evenly spread share for those that chance gives."""
    size, chance = evidence.count(terms)
    rows = evidence.data.mask(terms)
    rows[np.flatnonzero(rows)[np.linspace(0, size - 1, round(chance)).astype(int)]] = False
    return rows


def _count(problem: Problem, evidence: Evidence, terms: list[Term], goal: Goal) -> Interval:
    """The rows beyond chance when the rule's cuts are loosened for as long as that gains any."""
    search = problem.search(evidence, goal)

    def real(price: float) -> Interval:
        loose = search.tune(terms, search.priced(price))
        size = evidence.data.count(loose)
        false = false_objects(size, evidence.false_by_sample(loose), 0)
        return Interval(size - false.estimate, size - false.high, size - false.low)

    estimate = real(0.3).estimate
    return Interval(estimate, min(estimate, real(1).low), max(estimate, real(0.05).high))


def _describe_top(problem: Problem) -> Finding | None:
    limits = problem.limits
    count = min(limits.max_size or np.inf, max(1, round(_TOP_SHARE * problem.view.size)))
    top = problem.combined >= np.sort(problem.combined)[-int(count)]
    evidence, size = Evidence.against_rest(problem.levels, top), float(top.sum())
    theory = theorise(evidence, size, limits)
    terms = problem.search(evidence, Goal(limits, precision=0, price=_RANKING_PRICE, charge=0)).run(theory.first_term)
    return Finding(terms, evidence, "ranking", Interval(size, size, size), theory) if terms else None
