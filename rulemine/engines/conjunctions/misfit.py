"""Whether a table is lopsided in a way that its null samples are not.

A class that lies to one side in several columns leaves the ranks skewed, however the columns are scaled. This test
adds that up over all directions, so it sees in a few hundred rows what no single conjunction can show.
"""

import numpy as np
from scipy.special import ndtri

from rulemine.data.view import View

MOST_ROWS = 1000  # more would expose misfits too slight to matter
_MOST_AXES = 30
_RIDGE = 0.03


def misfit(view: View, samples: list[View]) -> float:
    """The table's skewness as a standard score among the samples', all cut to one length."""
    rows = min(MOST_ROWS, view.size, *(sample.size for sample in samples))
    if rows < 3:
        return 0.0
    found, *by_chance = (np.log(skewness(table.thinned(rows).values) + 1e-9) for table in (view, *samples))
    return float((found - np.mean(by_chance)) / max(np.std(by_chance, ddof=1), 1e-3))


def skewness(values: np.ndarray) -> float:
    """Mardia's multivariate skewness of the normal scores of `values[column, row]`, on their leading axes."""
    scores = np.array([_normal_ranks(column) for column in values])
    _, spread, axes = np.linalg.svd(scores, full_matrices=False)
    count = min(_MOST_AXES, max(1, values.shape[1] // 5))
    variances = spread[:count] ** 2 / values.shape[1]
    points = axes[:count] * np.sqrt(variances / (variances + _RIDGE))[:, None]
    moments = np.array([(points * row) @ points.T for row in points])
    return float((moments**2).sum() / max((points**2).sum(), 1e-9) ** 3)


def _normal_ranks(column: np.ndarray) -> np.ndarray:
    known, scores = np.isfinite(column), np.zeros(len(column))
    _, inverse, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    if len(counts) > 1:
        ranked = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())[inverse]
        scores[known] = ranked - ranked.mean()
    return scores
