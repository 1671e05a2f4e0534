"""Families built on order: medians, rank sums and rank products.

Ranks are found by counting comparisons. That is quadratic in the samples, but it vectorises across objects and
is faster than sorting each row.
"""

import numpy as np

from rulemine.compiled import kernel
from rulemine.kinds.experiments.changes import net_groups
from rulemine.kinds.experiments.families.direction import Comparison, OfGroups
from rulemine.kinds.experiments.moments import moments
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import State

_TILE = 512  # objects at a time, so that their values stay in the cache
_KNOTS = 2048  # of the table of ranks; more would not change the order of the rows


@kernel
def _medians(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """The median of the given samples: midway between the lowest value of the upper half and the reverse."""
    objects = values.shape[1]
    out = np.empty(objects, np.float32)
    for start in range(0, objects, _TILE):
        width = min(_TILE, objects - start)
        lower, upper = np.full(width, -np.inf, np.float32), np.full(width, np.inf, np.float32)
        present, below, above = np.zeros(width, np.int32), np.zeros(width, np.int32), np.zeros(width, np.int32)
        for s in samples:
            x = values[s, start : start + width]
            for i in range(width):
                present[i] += x[i] == x[i]
        for s in samples:
            x = values[s, start : start + width]
            for i in range(width):
                below[i] = above[i] = 0
            for t in samples:
                y = values[t, start : start + width]
                for i in range(width):
                    below[i] += y[i] < x[i]
                    above[i] += y[i] > x[i]
            for i in range(width):
                lower[i] = x[i] if (2 * below[i] < present[i]) & (x[i] > lower[i]) else lower[i]
                upper[i] = x[i] if (2 * above[i] < present[i]) & (x[i] < upper[i]) else upper[i]
        for i in range(width):
            out[start + i] = (lower[i] + upper[i]) / 2
    return out


@kernel
def _rank_sum_z(values: np.ndarray, samples: np.ndarray, compared: int) -> np.ndarray:
    """The rank sum of the first `compared` of the samples, standardised with the correction for ties."""
    objects = values.shape[1]
    out = np.empty(objects)
    for start in range(0, objects, _TILE):
        width = min(_TILE, objects - start)
        rank = np.zeros(width, np.int32)  # twice the distance from the middle rank; zero for a gap
        total, squares, first, present = np.zeros(width), np.zeros(width), np.zeros(width), np.zeros(width)
        for position in range(len(samples)):
            x = values[samples[position], start : start + width]
            for i in range(width):
                rank[i] = 0
            for t in samples:
                y = values[t, start : start + width]
                for i in range(width):
                    rank[i] += np.int32(y[i] < x[i]) - np.int32(y[i] > x[i])
            counts = 1.0 if position < compared else 0.0
            for i in range(width):
                here = 1.0 if x[i] == x[i] else 0.0
                total[i] += counts * rank[i]
                squares[i] += np.float64(rank[i]) ** 2
                first[i] += counts * here
                present[i] += here
        for i in range(width):
            pairs = first[i] * (present[i] - first[i])
            variance = pairs * max(squares[i], 1.0) / (present[i] * (present[i] - 1))
            out[start + i] = total[i] / np.sqrt(variance)
    return out


@kernel
def _mean_lookup(
    values: np.ndarray, samples: np.ndarray, base: np.ndarray, scale: float, tables: np.ndarray
) -> np.ndarray:
    """Over the samples, the mean of both tables at the change from `base`, squashed into (-1, 1)."""
    objects = values.shape[1]
    total, count, position = np.zeros((2, objects)), np.zeros(objects), np.empty(objects)
    for s in samples:
        for i in range(objects):
            change = values[s, i] - base[i]
            position[i] = (change / (abs(change) + scale) + 1) * (_KNOTS / 2)
        for i in range(objects):
            if position[i] == position[i]:
                knot = min(int(position[i]), _KNOTS - 1)
                for side in range(2):
                    low = tables[side, knot]
                    total[side, i] += low + (position[i] - knot) * (tables[side, knot + 1] - low)
                count[i] += 1
    for side in range(2):
        for i in range(objects):
            total[side, i] /= count[i]
    return total


def _members(view: Prepared) -> list[np.ndarray]:
    return [np.flatnonzero(view.labels == condition) for condition in range(len(view.conditions))]


def _median_changes(view: Prepared) -> np.ndarray:
    net = net_groups(view)
    return view.design.differences(np.array([_medians(net.values, samples) for samples in _members(net)]))


def _rank_sums(view: Prepared) -> np.ndarray:
    net = net_groups(view)
    members = _members(net)
    return np.array(
        [_rank_sum_z(net.values, np.r_[members[a], members[b]], len(members[a])) for a, b in view.design.sides]
    )


def _rank_tables(view: Prepared) -> State:
    """Minus the log of a change's share from the top, and from the bottom, among all the data's changes."""
    net = net_groups(view)
    changes = np.concatenate([net.values[net.labels == a] - net.shared(moments).mean[b] for a, b in view.design.sides])
    changes = np.sort(changes[np.isfinite(changes)])
    # Three typical changes are squashed to a half, which puts most of the knots in the tails.
    scale = 3 * float(np.abs(changes).mean()) if changes.any() else 1.0
    squashed, knots = changes / (np.abs(changes) + scale), np.linspace(-1, 1, _KNOTS + 1)
    at_least, at_most = len(changes) - np.searchsorted(squashed, knots), np.searchsorted(squashed, knots, "right")
    return {"scale": scale, "tables": -np.log((np.array([at_least, at_most]) + 0.5) / (len(changes) + 1))}


def _rank_products(view: Prepared, state: State) -> np.ndarray:
    net = net_groups(view)
    members, means, tables = _members(net), net.shared(moments).mean, (state["scale"], state["tables"])
    return np.fmax.reduce([_mean_lookup(net.values, members[a], means[b], *tables) for a, b in view.design.sides])


class MedianDiff(OfGroups, Comparison):
    """The difference of the medians."""

    name = "median_diff"
    manner = "most"
    measure = " in their middle value"

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(_median_changes)


class Wilcoxon(OfGroups, Comparison):
    """The standardised rank sum."""

    name = "wilcoxon"
    manner = "most consistently"

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(_rank_sums)


class RankProduct(OfGroups, Comparison):
    """Minus the log of the geometric mean rank of each replicate's change from the reference's mean.

    Ranks are taken among the changes of the fitted data, so that a new row has one too.
    """

    name = "rank_product"
    manner = "most"
    measure = " in replicate after replicate"

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(_rank_tables)

    def score(self, view: Prepared, state: State) -> np.ndarray:
        up, down = view.shared(_rank_products, state)
        return {"up": up, "down": down, "both": np.fmax(up, down)}[self.settings["direction"]]
