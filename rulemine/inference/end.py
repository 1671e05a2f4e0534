"""Where the list ends: by its precision, by the budget, or where the scores break."""

from dataclasses import dataclass

import numpy as np

from rulemine.data.view import evenly
from rulemine.inference.classes import Found
from rulemine.inference.curve import TailCurve
from rulemine.scorers.scorer import Scores
from rulemine.selection.combine import Ranking
from rulemine.spec.model import RuleSpec
from rulemine.stats.modes import upper_mode

_FALLBACK_PRECISIONS = (0.8, 0.7, 0.6, 0.5)  # below a half, a list would be wrong more often than right
_MARGIN = 1.1  # on the false objects. A list cut exactly at its precision would miss it every second time
_MOST_OBJECTS = 50_000  # that a break is sought among; more would not move it
_FARTHEST = 8.0  # mean deviations; a few wild rows would otherwise make a top of their own
_MODE_LEVEL = 1e-3  # this low because the many windows that are tried are not counted apart
_SHOULDER = 2 / 3  # of a mode's density, that its valley may have: blending scorers blurs a valley more than a column's
# The end of a mode is sought among this many times its rows. The test for modes may have seen only a third of it, and
# the split needs as many rows again on the other side.
_MODE_REACH = 6
# Rows too few to form a mode stand clear if the last is this many times as far out as the next. One or two wild rows
# are common in a real table, and are no class.
_FEW, _CLEAR_STEP = (3, 30), 1.6


@dataclass(frozen=True)
class Top:
    """The best-ranked objects, which the rule is to describe. Arrays are over all objects."""

    size: int
    places: np.ndarray  # each object's rank, with ties at their last place
    membership: np.ndarray  # the chance of being in the class; with the basis "ranking", 1 in the top and else 0
    budget: int | None  # the length that the list is to fill
    room: int | None  # the length beyond which a list would break the budget or miss its precision

    @property
    def rows(self) -> np.ndarray:
        return self.places <= self.size


def end_of_list(ranking: Ranking, scores: Scores, found: Found, limits: RuleSpec) -> Top | None:
    """Choose how many of the best-ranked objects the list should hold; None if there is no list.

    Args:
        ranking: Of the data.
        scores: The pool's, whose breaks the ranks no longer show.
        found: What is known of the class.
        limits: The spec's `[rule]`.

    >>> run = three_studies_analysed()
    >>> end_of_list(run.ranking, run.scores, run.found, RuleSpec(max_size=25)).size
    25
    """
    places, budget = ranking.places, limits.max_size
    if found.basis == "null":
        assert found.curve is not None
        size, room = _by_precision(found.curve, limits)
        if budget is not None and (whole_class := max(size, round(found.curve.positives().estimate))) < budget:
            size, budget = whole_class, None
        size = _whole_ties(places, budget or size) if budget or size else 0
        return Top(size, places, found.curve.confidence(places), budget, max(size, budget or room)) if size else None
    if found.basis is None or places.min() == len(places):
        return None
    size = _whole_ties(places, budget or found.size or _by_break(ranking, scores))
    return Top(size, places, (places <= size).astype(float), budget, budget and max(size, budget))


def _by_precision(curve: TailCurve, limits: RuleSpec) -> tuple[int, int]:
    """The list grows while its precision holds, and its next objects are more real than false or the recall needs them.

    If no length has the precision asked for, the highest lower one will do.

    Returns:
        That length, and the longest that has the precision.
    """
    size, false = curve.lists()
    wanted = limits.recall * curve.positives().estimate
    for precision in [limits.precision, *(p for p in _FALLBACK_PRECISIONS if p < limits.precision)]:
        allowed = (_MARGIN + curve.doubt) * false <= (1 - precision) * size
        complete = allowed & (size - false >= wanted)
        gain = size - false - min(1, precision / (1 - precision)) * false
        if allowed.any():
            best = np.argmax(np.where(complete if complete.any() else allowed, gain, -np.inf))
            return int(size[best]), min(int(size[allowed].max()), limits.max_size or curve.scored)
    return 0, 0


def _whole_ties(places: np.ndarray, size: int) -> int:
    """The longest top within the size, or else the shortest. The objects that tie for last are never in it."""
    lengths = places[(places <= size) & (places < len(places))]
    return int(lengths.max() if len(lengths) else places.min())


def _by_break(ranking: Ranking, scores: Scores) -> int:
    """A few objects that stand clear, or a mode at the top, or else the best split of all objects."""
    by_distance = all(scorer.family.measures_distance for scorer in ranking.scorers)
    strange = np.sort(_distance(ranking, scores) if by_distance else _standardised(ranking.score))[::-1]
    steps = strange[_FEW[0] - 1 : _FEW[1]], strange[_FEW[0] : _FEW[1] + 1]
    clear = np.flatnonzero((steps[1] > 0) & (steps[0][: len(steps[1])] >= _CLEAR_STEP * steps[1]))
    sample = strange[evenly(len(strange), _MOST_OBJECTS)]
    if core := len(upper_mode(_unrounded(sample), _MODE_LEVEL, _SHOULDER)):
        # A split of all objects passes over a small mode, which the skew of the others outweighs.
        return round(best_split(sample[: _MODE_REACH * core]) * len(strange) / len(sample))
    size = best_split(sample)
    if not by_distance:  # a sum of ranks has no long tail, so its best split lies among the ordinary objects
        size = best_split(sample[: size + 1] - sample[size])
    return int(clear[-1]) + _FEW[0] if len(clear) else round(size * len(strange) / len(sample))


def best_split(descending: np.ndarray) -> int:
    """How many values are high, at most a half.

    They are split where the two sides are most unlike (Otsu, "A Threshold Selection Method from Gray-Level
    Histograms").

    >>> best_split(np.array([7.0, 6.0, 1.0, 0.5, 0.0, 0.0]))
    2
    """
    ordered = np.clip(descending, 0, _FARTHEST)
    sizes = np.arange(1, max(1, len(ordered) // 2) + 1)
    contrast = np.cumsum(ordered - ordered.mean())[sizes - 1] ** 2 / (sizes * np.maximum(len(ordered) - sizes, 1))
    return int(sizes[contrast.argmax()])


def _distance(ranking: Ranking, scores: Scores) -> np.ndarray:
    """Ranks hide a break. Where all scorers measure one thing, the median of their own scores keeps it."""
    return np.median([_standardised(scores.of(scorer)) for scorer in ranking.scorers], axis=0)


def _standardised(scores: np.ndarray) -> np.ndarray:
    deviations = np.nan_to_num(scores - np.nanmedian(scores))
    return deviations / (np.abs(deviations).mean(dtype=float) or 1)


def _unrounded(values: np.ndarray) -> np.ndarray:
    """With each tie spread over the smaller step beside it: the steps of a rounded column would pass for valleys."""
    distinct, counts = np.unique(values.astype(float), return_counts=True)
    if len(distinct) < 2:
        return values
    steps = np.pad(np.diff(distinct), 1, mode="edge")
    widths = np.minimum(steps[:-1], steps[1:])
    place_in_tie = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(distinct - widths / 2, counts) + (place_in_tie + 0.5) * np.repeat(widths / counts, counts)
