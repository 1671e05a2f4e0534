"""Why values are missing, and what a gap therefore says of the value.

A run misses a value with the chance `stray` + (1 − `stray`) Φ((limit − level) / `width`): now and then at any level,
and mostly below a limit of its own. Where gaps strike at random the limits lie below the data, and a gap says little.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, ndtr

from rulemine.compiled import kernel

_SPREAD = 1.5  # log2. What is known of a level before its gaps are seen: most real changes are within twice this
# log2. A level below the limit may lie far lower, but hardly higher, and only that bears on whether the row changed.
_LEVEL_ERROR = 0.3
_PATCHY = 0.1  # the variance added to a value for each gap beside it: what is barely detected is poorly measured
_OFF = 0.1  # the odds, before its gaps are seen, that a row is truly absent from a condition
_STEADY = 2.0  # measurements that the runs' share of strays counts as, beside a row's own: rows differ widely in it
_CERTAIN = 1e30  # odds, which hundreds of gaps would otherwise overflow
_BINS = 64  # of levels, each narrower than a limit is sharp
# Before the gaps are counted, a limit is taken to lie near the lowest values, within so many log2 of them, and the
# runs' limits within so many of each other. This decides only where there are few gaps.
_LOWEST, _LIMIT_DOUBT, _RUN_DOUBT = 0.01, 2.0, 0.5
_LEAST_STRAY = 1e-4  # no instrument is free of slips
_WIDTHS = (0.2, 5.0)  # log2: from the noise of a good run, to a limit that is none
_FAR = -25.0  # standard scores, beyond which the normal tail underflows


class Gaps(NamedTuple):
    """Of the `rows` that have both values and gaps. The other arrays are `[sample, row]`."""

    rows: np.ndarray
    values: np.ndarray  # with the likely level in each gap
    variance: np.ndarray  # what that adds to the noise of a measurement
    alone: np.ndarray  # whether no sample of its cell has a value


@dataclass(frozen=True, eq=False)
class Detection:
    limits: np.ndarray  # [sample]: the level at which half of the values are missed
    width: float
    stray: float
    noise: dict[str, np.ndarray]  # the rows' prior, by which a gap is weighed against a measurement

    @classmethod
    def of(cls, values: np.ndarray, cells: np.ndarray, noise: dict[str, np.ndarray]) -> Self:
        """Fit the chance of a gap in `values[sample, object]` to the level of the sample's replicates."""
        from scipy.optimize import minimize

        levels, seen, missed = _tallies(values, cells)
        lowest = float(np.nanquantile(values, _LOWEST))

        def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
            limits, log_width, stray = guess[2:], guess[0], expit(guess[1])
            z = (limits[:, None] - levels) / np.exp(log_width)
            found = np.maximum((1 - stray) * ndtr(-z), 1e-300)
            apart, off = (limits - limits.mean()) / _RUN_DOUBT, (limits.mean() - lowest) / _LIMIT_DOUBT
            prior = (apart @ apart + off**2 + log_width**2) / 2
            by_chance = seen / found - missed / (1 - found)
            by_z = by_chance * (1 - stray) * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
            by_limits = by_z.sum(1) / np.exp(log_width) + apart / _RUN_DOUBT + off / _LIMIT_DOUBT / len(limits)
            slopes = np.r_[log_width - (by_z * z).sum(), stray * (by_chance * found).sum(), by_limits]
            return prior - (seen * np.log(found) + missed * np.log1p(-found)).sum(), slopes

        bounds = [tuple(np.log(_WIDTHS)), (np.log(_LEAST_STRAY), 5.0), *[(None, None)] * len(values)]
        start = np.r_[0, -3, np.full(len(values), lowest)]
        best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[2:], float(np.exp(best[0])), float(expit(best[1])), noise)

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, limits=self.limits[samples])

    def gaps(self, values: np.ndarray, cells: np.ndarray) -> Gaps:
        """What the gaps of each cell, which is a condition, a dose or a time, say of its level."""
        missing = np.isnan(values)
        rows = np.flatnonzero(missing.any(0) & ~missing.all(0))
        return Gaps(rows, *_likely_levels(values.take(rows, axis=1), cells, self.limits, self.width, self.stray))


def _tallies(values: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Levels, and `[sample, level]`: a sample's values, and its gaps, where its replicates lie at that level."""
    if np.median(np.bincount(cells)[cells]) < 2:  # as under a slope, where the whole row has to serve
        cells = np.zeros_like(cells)
    present, known = np.isfinite(values), np.nan_to_num(values).astype(float)
    levels = np.linspace(np.nanquantile(values, 0.001), np.nanquantile(values, 0.999), _BINS)
    seen, missed = np.zeros((2, len(values), _BINS))
    for cell in np.unique(cells):
        counts, sums = present[cells == cell].sum(0), known[cells == cell].sum(0)
        for sample in np.flatnonzero(cells == cell):
            others = counts - present[sample]
            rows = others > 0
            bins = np.digitize((sums - known[sample])[rows] / others[rows], (levels[1:] + levels[:-1]) / 2)
            seen[sample] = np.bincount(bins[present[sample, rows]], minlength=_BINS)
            missed[sample] = np.bincount(bins[~present[sample, rows]], minlength=_BINS)
    return levels, seen, missed


@kernel
def _likely_levels(
    values: np.ndarray, cells: np.ndarray, limits: np.ndarray, width: float, stray: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A cell's level starts at its measured mean, or else at the row's lowest, and each gap pulls it below a limit.

    That is weighed against the gaps arising without any fall. A cell's gaps share the result, so they count once.
    """
    count = cells.max() + 1
    filled, variance, alone = values.copy(), np.zeros(values.shape), np.zeros(values.shape, np.bool_)
    for i in range(values.shape[1]):
        start, seen = _cell_means(values[:, i], cells, count)
        gaps = np.flatnonzero(np.isnan(values[:, i]))
        # A row that is missed where its replicates lie far above the limit is apt to be missed anywhere.
        strays, trials = _STEADY * stray, _STEADY + seen.sum()
        for s in gaps:
            if seen[cells[s]]:
                unexpected = _normal((start[cells[s]] - limits[s]) / width)
                strays, trials = strays + unexpected, trials + 1
        own = max(strays / trials, stray)
        mean, doubt, odds, missed = start.copy(), np.full(count, _SPREAD**2), np.ones(count), np.zeros(count)
        for s in gaps:
            c = cells[s]
            mean[c], doubt[c], explained = _below(mean[c], doubt[c], limits[s], width)
            odds[c] *= explained / own if seen[c] else 1 / (own + (1 - own) * _normal((limits[s] - start[c]) / width))
            odds[c] = min(odds[c], _CERTAIN)
            missed[c] += 1
        for s in gaps:
            c = cells[s]
            low, fall = odds[c] / (odds[c] + (1 if seen[c] else 1 / _OFF)), start[c] - mean[c]
            filled[s, i], alone[s, i] = start[c] - low * fall, not seen[c]
            variance[s, i] = missed[c] * (low * _LEVEL_ERROR**2 + (1 - low) * (_SPREAD**2 + low * fall**2))
        for s in np.flatnonzero(~np.isnan(values[:, i])):
            variance[s, i] = _PATCHY * missed[cells[s]] / seen[cells[s]]
    return filled, variance, alone


@kernel
def _cell_means(values: np.ndarray, cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean, or the lowest one if it has no value; and its number of values."""
    means, seen, lowest = np.zeros(count), np.zeros(count), np.inf
    for s in range(len(values)):
        if not np.isnan(values[s]):
            seen[cells[s]] += 1
            means[cells[s]] += values[s]
    for c in range(count):
        if seen[c]:
            means[c] /= seen[c]
            lowest = min(lowest, means[c])
    for c in range(count):
        means[c] = means[c] if seen[c] else lowest
    return means, seen


@kernel
def _normal(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


@kernel
def _below(mean: float, variance: float, limit: float, width: float) -> tuple[float, float, float]:
    """The mean and variance of a normal level, given that a run missed it; and the chance of that."""
    spread = math.sqrt(variance + width**2)
    z = (limit - mean) / spread
    chance = _normal(z)
    hazard = math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) / chance if z > _FAR else -z - 1 / z
    step = variance / spread
    return mean - step * hazard, variance - step**2 * hazard * (hazard + z), chance
