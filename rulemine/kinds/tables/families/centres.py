"""Families that measure how far a row lies from the centre of the ordinary rows."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.kinds.tables.families.base import TableFamily
from rulemine.kinds.tables.families.encoding import WILD
from rulemine.kinds.tables.families.space import (
    MEASURED,
    TOLERANCE,
    TRIM,
    fit_space,
    ordinary_points,
    place,
    sample_points,
    transform,
    whitening,
)
from rulemine.scorers.family import DISTANCE, Option, State
from rulemine.stats.axes import LEADING, is_wide, principal_axes


class Centroid(TableFamily):
    name = "centroid"
    options: ClassVar[Mapping[str, Option]] = {"distance": DISTANCE, "trim": TRIM}

    def fit(self, view: TableView, seed: int) -> State:
        return view.shared(fit_space, self.settings["trim"], False)

    def score(self, view: TableView, state: State) -> np.ndarray:
        return _length(view.shared(place, state), self.settings["distance"])

    def describe(self, view: View) -> str:
        return f"lie farthest from the average row{MEASURED[self.settings['distance']]}"


class Mahalanobis(TableFamily):
    """With `components`, only along the leading principal axes: a class that moves many columns creates them."""

    name = "mahalanobis"
    options: ClassVar[Mapping[str, Option]] = {"components": Option(0, limits=(0, 1000)), "trim": TRIM}

    def fit(self, view: TableView, seed: int) -> State:
        trim, components = self.settings["trim"], self.settings["components"]
        if not components:
            return view.shared(fit_space, trim, True)
        space = view.shared(fit_space, trim, False)
        axes = view.shared(_axes_of_all_rows, max(components, LEADING))[:, :components]
        axes = axes @ whitening(view.shared(ordinary_points, trim) @ axes)
        return {**space, "scale": np.ones(len(axes)), "axes": axes}

    def score(self, view: TableView, state: State) -> np.ndarray:
        return _length(view.shared(place, state), 2)

    def describe(self, view: View) -> str:
        if count := self.settings["components"]:
            ways = "the main way" if count == 1 else f"the {count} main ways"
            return f"lie farthest out in {ways} that the columns vary together"
        return "lie farthest from the average row, allowing for columns that usually move together"


class PcaResidual(TableFamily):
    """The distance from the fewest axes that explain a share of the variance; of a wide table, `LEADING` at most."""

    name = "pca_residual"
    options: ClassVar[Mapping[str, Option]] = {"explained": Option(0.5, limits=(0.0, 1.0)), "trim": TRIM}

    def fit(self, view: TableView, seed: int) -> State:
        space = view.shared(fit_space, self.settings["trim"], False)
        points = transform(view.shared(ordinary_points, self.settings["trim"]), space)
        variances, axes = principal_axes(points)
        wanted = self.settings["explained"] * points.var(axis=0, dtype=float).sum()
        explaining = int(np.searchsorted(np.cumsum(variances) - variances, wanted))
        if is_wide(points):
            explaining = max(explaining, 1)
            return {**space, "leading": axes[:, :explaining], "removed": np.ones(explaining)}
        return {**space, "axes": axes[:, min(explaining, len(variances) - 1) :]}  # one is left for the residual

    def score(self, view: TableView, state: State) -> np.ndarray:
        return _length(place(view, state), 2)

    def describe(self, view: View) -> str:
        return "depart most from the usual relations between the columns"


def _axes_of_all_rows(view: TableView, wanted: int) -> np.ndarray:
    _, axes = principal_axes(np.clip(view.shared(sample_points), -WILD, WILD), wanted)
    return axes


def _length(points: np.ndarray, distance: int) -> np.ndarray:
    sizes = np.abs(points, dtype=float)
    if distance == 0:
        return (sizes > TOLERANCE).sum(axis=1, dtype=float)
    return (sizes**distance).sum(axis=1) ** (1 / distance)
