"""Whether there is a class, and how large it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from rulemine.execution import Executor
from rulemine.inference.curve import TailCurve, tail_curve
from rulemine.nulls.base import Null
from rulemine.nulls.significance import TAIL_LEVEL, tail_significance
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scores
from rulemine.selection.agreement import CORROBORATION_LEVEL
from rulemine.selection.combine import Ranking, combined_score
from rulemine.selection.evidence import Voice
from rulemine.selection.weights import Selection

# Scored in all: 100 samples of every annotated human gene. With fewer samples, the list's length moves with the seed.
_NULL_OBJECTS = 6_500_000
_FEWEST_SAMPLES = 20  # below it the spread between samples is too rough for an interval
_MOST_SAMPLE_ROWS = 50_000  # of a drawn sample, which bounds one task's memory
# Null rows that are drawn for as many of the data's as the class is known to hold. A tenth of them is counted to 7%.
_NULL_PER_CLASS = 2_000
_LEAST_Z = 3.0  # a fitted null has the data's own values, so the data strays less from it than its samples do
_REFITS, _SETTLED = 8, 0.03  # the count has settled when it grows by less than this share
# Where chance explains more of a stretch of the ranking, the rest is within the null's own error. Setting that aside
# too would thin the null's tail, and the count would creep up with every fit.
_LEAST_REAL = 0.3


@dataclass(frozen=True)
class Found:
    """What is known of the class.

    With the basis "null" it exceeds chance, and `curve` says by how much. With "ranking" the top of the ranking is
    worth describing, but nothing measures it. Without a basis there is nothing.
    """

    basis: Literal["null", "ranking"] | None
    null: Null  # as it was last fitted
    curve: TailCurve | None = None
    size: int | None = None  # of the top, where something other than the ranking tells it


def estimate_class(
    ranking: Ranking, scores: Scores, selection: Selection, survey: Survey, null: Null, workers: Executor
) -> Found:
    """Compare the top of the ranking with that of null samples.

    A class adds to what a fitted null explains, so the null that is fitted to all objects is a safe test. To count, the
    objects beyond chance are then set aside and it is fitted again, until their number settles.

    Args:
        ranking: Of the data.
        scores: The pool's, on the data.
        selection: The weights behind it.
        survey: The pool on the null samples.
        null: What chance looks like.
        workers: They score one sample each.

    >>> found = three_studies_analysed().found
    >>> found.basis, 50 <= found.curve.positives().estimate <= 70
    ('null', True)
    """
    measure = partial(_curve, ranking, _distributions(scores, ranking, null), workers)
    curve = measure(null) if null.fits else None
    # What departs from the null in the columns says nothing of a ranking by hunches alone.
    departs = null.departs and not all(scorer.family.declared for scorer in ranking.scorers)
    exceeds = curve is not None and (selection.beyond_chance if null.exact else departs or _exceeds(curve))
    if exceeds and not null.rules_out_class:
        return _settled(Found("null", null, curve), ranking, measure)
    return without_claim(Found(None, null, curve), ranking, survey)


def without_claim(found: Found, ranking: Ranking, survey: Survey) -> Found:
    """The top is still described if the user's own scorers or votes made it, or if the data is more than noise."""
    null = found.null
    if null.named is not None:
        return replace(found, basis="ranking", size=null.named)
    declared = any(scorer.family.declared for scorer in ranking.scorers)
    agree = null.hides_shared_noise and survey.corroboration.any(CORROBORATION_LEVEL)
    return replace(found, basis="ranking" if declared or null.departs or agree else None, size=null.findings)


def samples_and_rows(null: Null, objects: int) -> tuple[int, int]:
    """How many null samples a list is measured on, and how many rows each has if it is drawn."""
    objects = null.population or objects
    rows = objects
    if null.drawn_rows is not None:
        resolving = objects * _NULL_PER_CLASS // (_FEWEST_SAMPLES * max(null.findings or 1, 1))
        rows = min(objects, _MOST_SAMPLE_ROWS, max(resolving, null.drawn_rows // _FEWEST_SAMPLES))
    return min(null.count, max(_FEWEST_SAMPLES, (null.drawn_rows or _NULL_OBJECTS) // rows)), rows


def _exceeds(curve: TailCurve) -> bool:
    tails = tail_significance(curve.size[None], curve.shares[:, None] * curve.scored)
    return bool(tails.clear(TAIL_LEVEL, _LEAST_Z)[0])


def _settled(found: Found, ranking: Ranking, measure: Callable[[Null], TailCurve]) -> Found:
    for _ in range(_REFITS):
        assert found.curve is not None
        confidence = _real_shares(found.curve, ranking.places)
        null = found.null.without(_likely_members(confidence, ranking.places))
        if null is found.null or confidence.sum() <= (1 + _SETTLED) * found.null.set_aside:
            break
        found = replace(found, null=null, curve=measure(null))
    return found


def _real_shares(curve: TailCurve, places: np.ndarray) -> np.ndarray:
    """Of the objects around each rank. Where a fluke at the very top hides them, a whole list's share stands in."""
    confidence = curve.confidence(places)
    if confidence.max() < _LEAST_REAL:
        size, false = curve.lists()
        best = np.argmax(size - false / (1 - _LEAST_REAL))
        confidence = np.where(places <= size[best], 1 - false[best] / size[best], 0)
    return np.where(confidence < _LEAST_REAL, 0, confidence)


def _likely_members(confidence: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A mask that takes from each stretch of the ranking, evenly, as many objects as are real."""
    order, mask = np.argsort(places, kind="stable"), np.zeros(len(places), bool)
    mask[order] = np.diff(np.round(np.cumsum(confidence[order])), prepend=0) > 0
    return mask


def _distributions(scores: Scores, ranking: Ranking, null: Null) -> dict[str, np.ndarray]:
    """By name, the sorted scores on the data of each scorer that is to keep that distribution on null samples.

    A scorer that is fitted to the data, or compares a row with others, tells drawn rows from real ones even in noise.
    So against a drawn null only its agreement with other scorers counts.
    """
    matched = [s for s in ranking.scorers if not null.exact and (s.family.measures_distance or s.family.declared)]
    ordered = {scorer.name: np.sort(scores.of(scorer)) for scorer in matched}
    return {name: own[~np.isnan(own)] for name, own in ordered.items()}


def _curve(ranking: Ranking, distributions: Mapping[str, np.ndarray], workers: Executor, null: Null) -> TailCurve:
    samples, rows = samples_and_rows(null, len(ranking.score))
    shared = (ranking.voices, distributions, null, rows, samples)
    null_scores = list(workers.map("Ranking null samples", _null_score, shared, samples))
    own = np.where(ranking.judged | (not null.exact), ranking.score, np.nan).astype(np.float32)
    return tail_curve(own, null_scores, null)


def _null_score(shared: tuple[Sequence[Voice], Mapping[str, np.ndarray], Null, int, int], index: int) -> np.ndarray:
    """An object that an exact null cannot score is no candidate, and so is not counted."""
    voices, distributions, null, rows, samples = shared
    offset = (index + 0.5) / samples  # so that short samples together reach the data's very highest scores
    score, judged = combined_score(voices, null.sample(index, rows), distributions, offset)
    return np.where(judged | (not null.exact), score, np.nan).astype(np.float32)
