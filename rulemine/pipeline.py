"""The method: the stages of a run, in order, for every kind of data."""

from dataclasses import replace

import pandas as pd

from rulemine.execution import Executor
from rulemine.inference.classes import Found, estimate_class, without_claim
from rulemine.inference.end import Top, end_of_list
from rulemine.kinds.registry import family_named, kind_named
from rulemine.kinds.replay import with_expressions
from rulemine.memory import check_memory
from rulemine.nulls.survey import survey
from rulemine.results.assemble import assemble
from rulemine.results.outcome import Finding, Job, Outcome
from rulemine.results.record import Record
from rulemine.review.learning import Lesson, confirmed_class, reweighed, with_like_rows
from rulemine.review.verdicts import read_verdicts
from rulemine.rules.claims import measure, stability
from rulemine.rules.describe import plan_for, rule_of_patterns, search_rule, top_n_predicates
from rulemine.rules.predicate import term_masks, with_votes
from rulemine.rules.simplify import arranged, simplify
from rulemine.rules.sources import source_values, testable
from rulemine.scorers.expand import expand, resolved_blocks
from rulemine.scorers.scorer import Scores, score_pool
from rulemine.selection.combine import Ranking, combine
from rulemine.selection.overlap import pair_curves
from rulemine.selection.select import evidence_for, select, surveyed_null
from rulemine.selection.weights import Selection
from rulemine.spec.files import SpecSource, load_spec


def read_job(source: SpecSource, data: pd.DataFrame | None = None) -> Job:
    """Read and check everything, and expand the pool. It is not fitted yet."""
    spec, folder = load_spec(source)
    kind = kind_named(spec.data.kind, ledger=spec.ledger is not None)
    dataset = kind.read(spec, folder, data)
    setup = kind.set_up(spec, dataset, folder)
    pool = expand(spec.scorers, setup.default_pool, spec.data.kind, setup.view, spec.seed, family_named)
    setup = with_expressions(setup, dataset, pool)
    spec = setup.spec.model_copy(update={"scorers": resolved_blocks(spec.scorers, setup.default_pool, family_named)})
    verdicts = read_verdicts(spec, folder, dataset)
    inputs = {**dataset.inputs, **setup.inputs, **(verdicts.inputs if verdicts else {})}
    return Job(spec, folder, kind, replace(dataset, inputs=inputs, cells=None), setup, pool, verdicts)


def mine_job(job: Job, workers: Executor) -> Record:
    check_memory(job, workers.local_jobs)
    return assemble(job, run(job, workers))


def run(job: Job, workers: Executor) -> Outcome:
    """Rank the objects, find the class, and describe it."""
    spec, view = job.spec, job.view
    scores = score_pool(job.pool, view, spec.seed, workers)  # scorers × objects: the one matrix
    chance = survey(scores, surveyed_null(job.null, spec.selection), workers)  # the pool on null samples
    evidence = evidence_for(scores, spec.selection)  # what each score is worth
    label_free = select(scores, evidence, chance, spec.selection)  # who is kept, with what weight
    ranking = first = combine(scores, evidence, label_free.weights)  # points that add up to the score
    if (selection := reweighed(label_free, scores.pool, ranking, job.verdicts)) is not label_free:
        ranking = combine(scores, evidence, selection.weights)
    found = estimate_class(ranking, scores, selection, chance, job.null, workers)  # is there a class, how large
    top = end_of_list(ranking, scores, found, spec.rule)  # by precision, by the budget, or at a break
    if top is None and found.basis == "null" and (unclaimed := without_claim(found, ranking, chance)).basis:
        found, top = unclaimed, end_of_list(ranking, scores, unclaimed, spec.rule)
    lesson = Lesson("nothing" if selection is label_free else "weights", first.score, ranking.score)
    if job.verdicts and job.setup.learns_rows:
        ranking, feedback = with_like_rows(ranking, view, job.verdicts)
        if feedback:
            found = confirmed_class(found, top.size if top else 0, ranking, job.verdicts)
            top = end_of_list(ranking, scores, found, spec.rule)
            lesson = replace(lesson, learnt="rule" if top else "ranking", feedback=feedback)
    finding = _describe(job, scores, selection, ranking, found, top, workers) if top else None
    curves = pair_curves(scores, selection, chance, view, workers)  # the papers' picture, for the report
    return Outcome(scores, chance, curves, selection, ranking, found, finding, lesson)


def _describe(
    job: Job, scores: Scores, selection: Selection, ranking: Ranking, found: Found, top: Top, workers: Executor
) -> Finding | None:
    limits, view, shape = job.spec.rule, job.view, job.setup.shape
    sources = testable(view, scores.pool, selection, ranking, limits, experts=shape.votes)
    predicates = top_n_predicates(sources, view, ranking, top)
    planned = plan_for(predicates, top, found.null.population or view.size, limits, shape)  # k and N from the theory
    patterns = rule_of_patterns(sources, view, ranking, top, limits, shape)
    description = patterns or search_rule(predicates, top, planned, view, limits, shape)  # from the plan
    if description is None:
        return None
    values = with_votes(description.terms, source_values(description.sources, view))
    terms = patterns.terms if patterns else arranged(simplify(description.terms), values)  # by sympy
    masks = term_masks(terms, values, view.size)
    claims = measure(terms, description.sources, masks, found, top, workers)
    stable = None
    if job.setup.resample and limits.resamples:
        stable = stability(description, job.setup.resample, limits.resamples, workers)
    return Finding(top, predicates, planned, description, terms, values, masks, claims, stable)
