"""Scores reduced to one byte each: how many of a ladder of top-n cuts an object reaches."""

import numpy as np

from rulemine.compiled import kernel

RUNGS = 256  # level 0, for no score, and 255 cuts
_SINGLE_RUNGS = 20  # the very top gets a cut for each object, since a class may have only a few
_LEAST_KNEE, _KNEE_ONE_IN = 10, 500  # objects. In a long table, lists shorter than this share need no finer steps


def ladder(scores: np.ndarray) -> np.ndarray:
    """Ascending cuts, one for each level from 1 and padded with infinity: every value at the top, then sparser."""
    ordered = np.sort(scores[~np.isnan(scores)])[::-1]
    steps = ordered[1:] != ordered[:-1]
    if steps.sum() + 1 < RUNGS:
        cuts = np.r_[ordered[:1], ordered[1:][steps]][::-1]
    else:
        # Even steps in log(n + knee) are single objects below the knee and a steady ratio above it.
        knee = max(_LEAST_KNEE, len(ordered) // _KNEE_ONE_IN)
        shifted = np.geomspace(_SINGLE_RUNGS + 1 + knee, len(ordered) + knee, RUNGS - 1 - _SINGLE_RUNGS)
        tops = np.concatenate([np.arange(1, _SINGLE_RUNGS + 1), shifted.round() - knee])
        cuts = np.unique(ordered[tops.astype(int) - 1])
    return np.r_[-np.inf, cuts, np.full(RUNGS - 1 - len(cuts), np.inf)].astype(np.float32)


def to_levels(scores: np.ndarray, rungs: np.ndarray) -> np.ndarray:
    """For each score, the last rung of the ladder that it reaches."""
    levels = np.empty(len(scores), np.uint8)
    _climb(scores, rungs, levels)
    return levels


def reaching(levels: np.ndarray) -> np.ndarray:
    """`[source, level]`: how many rows reach each level."""
    return totals_reaching(levels, np.arange(levels.shape[1]), np.zeros(levels.shape[1]))[1]


def totals_reaching(levels: np.ndarray, rows: np.ndarray, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[source, level]`: the worth and the number of those of the `rows` that reach each level."""
    worths, sizes = np.zeros((len(levels), RUNGS)), np.zeros((len(levels), RUNGS), np.int64)
    _tally(np.ascontiguousarray(levels), rows, worth[rows].astype(float), worths, sizes)
    return worths[:, ::-1].cumsum(1)[:, ::-1], sizes[:, ::-1].cumsum(1)[:, ::-1]


@kernel
def _climb(scores: np.ndarray, rungs: np.ndarray, levels: np.ndarray) -> None:
    """A binary search without branches."""
    for i in range(len(scores)):
        level = np.uint64(0)
        for shift in range(7, -1, -1):
            step = np.uint64(1) << np.uint64(shift)
            level += step * np.uint64(scores[i] >= rungs[level + step])
        levels[i] = level


@kernel
def _tally(levels: np.ndarray, rows: np.ndarray, worth: np.ndarray, worths: np.ndarray, sizes: np.ndarray) -> None:
    for source in range(len(levels)):
        own, worth_at, size_at = levels[source], worths[source], sizes[source]
        for i in range(len(rows)):
            level = own[rows[i]]
            worth_at[level] += worth[i]
            size_at[level] += 1
