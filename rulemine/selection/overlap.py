"""Overlap curves of the leading scorers, and the papers' estimate of the number of positives from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from rulemine.data.view import View
from rulemine.execution import Executor
from rulemine.nulls.base import Null
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scorer, Scores, score_all
from rulemine.selection.weights import Selection, near_copies
from rulemine.stats.bitsets import geometric_tops
from rulemine.stats.overlap import SHORTEST_LIST, agreement_curves
from rulemine.stats.theory import overlap_curve

_SAMPLES = 20  # enough for a band that holds nine in ten of them
_SCORERS = 6  # the heaviest, among which the pairs are sought
_PAIRS = 3  # as many as the report has room for
_POINTS = 24  # on a curve, so that it looks smooth
_LEAST_ERROR = 0.02  # of an overlap: the law's ROC curve of two straight pieces is no more exact than that
_LEAST_GAIN = 2  # errors; below it a curve shows nothing to fit
# The law is fitted on a grid that runs from nearly perfect scorers to weak ones, in steps finer than its own error.
_COUNTS, _EPS_X, _EPS_Y = 40, (1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3), (0.0, 0.1, 0.25, 0.5)


@dataclass(frozen=True)
class PairCurve:
    """The overlap of two scorers' top lists as a share of their length, for each length in `tops`."""

    names: tuple[str, str]
    tops: np.ndarray
    observed: np.ndarray
    null: np.ndarray  # [sample, top]
    unrelated: np.ndarray  # the hypergeometric mean


def pair_curves(
    scores: Scores, selection: Selection, survey: Survey, view: View, executor: Executor
) -> list[PairCurve]:
    """The curves of the pairs that agree least a priori, since near-copies tell nothing.

    The papers' curves are for one side, and for objects that are all rows of the data.
    """
    null, view = survey.null, view.thinned(survey.objects)
    leaders = list(near_copies(survey, selection.weights))
    chosen = (leaders if len(leaders) > 1 else selection.kept.tolist())[:_SCORERS]
    scorers = [scores.pool[i] for i in chosen]
    if len(scorers) < 2 or null.population or any(scorer.signed for scorer in scorers):
        return []
    tops = geometric_tops(SHORTEST_LIST, max(1, view.size // 2), _POINTS)
    observed = _curves(scorers, view, tops)
    shared = (scorers, null, view.size, tops)
    nulls = np.array(list(executor.map("Drawing overlap curves", _null_curves, shared, min(null.count, _SAMPLES))))
    a_priori = nulls.mean((0, 1))
    pairs = sorted(combinations(range(len(scorers)), 2), key=lambda pair: a_priori[pair])
    base = tops / view.size
    return [
        PairCurve((scorers[a].name, scorers[b].name), tops, observed[:, a, b] + base, nulls[:, :, a, b] + base, base)
        for a, b in pairs[:_PAIRS]
    ]


def count_by_overlap(curves: Sequence[PairCurve], objects: int) -> float | None:
    """Fit equations 1 to 6 to the whole curves; None when they show no over-correlation to fit.

    The equations assume independent scorers. A pair that agrees a priori can gain only on the share of its lists
    where it does not, so the predicted gain is scaled by that share.
    """
    if not curves:
        return None
    tops, unrelated = curves[0].tops, curves[0].unrelated
    gain = np.array([curve.observed - curve.null.mean(0) for curve in curves])
    room = np.array([(1 - curve.null.mean(0)) / (1 - unrelated) for curve in curves])
    error = np.array([curve.null.std(0) for curve in curves]) + _LEAST_ERROR
    if (gain / error).max() < _LEAST_GAIN:
        return None
    grid = list(product(np.geomspace(2, objects / 2, _COUNTS), _EPS_X, _EPS_Y))
    predicted = np.array([overlap_curve(tops, p, objects - p, eps_x, eps_y) for p, eps_x, eps_y in grid]) - unrelated
    misfit = (((gain - room * predicted[:, None]) / error) ** 2).sum((1, 2))
    positives, _, _ = grid[np.argmin(misfit)]
    return float(positives)


def _curves(scorers: Sequence[Scorer], view: View, tops: np.ndarray) -> np.ndarray:
    return np.array(list(agreement_curves(score_all(scorers, view), tops)))


def _null_curves(shared: tuple[Sequence[Scorer], Null, int, np.ndarray], index: int) -> np.ndarray:
    scorers, null, objects, tops = shared
    sample = null.sample(index, objects)
    return _curves(scorers, sample, np.ceil(tops * sample.size / objects).astype(np.int64))
