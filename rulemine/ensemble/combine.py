"""The combined ranking: a weighted mean of the selected scorers' ranks, each on the scale of a normal quantile."""

import numpy as np
from scipy.special import ndtri

from rulemine.agreement.levels import RUNGS


def combine(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One score per object. Ties share a rank, and a missing score ranks below all others."""
    total = np.zeros(scores.shape[1])
    for row, weight in zip(scores, weights, strict=True):
        _, inverse, counts = np.unique(np.nan_to_num(row, nan=-np.inf), return_inverse=True, return_counts=True)
        total += weight * _quantiles(counts)[inverse]
    return total


def level_values(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`[scorer, level]`: what each level adds to the combined score, so that null samples can be ranked alike."""
    values = [w * _quantiles(np.bincount(row, minlength=RUNGS)) for row, w in zip(levels, weights, strict=True)]
    return np.array(values, np.float32)


def combine_levels(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.asarray(sum(value.take(row) for value, row in zip(values, levels, strict=False)))


def _quantiles(counts: np.ndarray) -> np.ndarray:
    """The normal quantile of the middle rank of each group of tied objects, lowest group first."""
    return ndtri((np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1))
