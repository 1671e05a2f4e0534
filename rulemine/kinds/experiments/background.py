"""The small changes that unchanged rows have anyway: those below the least change of interest.

Their sizes are learnt from all rows at once, as in Stephens, "False discovery rates: a new deal": a mixture of no
change and of changes spread evenly over narrow ranges, seen through each row's own error. The ranges are free to
have any weights, so that many changes just below the least one are not taken for a few just above it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr

from rulemine.data.view import evenly
from rulemine.kinds.experiments.changes import changes, moderated_changes
from rulemine.kinds.experiments.mixture import mixture_weights
from rulemine.kinds.experiments.noise import noise_prior, typical_df
from rulemine.kinds.experiments.prepared import Prepared

_MOST_CHANGES = 4_000  # so many fix each range's share to about a percent
_SMALL_RANGES = 4  # on each side of zero, below the least change
_LARGE_RANGES = 12  # on each side above it, growing in a steady ratio up to the largest change
_NARROWEST = 1e-3  # of the least change: the range that stands for no change at all
_UNCHANGED_START = 20.0  # times any other range's. Where the data cannot tell a small change from none, it stays none
_T_AXIS = np.sinh(np.linspace(-12, 0, 600))  # a table of the t law's tail, since `stdtr` takes a microsecond a value
_MEAN_DISTANCE = 0.8  # errors, of a half-normal law: how far inside a wide range a change at its edge truly lies
_DRAWN_FROM = 1024  # quantiles of the small changes; drawing one is then a look-up


@dataclass(frozen=True)
class SmallChanges:
    quantiles: np.ndarray  # evenly spaced, of the log2 changes
    own: np.ndarray  # [tested column, object]: what each row of the data really changes by, small or large

    @classmethod
    def of(cls, view: Prepared) -> Self:
        least = view.design.least_change
        change, error = view.shared(moderated_changes, view.shared(noise_prior))
        known = np.isfinite(change) & ~view.shared(changes).unmeasured
        every, errors, own = change[known], error[known], np.zeros(known.shape)
        # Even steps through the sorted changes: a random choice would move the fit, and the list, with the seed.
        picks = np.lexsort((errors, every))[evenly(len(every), _MOST_CHANGES)]
        change, error = every[picks], errors[picks]
        if not len(change):
            return cls(np.zeros(_DRAWN_FROM, np.float32), np.zeros((view.design.tested.shape[1], view.size)))

        small = np.r_[_NARROWEST, np.arange(1, _SMALL_RANGES) / _SMALL_RANGES] * least
        side = np.r_[small, np.geomspace(least, 2 * max(np.abs(change).max(), least), _LARGE_RANGES + 1)]
        edges = np.r_[-side[::-1], side]
        start = np.ones(len(edges) - 1)
        start[len(side) - 1] = _UNCHANGED_START
        weights = mixture_weights(_densities(change, error, typical_df(view), edges), np.ones(len(change)), start)

        # One imagined row at no change keeps the law defined where every row changes by much.
        weights[len(side) - 1] += 1 / len(change)
        inner = np.r_[0, np.cumsum(weights[_LARGE_RANGES:-_LARGE_RANGES])]
        shares = (np.arange(_DRAWN_FROM) + 0.5) / _DRAWN_FROM
        quantiles = np.interp(shares, inner / inner[-1], edges[_LARGE_RANGES:-_LARGE_RANGES])
        own[known] = _real_parts(every, errors, typical_df(view), edges, weights)
        return cls(quantiles.astype(np.float32), view.design.effects(own).astype(np.float32))

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        return self.quantiles[rng.integers(_DRAWN_FROM, size=shape, dtype=np.uint16)]


def _real_parts(change: np.ndarray, error: np.ndarray, df: float, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each change less its noise, which is taken as large as the mixture expects: an unchanged row keeps all of it."""
    chances, half = _densities(change, error, df, edges) * weights[:, None], np.diff(edges)[:, None] / 2
    inset = np.minimum(half, _MEAN_DISTANCE * error)
    likely = np.clip(change, edges[:-1, None] + inset, edges[1:, None] - inset)
    squares = (change - likely) ** 2 + np.minimum(half**2 / 3, error**2)
    noise = np.sqrt((chances * squares).sum(0) / chances.sum(0))
    return np.asarray(np.sign(change) * np.maximum(np.abs(change) - noise, 0))


def _densities(change: np.ndarray, error: np.ndarray, df: float, edges: np.ndarray) -> np.ndarray:
    """`[range, row]`: the density of the measured change when the true one is spread evenly over the range."""
    t = (edges[:, None] - change) / error
    # The nearer tail keeps its digits where the law's own values would round to one.
    tail = np.exp(np.interp(-np.abs(t), _T_AXIS, np.log(np.maximum(stdtr(df, _T_AXIS), 1e-300))))
    same_side = t[:-1] * t[1:] > 0
    mass = np.where(same_side, np.abs(np.diff(tail, axis=0)), 1 - tail[:-1] - tail[1:])
    return np.maximum(mass, 1e-300) / np.diff(edges)[:, None]
