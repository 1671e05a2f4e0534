"""The normal variables behind ranked columns: their correlations, exact for ties and few levels, and how to draw them.

Ties weaken the correlation of normal scores. By Mehler's formula that correlation is a power series in the latent
one, with the scores' Hermite coefficients, and the series is inverted for every pair at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from rulemine.stats.axes import principal_axes, remaining_variance

_TERMS = 24  # of the series; at a correlation of 0.8 the last one is under 1% of the first
_HALVINGS = 16  # of the range of a correlation, which leaves 0.00003
_MOST_STEPS = 200  # of one column; with more, ties are spread so thinly that merging neighbours changes nothing
_LATENT_RANGE = 8  # standard deviations, over which those steps are spread
_ORDER_ROUNDS = 3  # each column's order depends on the others', and has settled by then
_TINY = 1e-6  # in place of a variance of zero or below, which estimates from pairs can give


@dataclass(frozen=True, eq=False)
class Mixing:
    """Standard normal variables, as a sum of common factors and a part of their own."""

    common: np.ndarray  # [variable, factor]
    own: np.ndarray | None = None  # [variable]

    @classmethod
    def independent(cls, variables: int) -> Self:
        return cls(np.empty((variables, 0)), np.ones(variables))

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        variables, factors = self.common.shape
        latent = self.common @ rng.standard_normal((factors, size))
        if self.own is not None:
            latent += self.own[:, None] * rng.standard_normal((variables, size))
        return latent


class NormalScores(NamedTuple):
    scores: np.ndarray  # each value's standardised latent mean, and 0 for a gap
    thresholds: np.ndarray  # the latent values at which the column goes from one value to the next
    jumps: np.ndarray  # of the score, at each threshold


def normal_scores(values: np.ndarray) -> NormalScores:
    known = np.isfinite(values)
    _, inverse, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(counts) > _MOST_STEPS:
        latent = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
        _, merged = np.unique(np.rint(latent * _MOST_STEPS / _LATENT_RANGE), return_inverse=True)
        inverse = merged[inverse]
        counts = np.bincount(inverse)
    scores = np.zeros(len(values))
    if len(counts) < 2:
        return NormalScores(scores, np.empty(0), np.empty(0))
    shares = counts / counts.sum()
    thresholds = ndtri(np.cumsum(shares)[:-1])
    means = -np.diff(_density(thresholds), prepend=0, append=0) / shares
    means /= np.sqrt(shares @ means**2)
    scores[known] = means[inverse]
    return NormalScores(scores, thresholds, np.diff(means))


def mixing_with(correlation: np.ndarray) -> Mixing:
    """Keeps the correlation of every pair of variables."""
    spectrum, axes = np.linalg.eigh(correlation)
    root = axes * np.sqrt(np.maximum(spectrum, _TINY)) @ axes.T  # the symmetric root does not depend on axes' signs
    return Mixing(root / np.linalg.norm(root, axis=1)[:, None])


def factor_mixing(variables: np.ndarray) -> Mixing:
    """Keeps only the leading factors, at a cost that is linear in the variables.

    A factor counts if its variance is beyond what independent variables give (Marchenko and Pastur). Ties are allowed
    for by the first term of the series.
    """
    columns = [normal_scores(variable) for variable in variables]
    points = np.array([column.scores for column in columns]).T
    variances, axes = principal_axes(points)
    noise = remaining_variance(points, variances)
    real = variances > noise * (1 + np.sqrt(len(variables) / len(points))) ** 2
    axes = axes * np.sign(axes.sum(axis=0))
    weakening = np.array([column.jumps @ _density(column.thresholds) for column in columns])
    weakening *= np.isfinite(variables).mean(axis=1)
    common = axes[:, real] * np.sqrt(variances[real] - noise) / np.maximum(weakening, _TINY)[:, None]
    common /= np.maximum(np.linalg.norm(common, axis=1), 1)[:, None]
    return Mixing(common, np.sqrt(np.maximum(1 - (common**2).sum(axis=1), 0)))


def latent_correlation(variables: np.ndarray) -> np.ndarray:
    """From `variables[variable, row]` with NaN gaps. The result need not be positive definite."""
    columns = [normal_scores(variable) for variable in variables]
    observed = _score_correlation(columns, np.isfinite(variables).astype(float))
    coefficients = np.array([_hermite(column) for column in columns]).T
    low, high = -np.ones(observed.shape), np.ones(observed.shape)
    for _ in range(_HALVINGS):
        middle, implied = (low + high) / 2, np.zeros(observed.shape)
        for row in coefficients[::-1]:
            implied = (implied + np.outer(row, row)) * middle
        low, high = np.where(implied < observed, middle, low), np.where(implied < observed, high, middle)
    correlation = np.where(observed == 0, 0, (low + high) / 2)
    np.fill_diagonal(correlation, 1)
    return correlation


def level_orders(variables: np.ndarray, levels: Mapping[int, int]) -> dict[int, np.ndarray]:
    """For unordered variables with so many `levels`, the order that relates each best to the other variables."""
    unordered = [i for i, count in levels.items() if count > 2]
    if not unordered:
        return {}
    scores, orders = np.array([normal_scores(variable).scores for variable in variables]), {}
    for _ in range(_ORDER_ROUNDS):
        for i in unordered:
            known = np.isfinite(variables[i])
            codes = variables[i, known].astype(int)
            root = np.sqrt(np.maximum(np.bincount(codes, minlength=levels[i]), 1))
            sums = np.array([np.bincount(codes, row[known], levels[i]) for row in scores])
            sums[i] = 0
            position = np.linalg.svd(sums / root, full_matrices=False).Vh[0] / root
            orders[i] = np.argsort(position * np.sign(position[np.abs(position).argmax()]), kind="stable")
            scores[i, known] = normal_scores(np.argsort(orders[i])[codes].astype(float)).scores
    return orders


def _score_correlation(columns: list[NormalScores], known: np.ndarray) -> np.ndarray:
    """Each pair's correlation, on the rows where both are known."""
    scores = np.array([column.scores for column in columns])
    pairs, sums, squares = np.maximum(known @ known.T, 1), scores @ known.T, scores**2 @ known.T
    spread = np.sqrt(np.maximum(squares - sums**2 / pairs, _TINY))
    products = scores @ scores.T - sums * sums.T / pairs
    # Half a row of continuity correction: two rare values that never meet do not prove a correlation of -1.
    step = np.array([column.jumps.max(initial=0) for column in columns])
    return np.sign(products) * np.maximum(np.abs(products) - np.outer(step, step) / 2, 0) / (spread * spread.T)


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def _hermite(column: NormalScores) -> np.ndarray:
    """A step function's coefficients on the orthonormal Hermite polynomials of degree 1 and up."""
    coefficients, previous, current = [], np.zeros(len(column.jumps)), _density(column.thresholds)
    for degree in range(1, _TERMS + 1):
        coefficients.append(column.jumps @ current / np.sqrt(degree))
        previous, current = current, (column.thresholds * current - np.sqrt(degree - 1) * previous) / np.sqrt(degree)
    return np.array(coefficients)
