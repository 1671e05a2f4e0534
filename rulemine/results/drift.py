"""Whether new rows differ clearly from the run's."""

from typing import Self

import numpy as np

from rulemine.data.view import TableView, evenly
from rulemine.errors import listing
from rulemine.io.stored import Stored

_ROWS = 20_000  # that a column's shape is taken from
_STEPS = 20
_CLEAR = 0.15  # of the rows lie elsewhere; in a normal column that is a shift of 0.4 standard deviations
_CHANCE = 1.95  # over the root of the rows: the distance that Kolmogorov and Smirnov's test passes once in 1,000


class Shape(Stored):
    """A column's shares of rows: up to each of some values, or in each of some categories; and then of gaps."""

    name: str
    nominal: bool
    marks: list[float]
    shares: list[float]

    @classmethod
    def all_of(cls, table: TableView) -> list[Self]:
        shapes = []
        for column, values in zip(table.columns, table.values[:, evenly(table.size, _ROWS)], strict=True):
            known = np.sort(values[np.isfinite(values)])
            marks = np.unique(known[evenly(len(known), _STEPS)])
            shares = _shares(values, marks, column.nominal)
            shapes.append(cls(name=column.name, nominal=column.nominal, marks=marks.tolist(), shares=shares.tolist()))
        return shapes

    def distance(self, values: np.ndarray) -> float:
        return float(np.abs(_shares(values, np.array(self.marks), self.nominal) - self.shares).max())


def drift_warnings(shapes: list[Shape], table: TableView) -> list[str]:
    bar = _CLEAR + _CHANCE / np.sqrt(max(table.size, 1))
    distances = {s.name: s.distance(table.values[table.names.index(s.name)]) for s in shapes if s.name in table.names}
    moved = sorted((name for name in distances if distances[name] > bar), key=lambda name: -distances[name])
    if not moved:
        return []
    return [
        f"The new rows differ clearly from the run's data in {listing(moved)}: in '{moved[0]}', at least "
        f"{np.floor(100 * distances[moved[0]]):.0f}% of them lie elsewhere. The run's precision may not hold for them."
    ]


def _shares(values: np.ndarray, marks: np.ndarray, nominal: bool) -> np.ndarray:
    ordered = np.sort(values[~np.isnan(values)])
    counts = np.searchsorted(ordered, marks, "right")
    if nominal:  # the last category is all the others
        counts = counts - np.searchsorted(ordered, marks)
        counts = np.r_[counts, len(ordered) - counts.sum()]
    return np.r_[counts, len(values) - len(ordered)] / max(len(values), 1)
