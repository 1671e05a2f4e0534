"""Statistics within groups of rows. A group is a code from 0 up, and every result has one entry for each row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_DAYS_APART = 2**24  # more than any two dates are, so that a window never reaches into the next group


def codes(*keys: np.ndarray) -> np.ndarray:
    """One code for each combination of the keys' values."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        part, distinct = pd.factorize(key, use_na_sentinel=False)
        combined = pd.factorize(combined * len(distinct) + part)[0]
    return combined


def joined(size: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The groups that arise when each of `one` is put with its `other`."""
    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def total(group: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """The sum of the values in each row's group; without values, its number of rows."""
    return np.bincount(group, values)[group]


def firsts(group: np.ndarray) -> np.ndarray:
    """Which rows are the first of their group."""
    return ~pd.Series(group).duplicated().to_numpy()


def places(group: np.ndarray) -> np.ndarray:
    """How many rows of its group come before each row."""
    return pd.Series(group).groupby(group).cumcount().to_numpy()


def median(group: np.ndarray, values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The median of the `counted` values in each row's group; NaN where it has none."""
    return pd.Series(values[counted]).groupby(group[counted]).median().reindex(group).to_numpy()


def quantile(group: np.ndarray, values: np.ndarray, counted: np.ndarray, share: float) -> np.ndarray:
    """As `median`. Between two values it is the lower, so that short of 1 the largest has no say."""
    by_group = pd.Series(values[counted]).groupby(group[counted]).quantile(share, interpolation="lower")
    return by_group.reindex(group).to_numpy()


def neighbours(group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row before and the row after each row in its group, or -1."""
    order = np.argsort(group, kind="stable")
    joined = group[order[1:]] == group[order[:-1]]
    earlier, later = order[:-1][joined], order[1:][joined]
    before, after = np.full(len(group), -1), np.full(len(group), -1)
    before[later], after[earlier] = earlier, later
    return before, after


@dataclass(frozen=True)
class Windows:
    """For each row, the rows of its group that are at most some days away, itself included."""

    order: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    @classmethod
    def of(cls, group: np.ndarray, day: np.ndarray, reach: int) -> Self:
        key = group * _DAYS_APART + day.astype(np.int64)
        order = np.argsort(key, kind="stable")
        ordered = key[order]
        start, stop = np.empty_like(order), np.empty_like(order)
        start[order] = np.searchsorted(ordered, ordered - reach)
        stop[order] = np.searchsorted(ordered, ordered + reach, "right")
        return cls(order, start, stop)

    @property
    def size(self) -> np.ndarray:
        return self.stop - self.start

    def total(self, values: np.ndarray) -> np.ndarray:
        running = np.r_[0, np.cumsum(values[self.order])]
        return running[self.stop] - running[self.start]
