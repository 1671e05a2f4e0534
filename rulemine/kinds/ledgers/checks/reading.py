"""What a test says about each row, and the words that its sentences share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_LEAST_CHANCE = 1e-300  # a double can still take its logarithm


@dataclass(frozen=True)
class Reading:
    """A surprise is minus the log10 of a chance: 3 means one row in a thousand."""

    value: np.ndarray  # in the auditor's units, for the rule to test; NaN where there is nothing to count
    strength: np.ndarray  # a rough surprise, which orders the rows that fail the test; 0 for those that pass
    sentence: Callable[[int], str]  # the evidence against a row that fails
    surprise: np.ndarray | None = None  # a careful one, from a test that has a model of what chance gives
    stake: np.ndarray | None = None  # the money in question, where that is not the amount
    cites: Callable[[int], np.ndarray] | None = None  # the other rows that a row's sentence names


def surprise_of(chance: np.ndarray) -> np.ndarray:
    return -np.log10(np.clip(chance, _LEAST_CHANCE, 1))


def flag(failed: np.ndarray, sentence: Callable[[int], str]) -> Reading:
    """The reading of a test without degrees, whose worth is only in how few rows fail it."""
    return Reading(failed.astype(float), np.where(failed, np.inf, 0), sentence)


def money(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") if abs(amount) >= 0.1 else f"{amount:.2g}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def days(count: float) -> str:
    return "1 day" if count == 1 else f"{count:,.0f} days"


def date(day: float) -> str:
    return str(np.datetime64(int(day), "D"))
