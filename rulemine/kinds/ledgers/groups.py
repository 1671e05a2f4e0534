"""Statistics within groups of rows. A group is a code from 0 up, and every result has one entry for each row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def codes(*keys: np.ndarray) -> np.ndarray:
    """One code for each combination of the keys' values, in the order in which they first occur."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        # Hashing is slow on a long ledger, so keys that are codes already are combined as they are.
        part = key - key.min(initial=0) if key.dtype.kind == "i" else pd.factorize(key, use_na_sentinel=False)[0]
        combined = combined * (part.max(initial=0) + 1) + part
        if combined.max(initial=0) > len(combined):
            order = _in_order(combined)
            combined[order] = np.cumsum(np.diff(combined[order], prepend=-1) > 0)
    first = _first_rows(combined)
    return (np.cumsum(first == np.arange(len(first))) - 1)[first]


def joined(size: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The groups that arise when each of `one` is put with its `other`."""
    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def total(group: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """The sum of the values in each row's group; without values, its number of rows."""
    return np.bincount(group, values)[group]


def firsts(group: np.ndarray) -> np.ndarray:
    """Which rows are the first of their group."""
    return _first_rows(group) == np.arange(len(group))


def _first_rows(group: np.ndarray) -> np.ndarray:
    first = np.full(group.max(initial=0) + 2, len(group))  # the last is for a gap, which is -1
    np.minimum.at(first, group, np.arange(len(group)))
    return first[group]


def places(group: np.ndarray) -> np.ndarray:
    """How many rows of its group come before each row."""
    return pd.Series(group).groupby(group).cumcount().to_numpy()


def median(group: np.ndarray, values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The median of the `counted` values in each row's group; NaN where it has none."""
    return _for_each_row(pd.Series(values[counted]).groupby(group[counted]).median(), group)


def quantile(group: np.ndarray, values: np.ndarray, counted: np.ndarray, share: float) -> np.ndarray:
    """As `median`. Between two values it is the lower, so that short of 1 the largest has no say."""
    by_group = pd.Series(values[counted]).groupby(group[counted]).quantile(share, interpolation="lower")
    return _for_each_row(by_group, group)


def _for_each_row(by_group: pd.Series, group: np.ndarray) -> np.ndarray:
    return by_group.reindex(range(group.max(initial=0) + 1)).to_numpy()[group]


def _in_order(key: np.ndarray) -> np.ndarray:
    """A stable argsort of whole numbers from 0 up. Sorting them with their rows packed in is several times quicker."""
    if (int(key.max(initial=0)) + 1) * len(key) > np.iinfo(np.int64).max:
        return np.argsort(key, kind="stable")
    return np.sort(key * len(key) + np.arange(len(key))) % max(len(key), 1)


def neighbours(group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row before and the row after each row in its group, or -1."""
    order = _in_order(group)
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
        day = day.astype(np.int64) - int(day.min(initial=0))
        key = group * (day.max(initial=0) + reach + 1) + day  # so that no window reaches into the next group
        order = _in_order(key)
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
