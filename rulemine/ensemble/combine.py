"""The combined ranking: a weighted mean of the selected scorers' ranks, each on the scale of a normal quantile."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import ndtri

from rulemine.ensemble.levels import RUNGS


def combine(scores: np.ndarray, weights: np.ndarray, handicap: float | None = None) -> np.ndarray:
    """One score per object. Ties share a rank, and a missing score ranks below all others.

    With a `handicap` the last scorer is a complement; see `Selection`.
    """
    return _blend(map(normal_scores, scores), weights, handicap)


def level_values(levels: np.ndarray) -> np.ndarray:
    """`[scorer, level]`: each level's normal quantile on the data, so that null samples can be ranked alike."""
    return np.array([_quantiles(np.bincount(row, minlength=RUNGS)) for row in levels], np.float32)


def combine_levels(levels: np.ndarray, values: np.ndarray, weights: np.ndarray, handicap: float | None) -> np.ndarray:
    return _blend((value.take(row) for value, row in zip(values, levels, strict=False)), weights, handicap)


def _blend(rows: Iterable[np.ndarray], weights: np.ndarray, handicap: float | None) -> np.ndarray:
    total: Any = 0
    for row, weight in zip(rows, weights.tolist(), strict=True):
        total += weight * row
    return total if handicap is None else np.maximum(total, row - handicap)


def normal_scores(row: np.ndarray) -> np.ndarray:
    """The normal quantile of each score's rank."""
    _, inverse, counts = np.unique(np.nan_to_num(row, nan=-np.inf), return_inverse=True, return_counts=True)
    return _quantiles(counts)[inverse]


def _quantiles(counts: np.ndarray) -> np.ndarray:
    """The normal quantile of the middle rank of each group of tied objects, lowest group first."""
    return ndtri((np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1))
