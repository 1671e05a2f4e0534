"""One effect for each object from the studies' own, by a random-effects model."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

Z_95 = float(ndtri(0.975))  # the studies' intervals and ours are 95% ones


class Pooled(NamedTuple):
    """Arrays over the objects, named as in ranking.csv."""

    effect: np.ndarray
    effect_low: np.ndarray
    effect_high: np.ndarray
    i_squared: np.ndarray  # the share of the effects' variation that their errors do not explain


@np.errstate(divide="ignore", invalid="ignore")
def pool(effects: np.ndarray, errors: np.ndarray) -> Pooled:
    """DerSimonian and Laird, "Meta-analysis in clinical trials". One study alone gives its own effect, and no I².

    Args:
        effects: Shape (studies, objects), with NaN for a gap.
        errors: Their standard errors.

    >>> [float(own[0].round(2)) for own in pool(np.array([[1.0], [3.0]]), np.array([[0.5], [0.5]]))]
    [2.0, 0.04, 3.96, 0.88]
    """
    known = ~np.isnan(effects + errors)
    effects, variances = np.where(known, effects, 0), np.where(known, errors**2, np.inf)
    weights, freedom = 1 / variances, known.sum(0) - 1
    total = weights.sum(0)
    cochran = (weights * (effects - (weights * effects).sum(0) / total) ** 2).sum(0)
    excess = np.where(freedom > 0, np.maximum(cochran - freedom, 0), 0)
    between = np.where(excess > 0, excess / (total - (weights**2).sum(0) / total), 0)
    weights = 1 / (variances + between)
    mean, reach = (weights * effects).sum(0) / weights.sum(0), Z_95 / np.sqrt(weights.sum(0))
    return Pooled(mean, mean - reach, mean + reach, np.where(freedom > 0, excess / np.maximum(cochran, 1), np.nan))


def without_copies(effects: np.ndarray, together: np.ndarray) -> np.ndarray:
    """Of each group of copies only the first with an effect keeps it: the same samples twice would narrow an interval.

    Args:
        effects: Shape (studies, objects).
        together: Shape (studies, studies): whether two are copies.
    """
    return np.where(np.tril(together, -1) @ ~np.isnan(effects), np.nan, effects)
