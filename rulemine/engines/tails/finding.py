"""Finding the rule when the class shows in each good scorer's own tail, as it does under permutation."""

from dataclasses import replace
from functools import partial

import numpy as np

from rulemine.ensemble.combine import combine_levels, level_values
from rulemine.ensemble.levels import ladder, replay, to_levels
from rulemine.rules.evidence import Evidence
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.planning import theorise
from rulemine.rules.search import Goal
from rulemine.stats.estimates import Interval, count_positives, tail_curve

_NULL_OBJECTS = 500_000  # replayed in all; more would not sharpen a count of false objects
_FEWEST_SAMPLES = 20
_NARROW_SAMPLES = 10
_LEAST_SURPRISE = 4.0


def find_by_tails(problem: Problem, many: bool, towering: np.ndarray) -> Finding | None:
    """`many` is whether more objects than chance gives score high; the `towering` ones stand out each by itself."""
    null, objects, limits, kept = problem.null, problem.view.size, problem.limits, problem.kept
    ladders = np.array([ladder(row) for row in problem.scores])
    levels = to_levels(problem.scores, ladders)
    blend = partial(combine_levels, values=level_values(levels), weights=problem.weights, handicap=problem.handicap)
    combined = blend(levels)

    extra = [i for i, source in enumerate(problem.sources) if source.scorer not in kept]
    scorers = [*kept, *(problem.sources[i].scorer for i in extra)]
    count = min(null.count, max(_FEWEST_SAMPLES, _NULL_OBJECTS // objects))
    samples = replay(scorers, np.concatenate([ladders, problem.ladders[extra]]), null, objects, count, problem.executor)
    curve = narrow = tail_curve(combined, list(map(blend, samples)), null.paired)
    if null.widening > 1:
        plain = replay(kept, ladders, null.narrow(), objects, min(count, _NARROW_SAMPLES), problem.executor)
        narrow = tail_curve(combined, list(map(blend, plain)), null.paired)
    positives, sure = count_positives(curve, narrow), float(towering.sum())
    if not many:
        positives = Interval(sure, sure, max(sure, positives.high))

    rows = [scorers.index(source.scorer) for source in problem.sources]
    evidence = Evidence.against_null(
        problem.levels, [sample[rows] for sample in samples], curve.negatives, curve.counted
    )
    theory = theorise(evidence, positives.estimate, limits)
    evidence = replace(evidence, doubted=evidence.data.only(combined < np.sort(combined)[-curve.best_size()]))
    goal = Goal(limits, limits.precision, positives.estimate, least_surprise=_LEAST_SURPRISE)
    terms = problem.best_rule(evidence, goal, theory.first_term) if many else []
    finding = Finding(terms, evidence, "null", positives, theory, curve)
    if sure and not (terms and finding.reaches(limits.precision)):
        few = replace(evidence, doubted=evidence.data.only(~towering))
        finding = replace(finding, terms=problem.search(few, replace(goal, least_surprise=0)).run() or terms)
    return finding if finding.terms else None
