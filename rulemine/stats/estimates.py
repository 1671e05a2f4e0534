"""Estimates with their intervals."""

from dataclasses import dataclass

import numpy as np

Z_90 = 1.645  # standard errors on each side of a 90% interval
_NULL_DOUBT = 0.35  # the relative error of a count of chance objects that comes from the null itself


@dataclass(frozen=True)
class Interval:
    """An estimate with its 90% interval."""

    estimate: float
    low: float
    high: float


def false_objects(size: int, chance: np.ndarray, charge: float) -> Interval:
    """How many of a rule's objects are false, from its count on each null sample and the charge for the search."""
    mean = float(chance.mean())
    variance = max(float(chance.var()), mean) + (_NULL_DOUBT * mean) ** 2
    # On the root scale a count is nearly normal, and its interval is rightly longer above than below.
    root = np.sqrt(mean + 3 / 8)
    error = Z_90 * max(np.sqrt(variance) / (2 * root), 0.5)
    low, high = max(root - error, 0) ** 2 - 3 / 8, (root + error) ** 2 - 3 / 8 + charge
    return Interval(min(mean + charge, size), float(np.clip(np.floor(low), 0, size)), float(min(high, size)))
