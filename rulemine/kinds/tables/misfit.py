"""Whether a table differs from its null samples as a whole. Few real tables are a Gaussian copula."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, ndtri, stdtrit

from rulemine.data.view import View
from rulemine.rules.levels import reaching
from rulemine.stats.axes import principal_axes

SKEWNESS_ROWS = 1000  # more would expose misfits too slight to matter
SKEWNESS_SAMPLES = 30  # enough for a mean and a spread

_FEWEST_ROWS = 3  # that can be skewed
_MOST_MISFIT = 4.0  # standard deviations; with a spread from 30 samples, noise passes about once in 3,000 runs
_MOST_AXES = 30  # the number of third moments grows as the cube of this, and their noise with it
_ROWS_PER_AXIS = 5  # with fewer, the whitening fits the rows themselves
_RIDGE = 0.03  # keeps a direction with almost no variance, as between near-copies, from being magnified
_LEAST_SPREAD = 1e-3  # of the samples' log skewness, for tables so small that all their samples are alike
_TINY = 1e-9  # in place of the zero that constant columns give
_ODD_GROUPS = np.array([8, 16, 32])  # rows. A larger class shows in conjunctions, and smaller groups vary too much
_ODD_LEVEL = 5e-5  # of a normal law. Totals of extremes have a longer tail, so noise passes about once in 200 runs


def is_lopsided(view: View, samples: Sequence[View]) -> bool:
    """Whether the ranks are more skewed than the samples'. A class to one side of several columns makes them so."""
    rows = min(SKEWNESS_ROWS, view.size, *(sample.size for sample in samples))
    if rows < _FEWEST_ROWS:
        return False
    found = np.log(skewness(view.thinned(rows).values) + _TINY)
    by_chance = np.log([skewness(sample.thinned(rows).values) + _TINY for sample in samples])
    return bool(found - by_chance.mean() > _MOST_MISFIT * max(by_chance.std(ddof=1), _LEAST_SPREAD))


def has_odd_rows(levels: np.ndarray, samples: Sequence[np.ndarray]) -> bool:
    """Whether the oddest few rows are odder than those of the samples, all given as `levels[source, row]`.

    Such rows need not be odd in the same columns, as they must be for a conjunction.
    """
    rows = min(table.shape[1] for table in (levels, *samples))
    found, by_chance = _oddest(levels[:, :rows]), np.array([_oddest(sample[:, :rows]) for sample in samples])
    deviations = stdtrit(len(samples) - 1, 1 - _ODD_LEVEL) * np.sqrt(1 + 1 / len(samples))
    limit = np.maximum(by_chance.mean(axis=0) + deviations * by_chance.std(axis=0, ddof=1), by_chance.max(axis=0))
    return bool((found > limit).any())


def level_oddness(levels: np.ndarray) -> np.ndarray:
    """`[source, level]`: -log of a row's rank.

    Tied rows share the mean over their ranks, so that every table has the same oddness to hand out.
    """
    reached = reaching(levels)
    above = np.pad(reached[:, 1:], ((0, 0), (0, 1)))
    return (gammaln(above + 1) - gammaln(reached + 1)) / np.maximum(reached - above, 1)


def oddness(levels: np.ndarray, points: np.ndarray | None = None) -> np.ndarray:
    """For each row, the sum over the sources of `level_oddness`: this table's own, or another's `points`."""
    total = np.zeros(levels.shape[1])
    for own, source_levels in zip(level_oddness(levels) if points is None else points, levels, strict=True):
        total += own.take(source_levels)
    return total


def _oddest(levels: np.ndarray) -> np.ndarray:
    """The total oddness of each group of oddest rows."""
    totals = np.cumsum(np.sort(oddness(levels))[::-1])
    return totals[_ODD_GROUPS[len(totals) >= _ODD_GROUPS] - 1]


def skewness(values: np.ndarray) -> float:
    """Mardia's multivariate skewness of the normal scores of `values[column, row]`, on their leading axes."""
    rows = values.shape[1]
    scores = np.array([_normal_ranks(column) for column in values])
    variances, axes = principal_axes(scores.T, _MOST_AXES)
    count = min(_MOST_AXES, max(1, rows // _ROWS_PER_AXIS))
    points = axes[:, :count].T @ scores / np.sqrt(rows * (variances[:count, None] + _RIDGE))
    moments = np.array([(points * row) @ points.T for row in points])
    return float((moments**2).sum() / max((points**2).sum(), _TINY) ** 3)


def _normal_ranks(column: np.ndarray) -> np.ndarray:
    known, scores = np.isfinite(column), np.zeros(len(column))
    _, inverse, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    if len(counts) > 1:
        ranked = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())[inverse]
        scores[known] = ranked - ranked.mean()
    return scores
