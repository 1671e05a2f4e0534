"""Families that need no model: a column as it is, a statistic of the row, and noise."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError, listing, suggest
from rulemine.pool.family import Family, Option, State

_MOST_CATEGORIES = 30  # of one column that get a scorer when none is named
_TINY = 1e-30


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

    def for_data(self, view: TableView) -> list[dict[str, Any]]:
        name, direction, category = (self.settings[key] for key in self.options)
        if name and name not in view.names:
            raise RulemineError(f"The column '{name}' is not among those in use.{suggest(name, view.names)}")
        found = []
        for column, values in zip(view.columns, view.values, strict=True):
            if name not in ("", column.name):
                continue
            if category or column.nominal:
                if name and category and category not in column.levels:
                    raise RulemineError(f"The column '{name}' has no '{category}'; it has {listing(column.levels)}.")
                counts = np.bincount(values[values >= 0].astype(int), minlength=len(column.levels))
                common = [column.levels[code] for code in np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                levels = [category] if category else column.suspect if isinstance(column.suspect, tuple) else common
                found += [{"column": column.name, "direction": "", "category": c} for c in levels if c in column.levels]
            else:
                sides = {"high": ["up"], "low": ["down"]}.get(str(column.suspect), ["up", "down"])
                found += [
                    {"column": column.name, "direction": d, "category": ""}
                    for d in ([direction] if direction else sides)
                ]
        return found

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
        side = {"up": "highest", "down": "lowest", "both": "most extreme"}[self.settings["direction"]]
        return f"have the {side} {self.settings['column']}"


def _above_underflow(values: np.ndarray) -> np.ndarray:
    """The same order within the range of float32, in which scores are held and the best p-values would all be zero."""
    tiny = (values > 0) & (values < _TINY)
    return np.where(tiny, _TINY * (values.clip(0, _TINY) / _TINY) ** (1 / 50), values) if tiny.any() else values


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


_STATISTICS: dict[str, tuple[str, Callable[[View], np.ndarray]]] = {
    "mean": ("have the highest average", lambda v: v.shared(_central_moment, 1)),
    "median": ("have the highest middle value", _median),
    "max": ("have the highest single value", lambda v: np.fmax.reduce(v.values)),
    "min": ("have the highest smallest value", lambda v: np.fmin.reduce(v.values)),
    "range": ("span the widest range", lambda v: np.fmax.reduce(v.values) - np.fmin.reduce(v.values)),
    "sd": ("scatter most", lambda v: np.sqrt(v.shared(_central_moment, 2))),
    "skewness": (
        "have the most lopsided values",
        lambda v: v.shared(_central_moment, 3) / v.shared(_central_moment, 2) ** 1.5,
    ),
    "kurtosis": (
        "have the most isolated extreme values",
        lambda v: v.shared(_central_moment, 4) / v.shared(_central_moment, 2) ** 2 - 3,
    ),
}


class Statistic(Family):
    """A statistic of a row's own values: the papers' "bizarre" functions."""

    name = "statistic"
    options: ClassVar[Mapping[str, Option]] = {"statistic": Option("mean", tuple(_STATISTICS), always_named=True)}

    def score(self, view: View, state: State) -> np.ndarray:
        with np.errstate(all="ignore"):
            return _STATISTICS[self.settings["statistic"]][1](view)

    def describe(self, view: View) -> str:
        return _STATISTICS[self.settings["statistic"]][0]


class Random(Family):
    """Uniform noise, as a control. It is a hash of the row, so that a row keeps its score in any batch."""

    name = "random"
    options: ClassVar[Mapping[str, Option]] = {"draw": Option(1, limits=(1, 1_000_000))}

    def fit(self, view: View, seed: int) -> State:
        return {"key": np.random.default_rng([seed, self.settings["draw"]]).integers(2**52)}

    def score(self, view: View, state: State) -> np.ndarray:
        mixed = np.full(view.size, state["key"], np.uint64)
        for feature in view.values:
            mixed ^= np.nan_to_num(feature.astype(float) + 0.0, nan=0.125).view(np.uint64)
            for _ in range(2):
                mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(11)) / 2.0**53

    def describe(self, view: View) -> str:
        return "came first in a random draw"
