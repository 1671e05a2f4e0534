"""The stage that weighs the scorers. Which way it does so follows the null and `[selection]`, never the pool."""

from dataclasses import replace

import numpy as np

from rulemine.notes import Note
from rulemine.nulls.base import Null
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scores
from rulemine.selection.agreement import select_by_agreement
from rulemine.selection.evidence import Evidence
from rulemine.selection.paper import select_as_published
from rulemine.selection.tails import beats_chance, select_by_tails
from rulemine.selection.weights import DECLARED_FLOOR, Selection
from rulemine.spec.model import SelectionSpec

_RULE_ONLY = Note("rule_only", "the pool offers it only as a test")
_SILENT = Note("silent", "it says the same of every object")


def surveyed_null(null: Null, spec: SelectionSpec) -> Null:
    """Agreement is compared with that on plainly shuffled data, and a tail with that under the whole null."""
    return null if null.exact and spec.method == "calibrated" else null.plain()


def evidence_for(scores: Scores, spec: SelectionSpec) -> Evidence:
    evidence = Evidence.of(scores)
    return evidence.as_ranks() if spec.method == "paper" else evidence


def select(scores: Scores, evidence: Evidence, survey: Survey, spec: SelectionSpec) -> Selection:
    """Give each scorer a weight, and a reason for it.

    Whatever the method, points that a family works out itself count as they are, and what the user declares stands.

    Args:
        scores: The pool's, on the data.
        evidence: What each scorer's scores are worth.
        survey: The pool on the null samples.
        spec: The spec's `[selection]`.

    >>> from rulemine.nulls.survey import survey
    >>> job, scores, workers = three_studies()
    >>> chance = survey(scores, job.null.plain(), workers)
    >>> [reason.code for reason in select(scores, Evidence.of(scores), chance, SelectionSpec()).reasons]
    ['agrees', 'agrees', 'agrees']
    """
    pool = scores.pool
    if spec.method == "paper":
        found = select_as_published(pool, survey, spec)
        found = replace(found, beyond_chance=beats_chance(pool, survey) if survey.null.exact else None)
    elif survey.null.exact:
        found = select_by_tails(pool, survey)
    else:
        found = select_by_agreement(scores, evidence, survey)
    weights, reasons = found.weights.copy(), list(found.reasons)
    speaks = np.array([_speaks(row) for row in scores.values])
    for i, scorer in enumerate(pool):
        if scorer.rule_only:
            weights[i], reasons[i] = 0, _RULE_ONLY
        elif not speaks[i] and not scorer.family.declared:
            weights[i], reasons[i] = 0, _SILENT
        elif scorer.family.gives_points:
            weights[i] = scorer.weight
        elif scorer.family.declared and not scorer.is_control and weights[i] < DECLARED_FLOOR * scorer.weight:
            weights[i] = DECLARED_FLOOR * scorer.weight
            reasons[i] = Note("declared", f"it stands because the spec declares it, though {reasons[i].text}")
    if not weights.any():  # there is a ranking whatever the pool
        weights[np.argmax(speaks)] = 1
    return replace(found, weights=weights, reasons=reasons)


def _speaks(scores: np.ndarray) -> bool:
    gaps = np.isnan(scores)
    return not gaps.all() and bool(gaps.any() or scores.min() < scores.max())
