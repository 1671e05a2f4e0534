"""Estimates with their intervals."""

from dataclasses import dataclass

Z_90 = 1.645  # standard errors on each side of a 90% interval


@dataclass(frozen=True)
class Interval:
    """An estimate with its 90% interval."""

    estimate: float
    low: float
    high: float
