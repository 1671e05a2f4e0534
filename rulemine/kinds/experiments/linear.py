"""Least squares of every row on one design.

Blocks are never columns of the model: their means are subtracted from the values and from the other columns, which
gives the same fit at a cost that does not grow with their number. The sums avoid BLAS, whose matrix
product may round a row differently according to the rows around it.
"""

from dataclasses import dataclass

import numpy as np

from rulemine.compiled import kernel
from rulemine.kinds.experiments.design import Design

_NEGLIGIBLE = 1e-9  # a sum of squares of columns whose range is one; below it, a column repeats the ones before


@dataclass(frozen=True)
class LeastSquares:
    """Arrays are `[column, object]`, `[comparison, object]`, `[sample, object]` or `[object]`."""

    effects: np.ndarray  # of the tested columns; zero for one that repeats others
    change: np.ndarray  # in each comparison; NaN where a row's gaps leave it undetermined
    unit_variance: np.ndarray  # of `change`, per unit of noise
    between: np.ndarray  # the mean square that the tested columns explain
    residuals: np.ndarray
    squares: np.ndarray  # of the residuals
    df: np.ndarray


def least_squares(values: np.ndarray, design: Design, weights: np.ndarray | None = None) -> LeastSquares:
    """Fit `values[sample, object]`, which has NaN for a gap. `weights` has the same shape, and is positive."""
    return _fitted(values, design.with_fewest_columns(), weights)[0]


def covariate_slopes(values: np.ndarray, design: Design) -> np.ndarray:
    """`[covariate, object]`; zero for a covariate that repeats others."""
    return _fitted(values, design, None)[1]


def _fitted(values: np.ndarray, design: Design, weights: np.ndarray | None) -> tuple[LeastSquares, np.ndarray]:
    columns, first_tested = np.hstack([design.covariates, design.tested]), design.covariates.shape[1]
    centred, contrasts = design.within_blocks(columns), np.ascontiguousarray(design.contrasts)
    solver = np.ascontiguousarray(np.linalg.pinv(centred, rcond=np.sqrt(_NEGLIGIBLE)))
    covariance = solver[first_tested:] @ solver[first_tested:].T
    coefficients, residuals, squares = _fit_complete(values, design.blocks, centred, solver)
    effects = coefficients[first_tested:]
    fit = LeastSquares(
        effects=effects,
        change=np.einsum("ca,ai->ci", contrasts, effects),
        unit_variance=np.repeat(np.diag(contrasts @ covariance @ contrasts.T)[:, None], values.shape[1], axis=1),
        between=np.einsum("ai,ab,bi->i", effects, np.linalg.pinv(covariance), effects) / max(len(effects), 1),
        residuals=residuals,
        squares=squares,
        df=np.full(values.shape[1], float(design.residual_df())),
    )
    # A gap has made its row's squares NaN. A subset of the samples can leave a change undetermined in every row.
    alone = np.isnan(squares) | (design.testable() < len(effects)) | (weights is not None)
    outputs = (coefficients, fit.change, fit.unit_variance, fit.between, residuals, squares, fit.df)
    model = (design.blocks, columns, contrasts)
    if alone.any():  # else its kernel is not even compiled
        _fit_each(values, np.empty((0, 0)) if weights is None else weights, model, np.flatnonzero(alone), outputs)
    return fit, coefficients[:first_tested]


def _fit_complete(
    values: np.ndarray, blocks: np.ndarray, centred: np.ndarray, solver: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Coefficients, residuals and their squares, for rows without gaps: they share one `solver[column, sample]`."""
    left = values.astype(float)
    coefficients = np.einsum("cs,si->ci", solver, left)
    for block in np.unique(blocks):
        own = np.flatnonzero(blocks == block)
        left[own] -= left[own].mean(0)
    left -= np.einsum("sc,ci->si", centred, coefficients)
    return coefficients, left.astype(np.float32), np.einsum("si,si->i", left, left)


@kernel
def _fit_each(
    values: np.ndarray,
    weights: np.ndarray,
    model: tuple[np.ndarray, ...],
    rows: np.ndarray,
    outputs: tuple[np.ndarray, ...],
) -> None:
    """Fit the given rows one by one, each on the samples that it has, and write over their outputs."""
    blocks, columns, contrasts = model
    coefficients, change, unit_variance, between, residuals, squares, df = outputs
    samples, width = columns.shape
    first_tested = width - contrasts.shape[1]
    table, weight = np.empty((samples, width + 1)), np.ones(samples)  # the columns, and last the row's values
    products, fitted = np.empty((width + 1, width + 1)), np.zeros(width, np.bool_)
    for i in rows:
        table[:, :width], table[:, width] = columns, values[:, i]
        if weights.size:
            weight[:] = weights[:, i]
        free = _centre_and_multiply(table, weight, blocks, products)
        explained = 0.0
        for column in range(width):
            fitted[column] = products[column, column] > _NEGLIGIBLE
            if fitted[column]:
                if column >= first_tested:
                    explained += products[column, width] ** 2 / products[column, column]
                _sweep(products, column)
        coefficients[:, i], residuals[:, i] = 0.0, table[:, width]
        for column in range(width):
            if fitted[column]:
                coefficients[column, i] = products[column, width]
                for s in range(samples):
                    residuals[s, i] -= table[s, column] * products[column, width]
        for c in range(len(contrasts)):
            change[c, i], unit_variance[c, i] = _contrast(contrasts[c], products, fitted)
        tested = fitted[first_tested:].sum()
        between[i] = explained / tested if tested else np.nan
        df[i] = free - fitted.sum()
        squares[i] = max(products[width, width], 0.0) if df[i] else 0.0


@kernel
def _contrast(contrast: np.ndarray, swept: np.ndarray, fitted: np.ndarray) -> tuple[float, float]:
    """A sum of the last columns' coefficients, and its variance per unit of noise; NaN if the fit leaves it open."""
    width = len(fitted)
    first, value, variance = width - len(contrast), 0.0, 0.0
    for other in range(width + 1):
        own, reached = contrast[other - first] if first <= other < width else 0.0, 0.0
        for column in range(first, width):
            reached += contrast[column - first] * swept[column, other] if fitted[column] else 0.0
        if other == width:
            value = reached
        elif fitted[other]:
            variance += own * reached
        elif (own - reached) ** 2 > _NEGLIGIBLE:  # a column that was left out is a sum of others, which share its part
            return np.nan, np.nan
    return value, variance


@kernel
def _centre_and_multiply(table: np.ndarray, weight: np.ndarray, blocks: np.ndarray, products: np.ndarray) -> int:
    """Centre the samples that have a value in their blocks, sum their cross products, and count their freedom."""
    samples, width = table.shape
    sums, sizes, present = np.zeros((blocks.max() + 1, width)), np.zeros(blocks.max() + 1), 0
    for s in range(samples):
        if not np.isnan(table[s, -1]):
            present += 1
            sizes[blocks[s]] += weight[s]
            for a in range(width):
                sums[blocks[s], a] += weight[s] * table[s, a]
    products[:] = 0.0
    for s in range(samples):
        if not np.isnan(table[s, -1]):
            for a in range(width):
                table[s, a] -= sums[blocks[s], a] / sizes[blocks[s]]
            for a in range(width):
                weighted = weight[s] * table[s, a]
                for b in range(width):
                    products[a, b] += weighted * table[s, b]
    return int(present - np.count_nonzero(sizes))


@kernel
def _sweep(products: np.ndarray, pivot: int) -> None:
    """Bring a column into the fit, as in Goodnight, "A tutorial on the SWEEP operator"."""
    size = products[pivot, pivot]
    for b in range(len(products)):
        products[pivot, b] /= size
    for a in range(len(products)):
        if a != pivot:
            factor = products[a, pivot]
            for b in range(len(products)):
                products[a, b] -= factor * products[pivot, b]
            products[a, pivot] = -factor / size
    products[pivot, pivot] = 1 / size
