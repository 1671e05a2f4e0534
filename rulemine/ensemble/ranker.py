"""The combined score as a function of the scorers' scores, so that new rows can be put on a run's scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.view import View, evenly
from rulemine.ensemble.combine import normal_scores
from rulemine.pool.scorer import Scorer, score_all

_KNOTS = 200  # at each end of a scorer's range and again across it; interpolation then errs by under 1% of a rank


@dataclass(frozen=True)
class Voice:
    """What one scorer adds to the combined score: a broken line through `points` at `knots`, level beyond them."""

    scorer: Scorer
    knots: np.ndarray
    points: np.ndarray
    gap: float  # for an object without a score
    side: int = 0

    @classmethod
    def of(cls, scorer: Scorer, scores: np.ndarray, points: np.ndarray, side: int = 0) -> Self:
        """From the run's own `scores` and the `points` that each of them added."""
        known = np.isfinite(scores)
        distinct, first = np.unique(scores[known], return_index=True)
        if not len(distinct):
            return cls(scorer, np.zeros(1), points[:1], float(points[0]), side)
        ends = np.geomspace(1, len(distinct), _KNOTS).round().astype(int) - 1
        kept = np.unique(np.r_[ends, evenly(len(distinct), _KNOTS), len(distinct) - 1 - ends])
        gap = points.min() if known.all() else points[~known][0]
        return cls(scorer, distinct[kept].astype(float), points[known][first[kept]], float(gap), side)

    def scaled(self, factor: float) -> Self:
        return replace(self, points=factor * self.points, gap=factor * self.gap)

    def add(self, scores: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(scores), self.gap, np.interp(scores, self.knots, self.points))


def voices_of_ranks(
    scorers: Sequence[Scorer], scores: np.ndarray, weights: np.ndarray, handicap: float | None = None
) -> list[Voice]:
    """The voices that replay `combine`."""
    voices = [
        Voice.of(scorer, row, weight * normal_scores(row))
        for scorer, row, weight in zip(scorers, scores, weights, strict=True)
    ]
    if handicap is not None:
        voices[-1] = Voice.of(scorers[-1], scores[-1], normal_scores(scores[-1]) - handicap, side=1)
    return voices


def combined_score(voices: Sequence[Voice], view: View) -> np.ndarray:
    return _best_side(voices, score_all([voice.scorer for voice in voices], view))


def _best_side(voices: Sequence[Voice], scores: Iterable[np.ndarray]) -> np.ndarray:
    """The voices of a side are summed, and an object takes its best side."""
    sides: dict[int, np.ndarray] = {}
    for voice, row in zip(voices, scores, strict=True):
        sides[voice.side] = sides.get(voice.side, 0) + voice.add(row)
    return np.max(list(sides.values()), axis=0)
