"""Where the top of the combined ranking ends."""

from dataclasses import dataclass

import numpy as np

from rulemine.data.view import evenly
from rulemine.rules.finding import Problem
from rulemine.stats.modes import upper_mode

_MOST_OBJECTS = 50_000  # that the top's share is judged on; more would not move it
_FARTHEST = 8.0  # mean deviations; a few wild rows would otherwise make a top of their own
_MODE_LEVEL = 1e-3  # this low because the many windows that are tried are not counted apart
_SHOULDER = 2 / 3  # of a mode's density, that its valley may have: blending scorers blurs a valley more than a column's
# The end of a mode is sought among this many times its rows. The test for modes may have seen only a third of it, and
# the split needs as many rows again on the other side.
_MODE_REACH = 6


@dataclass(frozen=True)
class Top:
    """Masks of the best-ranked objects."""

    high: np.ndarray  # those that score high
    mode: np.ndarray | None  # those that form a mode of their own, if the top is more than the tail of the scores

    @property
    def rows(self) -> np.ndarray:
        return self.high if self.mode is None else self.mode


def find_top(problem: Problem) -> Top:
    scores = problem.scores[:, evenly(problem.view.size, _MOST_OBJECTS)]
    for row, scorer in zip(scores, problem.kept, strict=True):
        # Negated p-values or ranks squeeze a class against zero, where no split shows until they are logged.
        if scorer.family.checkable and not (row > 0).any() and (row < 0).any():
            row[:] = -np.log(-np.minimum(row, row[row < 0].max()))
    strange = strangeness(scores, problem.weights)

    def best(count: int) -> np.ndarray:
        return top_rows(problem.combined, round(count * problem.view.size / len(strange)))

    high, in_mode = best_split(strange), mode_size(strange)
    return Top(best(max(high, in_mode)), best(in_mode) if in_mode else None)


def best_split(strange: np.ndarray) -> int:
    """How many objects score high, at most a half.

    They are split where the two sides are most unlike (Otsu, "A Threshold Selection Method from Gray-Level
    Histograms").
    """
    ordered = np.sort(np.clip(strange, 0, _FARTHEST))[::-1]
    sizes = np.arange(1, max(1, len(ordered) // 2) + 1)
    contrast = np.cumsum(ordered - ordered.mean())[sizes - 1] ** 2 / (sizes * np.maximum(len(ordered) - sizes, 1))
    return int(sizes[contrast.argmax()])


def mode_size(strange: np.ndarray) -> int:
    """The objects in a separate mode at the top, or 0.

    A split of all objects passes over a small mode, which the skew of the others outweighs. So only the objects near
    the mode are split.
    """
    core = len(upper_mode(_unrounded(strange), _MODE_LEVEL, _SHOULDER))
    return best_split(np.sort(strange)[-_MODE_REACH * core :]) if core else 0


def top_rows(combined: np.ndarray, count: int) -> np.ndarray:
    """The `count` best objects. A tie at the cut goes in or out whole, whichever is nearer."""
    cut = np.sort(combined)[-max(1, count)]
    above, reaching = combined > cut, combined >= cut
    return above if above.any() and count - above.sum() < reaching.sum() - count else reaching


def strangeness(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of the middle half of each object's standardised `scores[scorer, object]`.

    Unlike ranks, it keeps a break in the scores. A mean would follow one wild scorer, and a median would hop from
    scorer to scorer with the slightest change in the weights.
    """
    standardised = np.array([_standardised(row.astype(float)) for row in scores])
    order = np.argsort(standardised, axis=0)
    reached = np.cumsum(weights[order], axis=0) / weights.sum()
    in_middle = np.diff(reached.clip(0.25, 0.75), axis=0, prepend=0.25)
    return np.average(np.take_along_axis(standardised, order, axis=0), axis=0, weights=in_middle)


def _unrounded(values: np.ndarray) -> np.ndarray:
    """With each tie spread over the smaller step beside it: the steps of a rounded column would pass for valleys."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return values
    steps = np.pad(np.diff(distinct), 1, mode="edge")
    widths = np.minimum(steps[:-1], steps[1:])
    place_in_tie = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(distinct - widths / 2, counts) + (place_in_tie + 0.5) * np.repeat(widths / counts, counts)


def _standardised(scores: np.ndarray) -> np.ndarray:
    """Deviations from the median, over their mean size. No score counts as the lowest one."""
    known = np.isfinite(scores)
    filled = np.where(known, scores, scores[known].min() if known.any() else 0)
    deviations = filled - np.median(filled)
    return deviations / (np.abs(deviations).mean() or 1)
