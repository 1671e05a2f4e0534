"""The combined ranking: each scorer's evidence times its weight, as points that add up to the score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rulemine.data.view import View
from rulemine.scorers.scorer import Scorer, Scores, score_all
from rulemine.selection.evidence import Evidence, Voice


@dataclass(frozen=True)
class Ranking:
    """Arrays are over the objects."""

    voices: Sequence[Voice]  # weighted; they give the points of null samples and new rows too
    points: dict[str, np.ndarray]  # by part: a block of scorers, a study or an audit test
    side: np.ndarray  # on which each object's points were counted
    judged: np.ndarray  # whether any scorer with weight has an opinion on it

    @cached_property
    def score(self) -> np.ndarray:
        return np.sum(list(self.points.values()), axis=0)

    @cached_property
    def places(self) -> np.ndarray:
        """Each object's rank. Tied objects take the last of their places, since a list holds all of them or none."""
        order = np.argsort(-self.score)
        places = np.empty(len(order), int)
        places[order] = np.searchsorted(-self.score[order], -self.score[order], "right")
        return places

    @property
    def scorers(self) -> list[Scorer]:
        return scorers_of(self.voices)

    def with_part(self, name: str, points: np.ndarray) -> Self:
        return replace(self, points={**self.points, name: points})


def combine(scores: Scores, evidence: Evidence, weights: np.ndarray) -> Ranking:
    """Add up the scorers' evidence.

    Args:
        scores: The pool's, on the data.
        evidence: What each scorer's scores are worth.
        weights: One for each scorer; 0 leaves it out.

    >>> _, scores, _ = three_studies()
    >>> ranking = combine(scores, Evidence.of(scores), np.array([1.0, 0.5, 0.0]))
    >>> len(ranking.points), bool(np.allclose(sum(ranking.points.values()), ranking.score))
    (2, True)
    """
    kept = np.flatnonzero(weights).tolist()
    voices = [side[i].scaled(weights[i]) for side in evidence.voices for i in kept]
    rows = {scores.pool[i].name: scores.values[i] for i in kept}
    side = _by_side(voices, rows).argmax(0) if len(evidence.voices) > 1 else np.zeros(scores.objects, int)
    points: dict[str, np.ndarray] = {}
    for voice in voices:
        own = voice.add(rows[voice.scorer.name])
        own[side != voice.side] = 0
        points[voice.scorer.part] = points.get(voice.scorer.part, 0) + own
    return Ranking(voices, points, side, _judged(rows))


def scorers_of(voices: Sequence[Voice]) -> list[Scorer]:
    """Each once."""
    return list({voice.scorer.name: voice.scorer for voice in voices}.values())


def combined_score(
    voices: Sequence[Voice], view: View, distributions: Mapping[str, np.ndarray] | None = None, offset: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """The score of other rows than the run's, and whether any scorer has an opinion on each.

    The scorers named in `distributions` keep only their order of the rows, and take those sorted values. Where the
    rows are fewer than the values, `offset` between 0 and 1 says which of its stretch of them each rank takes.
    """
    scorers = scorers_of(voices)
    rows = {scorer.name: row for scorer, row in zip(scorers, score_all(scorers, view), strict=True)}
    for name, values in (distributions or {}).items():
        known = np.flatnonzero(~np.isnan(rows[name]))
        if len(values):
            ranks = pd.Series(rows[name][known]).rank().to_numpy()
            rows[name][known] = values[((ranks - offset) * len(values) / len(known)).astype(int)]
    return _by_side(voices, rows).max(0), _judged(rows)


def _by_side(voices: Sequence[Voice], rows: dict[str, np.ndarray]) -> np.ndarray:
    """`[side, object]`: the sum of each side's voices."""
    sums: dict[int, np.ndarray] = {}
    for voice in voices:
        sums[voice.side] = sums.get(voice.side, 0) + voice.add(rows[voice.scorer.name])
    return np.array([sums[side] for side in sorted(sums)])


def _judged(rows: dict[str, np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce([~np.isnan(row) for row in rows.values()])
