"""Scores reduced to one byte each: how many of a ladder of top-n cuts an object reaches.

A ladder is fixed on the data, so a level means the same threshold on every null sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulemine.compiled import kernel
from rulemine.data.null import Null
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer, score_all

RUNGS = 256  # level 0, for no score, and 255 cuts
_SINGLE_RUNGS = 20  # the very top gets a cut for each object, since a class may have only a few
_LEAST_KNEE, _KNEE_ONE_IN = 10, 500  # objects. In a long table, lists shorter than this share need no finer steps


def ladder(scores: np.ndarray) -> np.ndarray:
    """Ascending cuts, one for each level from 1 and padded with infinity: every value at the top, then sparser."""
    ordered = np.sort(scores[~np.isnan(scores)])[::-1]
    cuts = np.unique(ordered)
    if len(cuts) >= RUNGS:
        # Even steps in log(n + knee) are single objects below the knee and a steady ratio above it.
        knee = max(_LEAST_KNEE, len(ordered) // _KNEE_ONE_IN)
        shifted = np.geomspace(_SINGLE_RUNGS + 1 + knee, len(ordered) + knee, RUNGS - 1 - _SINGLE_RUNGS)
        tops = np.concatenate([np.arange(1, _SINGLE_RUNGS + 1), shifted.round() - knee])
        cuts = np.unique(ordered[tops.astype(int) - 1])
    return np.r_[-np.inf, cuts, np.full(RUNGS - 1 - len(cuts), np.inf)].astype(np.float32)


@kernel
def to_levels(scores: np.ndarray, ladders: np.ndarray) -> np.ndarray:
    """For each score, the last rung of its scorer's ladder that it reaches, by binary search without branches."""
    levels = np.empty(scores.shape, np.uint8)
    for s in range(len(scores)):
        rungs, row, out = ladders[s], scores[s], levels[s]
        for i in range(len(row)):
            level = np.uint64(0)
            for shift in range(7, -1, -1):
                step = np.uint64(1) << np.uint64(shift)
                level += step * np.uint64(row[i] >= rungs[level + step])
            out[i] = level
    return levels


@dataclass(frozen=True)
class _Task:
    scorers: Sequence[Scorer]
    ladders: np.ndarray
    null: Null
    objects: int


def replay(
    scorers: Sequence[Scorer], ladders: np.ndarray, null: Null, objects: int, count: int, executor: Executor
) -> list[np.ndarray]:
    """The levels `[scorer, object]` of the first `count` null samples."""
    return list(executor.map("Replaying null samples", _levels, _Task(scorers, ladders, null, objects), count))


def _levels(task: _Task, index: int) -> np.ndarray:
    return to_levels(score_all(task.scorers, task.null.sample(index, task.objects)), task.ladders)
