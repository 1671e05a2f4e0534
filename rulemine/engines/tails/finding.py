"""Finding the rule when the class shows in each good scorer's own tail, and judging it on null scores it never saw."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rulemine.engines.tails.curve import TailCurve, chance_range, tail_curve
from rulemine.engines.tails.halves import halves
from rulemine.engines.tails.search import TopSearch
from rulemine.ensemble.combine import combine_levels, level_values
from rulemine.ensemble.levels import RUNGS, ladder, replay, to_levels
from rulemine.rules.conclusion import Conclusion, Planned, SourceRates, Tradeoff
from rulemine.rules.evidence import Evidence, Term
from rulemine.rules.finding import Problem
from rulemine.rules.planning import Theory, theorise
from rulemine.stats.estimates import Interval

# Replayed in all: 100 samples of every annotated human gene. With fewer samples, the list's length moves with the seed.
NULL_OBJECTS = 6_500_000
FEWEST_SAMPLES = 20  # below it the spread between samples is too rough for an interval


@dataclass(frozen=True)
class Replay:
    """The null samples, scored as the data is by the selected scorers and by those that the rule may test."""

    curve: TailCurve
    combined: list[np.ndarray]  # for each sample
    levels: list[np.ndarray]  # for each sample, [source, object]

    @classmethod
    def of(cls, problem: Problem) -> "Replay":
        null, objects, kept = problem.null, problem.view.size, problem.kept
        ladders = np.array([ladder(row) for row in problem.scores])
        levels = to_levels(problem.scores, ladders)
        values = level_values(levels)

        def blend(own: np.ndarray) -> np.ndarray:
            combined = combine_levels(own, values, problem.weights, problem.handicap)
            return np.where(own[: len(kept)].any(0), combined, np.float32(np.nan))

        extra = [i for i, source in enumerate(problem.sources) if source.scorer not in kept]
        scorers = [*kept, *(problem.sources[i].scorer for i in extra)]
        count = min(null.count, max(FEWEST_SAMPLES, NULL_OBJECTS // objects))
        ladders = np.concatenate([ladders, problem.ladders[extra]])
        samples = replay(scorers, ladders, null, objects, count, problem.executor)
        combined, rows = list(map(blend, samples)), [scorers.index(source.scorer) for source in problem.sources]
        curve = tail_curve(blend(levels), combined, paired=null.paired)
        return cls(curve, combined, [sample[rows] for sample in samples])


@dataclass(frozen=True)
class TailFinding:
    terms: list[Term]
    false: Interval
    positives: Interval
    theory: Theory


def find_by_tails(
    problem: Problem,
    null: Replay,
    *,
    many: bool,
    towering: np.ndarray,
    least: Mapping[str, float],
    regroupings: np.ndarray,
) -> TailFinding | None:
    """`many` is whether more objects than chance gives score high; the `towering` ones stand out each by itself."""
    searched, judging = halves(null.curve, null.combined, null.levels, regroupings[: len(null.levels)])
    evidence, positives, sure = searched.evidence(problem.levels), null.curve.positives(), float(towering.sum())
    if not many:
        positives = Interval(sure, sure, max(sure, positives.high))
    required = {
        i: min(int(np.searchsorted(problem.ladders[i], least[source.scorer.name])), RUNGS - 1)
        for i, source in enumerate(problem.sources)
        if source.column is None and source.scorer.name in least
    }
    search = TopSearch(problem, last_places(problem.combined), searched, evidence, required)
    theory = theorise(evidence, positives.estimate, problem.limits)
    terms = search.run(positives.estimate, theory.first_term) if many else []
    size, false = evidence.count(terms)
    if sure and (not terms or false > (1 - problem.limits.precision) * size):
        terms = search.of_only(towering) or terms
    if not terms:
        return None
    return TailFinding(terms, _false(terms, evidence, judging.evidence(problem.levels)), positives, theory)


def _false(terms: list[Term], searched: Evidence, judging: Evidence) -> Interval:
    """The mean is that of the half that the search did not see. The spread needs whole samples, so it has both."""
    size, mean = judging.count(terms)
    whole = (searched.false_by_sample(terms) + judging.false_by_sample(terms)) / 2
    low, high = chance_range(whole - whole.mean() + mean)
    return Interval(min(mean, size), min(float(np.floor(low)), size), min(float(high), size))


def last_places(combined: np.ndarray) -> np.ndarray:
    """Each object's rank. Tied objects take the last of their places, since a list holds all of them or none."""
    return np.searchsorted(np.sort(-combined), -combined, "right")


def conclude(problem: Problem, finding: TailFinding, curve: TailCurve, stability: np.ndarray | None) -> Conclusion:
    view, sources, theory = problem.view, problem.sources, finding.theory
    tested = {sources[source].label: sources[source] for term in finding.terms for source in term}
    rates = [SourceRates(sources[rate.source].label, rate.eps_x, rate.eps_y) for rate in theory.rates]
    return Conclusion(
        terms=[
            [sources[source].predicate(view, problem.levels[source] >= level) for source, level in term.items()]
            for term in finding.terms
        ],
        values={label: source.values(view) for label, source in tested.items()},
        scorers=[source.scorer for source in tested.values() if source.column is None],
        basis="null",
        false=finding.false,
        sought=finding.positives,
        confidence=curve.confidence(last_places(problem.combined)),
        tradeoff=Tradeoff("ranking", *curve.lists()),
        planned=Planned(theory.alpha, theory.eps_x, theory.eps_y, theory.plan, rates, theory.grid),
        stability=stability,
    )
