"""Families that need no model: a column as it is, a statistic of the row, and noise."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rulemine.data.dataset import Column
from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError, listing, suggest
from rulemine.scorers.family import Family, Option, State

_MOST_CATEGORIES = 30  # of one column that get a scorer when none is named; the rest each hold under 4% of the rows
_TINY = 1e-30  # float32 ends eight powers of ten below this
_SQUEEZE = 50  # on a log scale, which fits the 294 further powers of float64 into those
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which spreads near inputs far apart
_HASHED_GAP = 0.125  # any fixed number will do; NaN has many bit patterns


class ColumnValue(Family):
    """One column: high (`up`), low (`down`), far from its median (`both`), or equal to a `category`.

    An option left empty stands for every value that the data and `suspect` allow.
    """

    name = "column"
    kinds = ("table", "scores")
    options: ClassVar[Mapping[str, Option]] = {
        "column": Option(""),
        "direction": Option("", choices=("", "up", "down", "both")),
        "category": Option(""),
    }
    checkable = True

    @property
    def part(self) -> str:
        return str(self.settings["column"])

    def for_data(self, view: TableView) -> list[dict[str, Any]]:
        name = self.settings["column"]
        if name and name not in view.names:
            raise RulemineError(f"The column '{name}' is not among those in use.{suggest(name, view.names)}")
        found = []
        for column, values in zip(view.columns, view.values, strict=True):
            if name and name != column.name:
                continue
            blank = {"column": column.name, "direction": "", "category": ""}
            if self.settings["category"] or column.nominal:
                found += [blank | {"category": category} for category in self._categories(column, values)]
            else:
                reading = self._reading(column)
                found += [blank | reading | {"direction": direction} for direction in self._directions(column)]
        return found

    def _reading(self, column: Column) -> dict[str, Any]:
        """What is known of a study. A direction that the block states overrules a sign."""
        signed = column.signed and not self.settings["direction"]
        known = {"signed": signed, "top_list": column.top_list, "copy_of": column.copy_of}
        return {key: value for key, value in known.items() if value}

    def _categories(self, column: Column, values: np.ndarray) -> list[str]:
        if category := self.settings["category"]:
            if self.settings["column"] and category not in column.levels:
                raise RulemineError(f"The column '{column.name}' has no '{category}'; it has {listing(column.levels)}.")
            return [category] if category in column.levels else []
        if isinstance(column.suspect, tuple):
            return list(column.suspect)
        counts = np.bincount(values[values >= 0].astype(int), minlength=len(column.levels))
        return [column.levels[code] for code in np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]

    def _directions(self, column: Column) -> list[str]:
        if self.settings["direction"]:
            return [self.settings["direction"]]
        return {"high": ["up"], "low": ["down"]}.get(str(column.suspect), ["up", "down"])

    def fit(self, view: TableView, seed: int) -> State:
        values = view.values[view.names.index(self.settings["column"])]
        return {"median": np.nanmedian(values)} if self.settings["direction"] == "both" else {}

    def score(self, view: TableView, state: State) -> np.ndarray:
        position = view.names.index(self.settings["column"])
        values, column = view.values[position], view.columns[position]
        if self.settings["category"]:
            return np.where(np.isnan(values), np.nan, values == column.levels.index(self.settings["category"]))
        if column.levels:
            values = np.where(values < 0, np.nan, values)
        if self.settings["direction"] == "both":
            return np.abs(values - state["median"])
        return values if self.settings["direction"] == "up" else -_above_underflow(values)

    def describe(self, view: View) -> str:
        if self.settings["category"]:
            return f"have {self.settings['column']} equal to {self.settings['category']}"
        if self.settings.get("signed"):
            return f"have the most extreme {self.settings['column']}"
        side = {"up": "highest", "down": "lowest", "both": "most extreme"}[self.settings["direction"]]
        return f"have the {side} {self.settings['column']}"


def _above_underflow(values: np.ndarray) -> np.ndarray:
    """The same order within the range of float32, in which scores are held and the best p-values would all be zero."""
    tiny = (values > 0) & (values < _TINY)
    return np.where(tiny, _TINY * (values.clip(0, _TINY) / _TINY) ** (1 / _SQUEEZE), values) if tiny.any() else values


def _central_moment(view: View, order: int) -> np.ndarray:
    """The mean of a row's values (order 1), or of a power of their deviations from it."""
    count = np.isfinite(view.values).sum(0)
    if order > 1:
        return np.nansum((view.values - view.shared(_central_moment, 1)) ** order, 0) / count
    # Rounding must not move the mean of a constant row, or the row would seem to scatter.
    return np.clip(np.nansum(view.values, 0, float) / count, np.fmin.reduce(view.values), np.fmax.reduce(view.values))


def _median(view: View) -> np.ndarray:
    ordered, count = np.sort(view.values, 0), np.isfinite(view.values).sum(0)
    return np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), 0).mean(0)


def _skewness(view: View) -> np.ndarray:
    return view.shared(_central_moment, 3) / view.shared(_central_moment, 2) ** 1.5


def _excess_kurtosis(view: View) -> np.ndarray:
    return view.shared(_central_moment, 4) / view.shared(_central_moment, 2) ** 2 - 3


class _RowStatistic(NamedTuple):
    words: str
    compute: Callable[[View], np.ndarray]


_STATISTICS = {
    "mean": _RowStatistic("have the highest average", lambda v: v.shared(_central_moment, 1)),
    "median": _RowStatistic("have the highest middle value", _median),
    "max": _RowStatistic("have the highest single value", lambda v: np.fmax.reduce(v.values)),
    "min": _RowStatistic("have the highest smallest value", lambda v: np.fmin.reduce(v.values)),
    "range": _RowStatistic("span the widest range", lambda v: np.fmax.reduce(v.values) - np.fmin.reduce(v.values)),
    "sd": _RowStatistic("scatter most", lambda v: np.sqrt(v.shared(_central_moment, 2))),
    "skewness": _RowStatistic("have the most lopsided values", _skewness),
    "kurtosis": _RowStatistic("have the most isolated extreme values", _excess_kurtosis),
}


class Statistic(Family):
    """A statistic of a row's own values: the papers' "bizarre" functions."""

    name = "statistic"
    control = True
    options: ClassVar[Mapping[str, Option]] = {"statistic": Option("mean", tuple(_STATISTICS), always_named=True)}

    def score(self, view: View, state: State) -> np.ndarray:
        with np.errstate(all="ignore"):
            return _STATISTICS[self.settings["statistic"]].compute(view)

    def describe(self, view: View) -> str:
        return _STATISTICS[self.settings["statistic"]].words


class Random(Family):
    """Uniform noise, as a control. It is a hash of the row, so that a row keeps its score in any batch."""

    name = "random"
    control = True
    options: ClassVar[Mapping[str, Option]] = {"draw": Option(1, limits=(1, 1_000_000))}

    def fit(self, view: View, seed: int) -> State:
        return {"key": np.random.default_rng([seed, self.settings["draw"]]).integers(2**52)}

    def score(self, view: View, state: State) -> np.ndarray:
        mixed = np.full(view.size, state["key"], np.uint64)
        for feature in view.values:
            mixed ^= np.nan_to_num(feature.astype(float) + 0.0, nan=_HASHED_GAP).view(np.uint64)
            for _ in range(2):
                mixed = (mixed ^ (mixed >> np.uint64(32))) * _SCRAMBLE
        return (mixed >> np.uint64(11)) / 2.0**53  # the 53 bits that a float holds

    def describe(self, view: View) -> str:
        return "came first in a random draw"
