"""Whether a table is lopsided in a way that its null samples are not.

A class that lies to one side in several columns leaves the ranks skewed, however the columns are scaled. This test
adds that up over all directions, so it sees in a few hundred rows what no single conjunction can show.
"""

import numpy as np
from scipy.special import ndtri

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.ensemble.levels import to_levels
from rulemine.pool.scorer import score_all
from rulemine.rules.evidence import Objects, Term
from rulemine.rules.finding import Problem
from rulemine.stats.axes import principal_axes

_MOST_ROWS = 1000  # more would expose misfits too slight to matter
_FEWEST_ROWS = 3  # that can be skewed
_SAMPLES = 30  # enough for a mean and a spread
_MOST_MISFIT = 4.0  # standard deviations; with a spread from 30 samples, noise passes about once in 3,000 runs
_MOST_AXES = 30  # the number of third moments grows as the cube of this, and their noise with it
_ROWS_PER_AXIS = 5  # with fewer, the whitening fits the rows themselves
_RIDGE = 0.03  # keeps a direction with almost no variance, as between near-copies, from being magnified
_LEAST_SPREAD = 1e-3  # of the samples' log skewness, for tables so small that all their samples are alike
_TINY = 1e-9  # in place of the zero that constant columns give
_CELL_BYTES = 32  # of a null sample that is held, as measured


def misfit_bytes(view: View) -> int:
    """The memory that `null_fits` takes."""
    return _CELL_BYTES * _SAMPLES * len(view.names) * min(view.size, 2 * _MOST_ROWS)


def null_fits(problem: Problem, null: Null, terms: list[Term]) -> bool:
    """Whether the rows outside the rule look like the null samples' rows outside it."""
    rows = min(problem.view.size, 2 * _MOST_ROWS)  # the rule holds half of them at most
    scorers = [source.scorer for source in problem.sources]

    def outside(view: View) -> View:
        if not terms:
            return view
        return view.take(~Objects.of(to_levels(score_all(scorers, view), problem.ladders)).mask(terms))

    samples = [outside(null.sample(index, rows)) for index in range(_SAMPLES)]
    return misfit(outside(problem.view.thinned(rows)), samples) <= _MOST_MISFIT


def misfit(view: View, samples: list[View]) -> float:
    """The table's skewness as a standard score among the samples', all cut to one length."""
    rows = min(_MOST_ROWS, view.size, *(sample.size for sample in samples))
    if rows < _FEWEST_ROWS:
        return 0.0
    found = np.log(skewness(view.thinned(rows).values) + _TINY)
    by_chance = np.log([skewness(sample.thinned(rows).values) + _TINY for sample in samples])
    return float((found - by_chance.mean()) / max(by_chance.std(ddof=1), _LEAST_SPREAD))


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
