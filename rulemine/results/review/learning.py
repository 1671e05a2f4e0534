"""What verdicts change in an engine's outcome: a table's ranking and rule, or else the scorers' weights."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

from rulemine.data.view import checkable_columns
from rulemine.engines.contract import Outcome
from rulemine.ensemble.feedback import Feedback, learn
from rulemine.ensemble.ranker import combined_score
from rulemine.ensemble.reweighing import weight_factors
from rulemine.notes import Note
from rulemine.results.job import Job
from rulemine.results.review.confirmed_rule import confirmed_rule
from rulemine.rules.conclusion import Tradeoff

_FEWEST_CONFIRMED = 3  # for a rule of their own: any two rows have something in common
_UNCHANGED_RULE = Note(
    "review_few",
    f"Fewer than {_FEWEST_CONFIRMED} rows were confirmed, so the ranking has learnt from the verdicts but the rule has "
    "not: it is that of a run without them.",
)


@dataclass(frozen=True)
class Lesson:
    outcome: Outcome
    learnt: Literal["rule", "ranking", "weights", "nothing"]
    before: np.ndarray  # the label-free score
    feedback: Feedback | None = None  # from that score to the outcome's


def learn_from_verdicts(job: Job, outcome: Outcome) -> Lesson:
    if job.verdicts is not None:
        confirmed, rejected = job.verdicts.teaching(positive=True), job.verdicts.teaching(positive=False)
        if job.setup.feedback == "rows" and len(confirmed) + len(rejected):
            return _rows(job, outcome, confirmed, rejected)
        if len(confirmed) and np.count_nonzero(outcome.selection.weights) > 1:
            return _weights(job, outcome, confirmed, rejected)
    return Lesson(outcome, "nothing", outcome.combined)


def _rows(job: Job, outcome: Outcome, confirmed: np.ndarray, rejected: np.ndarray) -> Lesson:
    view = job.setup.view
    table = view.shared(checkable_columns)
    feedback = learn(table, outcome.combined, confirmed, rejected)
    log_odds = feedback.log_odds(table, outcome.combined)
    if len(confirmed) >= _FEWEST_CONFIRMED and (
        conclusion := confirmed_rule(view, expit(log_odds), confirmed, rejected, job.spec.rule)
    ):
        return Lesson(replace(outcome, combined=log_odds, conclusion=conclusion), "rule", outcome.combined, feedback)
    notes = [*outcome.notes, _UNCHANGED_RULE] if len(confirmed) < _FEWEST_CONFIRMED else outcome.notes
    return Lesson(replace(_reranked(outcome, log_odds), notes=notes), "ranking", outcome.combined, feedback)


def _weights(job: Job, outcome: Outcome, confirmed: np.ndarray, rejected: np.ndarray) -> Lesson:
    """The rule and its claims rest on the null samples, so they stay."""
    selection, kept = outcome.selection, outcome.selection.kept
    factors = np.ones(len(selection.weights))
    factors[kept] = weight_factors(outcome.scores, selection.weights[kept], confirmed, rejected)
    by_name = {scorer.name: factor for scorer, factor in zip(job.pool, factors, strict=True)}
    voices = [voice.scaled(by_name.get(voice.scorer.name, 1.0)) for voice in outcome.voices]
    weights = selection.weights * factors
    reweighed = replace(selection, weights=weights / weights.sum())
    rows = [kept.tolist().index(scorer) for scorer in reweighed.kept]
    reranked = _reranked(outcome, combined_score(voices, job.setup.view))
    changed = replace(reranked, selection=reweighed, scores=outcome.scores[rows], voices=voices)
    return Lesson(changed, "weights", outcome.combined)


def _reranked(outcome: Outcome, combined: np.ndarray) -> Outcome:
    """With the same rule. The ranking's longer and shorter lists now hold other objects, and are counted anew."""
    conclusion = outcome.conclusion
    if conclusion and conclusion.tradeoff.along == "ranking":
        doubt = 1 - np.nan_to_num(conclusion.confidence[np.argsort(-combined, kind="stable")])
        sizes = conclusion.tradeoff.size.astype(int)
        conclusion = replace(conclusion, tradeoff=Tradeoff("ranking", sizes, np.cumsum(doubt)[sizes - 1]))
    return replace(outcome, combined=combined, conclusion=conclusion)
