"""ReliefF: a row scores high when it separates each sample from its nearest samples of other conditions."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.compiled import kernel
from rulemine.kinds.experiments.changes import net_groups
from rulemine.kinds.experiments.families.direction import OfGroups
from rulemine.kinds.experiments.linear import least_squares
from rulemine.kinds.experiments.moments import group_moments
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import DISTANCE, Option, State, neighbors

_TILE = 1024  # objects at a time, so that their values stay in the cache
_MOST_CELLS = 50_000_000  # pairs of samples times rows; past this the distances use evenly spaced rows


def _nearest_samples(view: Prepared, power: int) -> State:
    """Each sample's others, nearest first. Under ℓ0 two values differ when a standard deviation of the row apart."""
    samples = int(view.design.in_question.sum())
    values = np.ascontiguousarray(view.values[:, :: 1 + samples**2 * view.size // _MOST_CELLS])
    if not view.design.plain:  # the distances must not know the conditions, since they serve every permutation
        values = least_squares(values, view.design.untested()).residuals
    values = values[view.design.in_question].astype(float)
    count, _, squares = group_moments(values.astype(np.float32), np.zeros(samples, np.int64), 1)
    tolerance = np.sqrt(squares[0] / np.maximum(count[0], 1))
    spread = np.fmax.reduce(values) - np.fmin.reduce(values)
    fudge = float(np.median(spread[spread > 0])) if (spread > 0).any() else 0.0
    per_range = 1 / np.where(spread > 0, spread + fudge, np.inf)
    distances, typical = np.zeros((2, samples, samples))
    for s in range(1, samples):
        gaps = np.abs(values[:s] - values[s])
        terms = gaps > tolerance if power == 0 else gaps**power
        known = np.maximum(np.isfinite(gaps).sum(1), 1)
        distances[s, :s], typical[:s, s] = np.nansum(terms, 1) / known, np.nansum(gaps * per_range, 1) / known
    nearest = np.argsort(distances + distances.T, axis=1, kind="stable")
    return {"nearest": nearest, "typical_gap": typical, "fudge": fudge}


@kernel
def _pair_weights(nearest: np.ndarray, labels: np.ndarray, groups: int, wanted: int) -> np.ndarray:
    """How much each pair of samples counts; another condition's misses count in proportion to its size."""
    samples = len(labels)
    weights, sizes = np.zeros((samples, samples), np.float32), np.zeros(groups, np.int64)
    for label in labels:
        sizes[label] += 1
    for s in range(samples):
        taken = np.zeros(groups, np.int64)
        for t in nearest[s]:
            group = labels[t]
            if t != s and taken[group] < wanted:
                taken[group] += 1
                if group == labels[s]:
                    weight = 1 / min(wanted, sizes[group] - 1)
                else:
                    weight = sizes[group] / (samples - sizes[labels[s]]) / min(wanted, sizes[group])
                weights[min(s, t), max(s, t)] += weight
    return weights


@kernel
def _miss_minus_hit(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean gap to misses less that to hits, over the pairs that have both values."""
    samples, objects = values.shape
    out, zero = np.empty(objects, np.float32), np.float32(0)
    for start in range(0, objects, _TILE):
        width = min(_TILE, objects - start)
        total, mass = np.zeros((2, width), np.float32), np.zeros((2, width), np.float32)
        for s in range(samples):
            for t in range(s + 1, samples):
                weight = weights[s, t]
                if weight > 0:
                    miss = 1 if labels[s] != labels[t] else 0
                    x, y = values[s, start : start + width], values[t, start : start + width]
                    sums, masses = total[miss], mass[miss]
                    for i in range(width):
                        gap = abs(x[i] - y[i])
                        sums[i] += weight * gap if gap == gap else zero
                        masses[i] += weight if gap == gap else zero
        for i in range(width):
            out[start + i] = total[1, i] / mass[1, i] - total[0, i] / mass[0, i]
    return out


def _row_ranges(view: Prepared) -> np.ndarray:
    spread = np.fmax.reduce(view.values) - np.fmin.reduce(view.values)
    return np.where(spread > 0, spread, np.float32(np.nan))


class Relief(OfGroups):
    """The mean gap to the nearest misses less that to the nearest hits, over the row's range plus the median one.

    Over its own range alone, a steady row that few samples split by chance would score as high as any real change.

    The same figure for the average row is subtracted. That changes no ranking, but when the samples cluster by
    condition every row gains a little, which null samples would otherwise mistake for a signal.
    """

    name = "relief"
    kinds = ("conditions",)
    unsigned = True
    options: ClassVar[Mapping[str, Option]] = {"distance": DISTANCE, "neighbors": neighbors(3)}

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(_nearest_samples, self.settings["distance"])

    def score(self, view: Prepared, state: State) -> np.ndarray:
        view = net_groups(view)
        weights = _pair_weights(state["nearest"], view.labels, len(view.conditions), self.settings["neighbors"])
        signed = np.where(view.labels[:, None] == view.labels, -weights, weights)
        typical = np.float32((signed * state["typical_gap"]).sum() / len(view.labels))
        ranges = view.shared(_row_ranges) + np.float32(state.get("fudge", 0))  # rules that releases stored have none
        return _miss_minus_hit(view.values, view.labels, weights) / ranges - typical

    def describe(self, view: Prepared) -> str:
        return f"differ most {view.design.subject} among samples that otherwise look alike"
