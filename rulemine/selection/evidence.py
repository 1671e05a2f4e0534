"""What a score is worth: its surprise, as a function that serves the data, null samples and new rows alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import gammaln, ndtri

from rulemine.data.view import evenly
from rulemine.scorers.scorer import Scorer, Scores

_KNOTS = 200  # at each end of a scorer's range and again across it; interpolation then errs by under 1% of a rank
_NO_OPINION = 1.0  # the mean surprise of any scorer
_LEAST_SURPRISE = 1e-3  # gives the last object a finite quantile
_AS_THEY_ARE = np.array([-1e6, 1e6])  # knots beyond any points that a family gives itself


@dataclass(frozen=True)
class Voice:
    """What one scorer adds to the combined score: a broken line through `points` at `knots`, level beyond them."""

    scorer: Scorer
    knots: np.ndarray
    points: np.ndarray
    gap: float  # for an object without a score
    side: int = 0  # 1 for a fall, where scores have a sign. An object takes the side on which its sum is larger
    weight: float = 1.0  # that the points include

    def scaled(self, factor: float) -> Self:
        return replace(self, points=factor * self.points, gap=factor * self.gap, weight=factor * self.weight)

    def add(self, scores: np.ndarray) -> np.ndarray:
        points = np.interp(scores, self.knots, self.points)
        points[np.isnan(scores)] = self.gap
        return points


@dataclass(frozen=True)
class Evidence:
    """The unweighted voices of a pool."""

    voices: list[list[Voice]]  # [side][scorer]

    @classmethod
    def of(cls, scores: Scores) -> Self:
        rises = [_voice(scorer, row) for scorer, row in zip(scores.pool, scores.values, strict=True)]
        if not any(scorer.signed for scorer in scores.pool):
            return cls([rises])
        return cls([rises, [_mirrored(voice) for voice in rises]])

    def as_ranks(self) -> "Evidence":
        """The papers combine ranks, in which the top counts no more than the bottom. Here they are normal quantiles."""
        return Evidence([[_as_rank(voice) for voice in side] for side in self.voices])


def surprise(scores: np.ndarray) -> np.ndarray:
    """Minus the log of the share of objects that score at least as high, averaged over ties.

    It needs no scale, suits flags and numbers alike, and adds up: a sum of surprises is the rank product.

    Args:
        scores: Shape (objects,). NaN is no opinion, and gets the mean surprise.

    >>> surprise(np.array([9.0, 5.0, 2.0, 1.0])).round(2)
    array([1.39, 0.69, 0.29, 0.  ])
    """
    known = ~np.isnan(scores)
    ordered, points = np.sort(scores[known]), np.full(len(scores), _NO_OPINION)
    points[known] = _surprise_among(ordered, scores[known], len(ordered))
    return points


def _voice(scorer: Scorer, scores: np.ndarray) -> Voice:
    if scorer.family.gives_points:
        return Voice(scorer, _AS_THEY_ARE, _AS_THEY_ARE, 0.0)
    # A signed score is judged among both its sides, so that the top of the quieter side is no surprise.
    pooled = np.r_[scores, -scores] if scorer.signed else scores
    ordered = np.sort(pooled[~np.isnan(pooled)])
    objects, gap = len(ordered), _NO_OPINION
    if scorer.gaps_rank_last:
        objects = len(pooled)
        gap = float(_mean_surprise(np.array(len(ordered)), np.array(objects), objects))
    if not len(ordered):
        return Voice(scorer, np.zeros(1), np.full(1, gap), gap)
    knots = _knots(ordered)
    return Voice(scorer, knots.astype(float), _surprise_among(ordered, knots, objects), gap)


def _as_rank(voice: Voice) -> Voice:
    if voice.scorer.family.gives_points:
        return voice
    points = -ndtri(np.exp(-np.maximum(np.r_[voice.points, voice.gap], _LEAST_SURPRISE)))
    return replace(voice, points=points[:-1], gap=float(points[-1]) if voice.scorer.gaps_rank_last else 0.0)


def _mirrored(voice: Voice) -> Voice:
    """The voice for a fall. An unsigned scorer speaks for both sides."""
    if voice.scorer.signed:
        return replace(voice, knots=-voice.knots[::-1], points=voice.points[::-1], side=1)
    return replace(voice, side=1)


def _knots(ordered: np.ndarray) -> np.ndarray:
    """Values spread over the ranks, and those on either side of a tie, where the surprise takes a step."""
    ends = np.geomspace(1, len(ordered), _KNOTS).round().astype(int) - 1
    chosen = np.unique(ordered[np.r_[ends, evenly(len(ordered), _KNOTS), len(ordered) - 1 - ends]])
    first, end = np.searchsorted(ordered, chosen), np.searchsorted(ordered, chosen, "right")
    tied = end - first > 1
    return np.union1d(chosen, ordered[np.clip(np.r_[first[tied] - 1, end[tied]], 0, len(ordered) - 1)])


def _surprise_among(ordered: np.ndarray, values: np.ndarray, objects: int) -> np.ndarray:
    above = len(ordered) - np.searchsorted(ordered, values, "right")
    return _mean_surprise(above, len(ordered) - np.searchsorted(ordered, values), objects)


def _mean_surprise(above: np.ndarray, reaching: np.ndarray, objects: int) -> np.ndarray:
    """Over the ranks from `above` + 1 to `reaching`."""
    tied = reaching - above
    mean_log_rank = (gammaln(reaching + 1) - gammaln(above + 1)) / np.maximum(tied, 1)
    return np.where(tied > 0, np.log(max(objects, 1)) - mean_log_rank, 0.0).round(9) + 0.0  # the last gets exactly 0
