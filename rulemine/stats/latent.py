"""The correlations of the normal variables behind ranked columns, exact for ties and for few levels.

Ties weaken the correlation of normal scores. By Mehler's formula that correlation is a power series in the latent
one, with the scores' Hermite coefficients, and the series is inverted for every pair at once.
"""

import numpy as np
from scipy.special import ndtri

_TERMS = 24
_MOST_STEPS = 200  # of one column; with more, ties are spread so thinly that merging neighbours changes nothing


def normal_scores(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each value's standardised latent mean (0 for a gap), and the latent thresholds and jumps between values."""
    known = np.isfinite(values)
    _, inverse, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(counts) > _MOST_STEPS:
        latent = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
        inverse = np.unique(np.rint(latent * _MOST_STEPS / 8), return_inverse=True)[1][inverse]
        counts = np.bincount(inverse)
    scores = np.zeros(len(values))
    if len(counts) < 2:
        return scores, np.empty(0), np.empty(0)
    shares = counts / counts.sum()
    thresholds = ndtri(np.cumsum(shares)[:-1])
    means = -np.diff(np.r_[0, _density(thresholds), 0]) / shares
    means /= np.sqrt(shares @ means**2)
    scores[known] = means[inverse]
    return scores, thresholds, np.diff(means)


def latent_correlation(variables: np.ndarray) -> np.ndarray:
    """From `variables[variable, row]` with NaN gaps. The result need not be positive definite."""
    scores, thresholds, jumps = zip(*map(normal_scores, variables), strict=True)
    z, known = np.array(scores), np.isfinite(variables).astype(float)
    pairs, sums, squares = np.maximum(known @ known.T, 1), z @ known.T, z**2 @ known.T
    spread = np.sqrt(np.maximum(squares - sums**2 / pairs, 1e-9))
    products = z @ z.T - sums * sums.T / pairs
    # Half a row of continuity correction: two rare values that never meet do not prove a correlation of -1.
    step = np.array([jump.max(initial=0) for jump in jumps])
    observed = np.sign(products) * np.maximum(np.abs(products) - np.outer(step, step) / 2, 0) / (spread * spread.T)
    coefficients = np.array([_hermite(*parts) for parts in zip(thresholds, jumps, strict=True)]).T
    low, high = -np.ones(observed.shape), np.ones(observed.shape)
    for _ in range(16):
        middle, implied = (low + high) / 2, np.zeros(observed.shape)
        for row in coefficients[::-1]:
            implied = (implied + np.outer(row, row)) * middle
        low, high = np.where(implied < observed, middle, low), np.where(implied < observed, high, middle)
    correlation = np.where(observed == 0, 0, (low + high) / 2)
    np.fill_diagonal(correlation, 1)
    return correlation


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def _hermite(thresholds: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    """A step function's coefficients on the orthonormal Hermite polynomials of degree 1 and up."""
    coefficients, previous, current = [], np.zeros(len(jumps)), _density(thresholds)
    for degree in range(1, _TERMS + 1):
        coefficients.append(jumps @ current / np.sqrt(degree))
        previous, current = current, (thresholds * current - np.sqrt(degree - 1) * previous) / np.sqrt(degree)
    return np.array(coefficients)
