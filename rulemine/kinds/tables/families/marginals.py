"""Families that judge each column alone and add up how surprising a row's values are."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.kinds.tables.families.base import TableFamily
from rulemine.kinds.tables.families.encoding import FLAG, NUMBER, RARITY, RARITY_STEP, WILD, encode, fit_encoding
from rulemine.kinds.tables.families.space import TRIM, ordinary_points, sample_points
from rulemine.scorers.family import Option, State

_NARROWEST_RANGE = 1e-3  # deviations; gives the bins of a constant column a width


class _MarginalFamily(TableFamily):
    """A column's surprise is a step function of its value; a category's is the rarity of its level."""

    def fit(self, view: TableView, seed: int) -> State:
        ordinary = view.shared(ordinary_points, self.settings["trim"])
        points = view.shared(sample_points)
        edges = self._edges(view)
        surprise = {j: self._surprise(edges[j], ordinary[:, int(j)], points[:, int(j)]) for j in edges}
        return {"encoding": view.shared(fit_encoding), "edges": edges, "surprise": surprise}

    def score(self, view: TableView, state: State) -> np.ndarray:
        points = view.shared(encode, state["encoding"])
        total = np.zeros(view.size)
        for j in np.flatnonzero(np.equal(state["encoding"]["roles"], RARITY)):
            total += points[:, j] / RARITY_STEP
        for key, steps in view.shared(_steps, state["encoding"], state["edges"]).items():
            total += np.take(state["surprise"][key], steps)
        return total

    def _edges(self, view: TableView) -> State:
        """For each coordinate, the values at which a new step starts."""
        raise NotImplementedError

    def _surprise(self, edges: np.ndarray, ordinary: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The height of each step, given the column's values in the ordinary rows and in all sampled rows."""
        raise NotImplementedError


class Tail(_MarginalFamily):
    """Sums -log of the share of ordinary rows that are at least as extreme."""

    name = "tail"
    options: ClassVar[Mapping[str, Option]] = {"side": Option("both", choices=("both", "longer")), "trim": TRIM}

    def _edges(self, view: TableView) -> State:
        return view.shared(_distinct_values)

    def _surprise(self, edges: np.ndarray, ordinary: np.ndarray, values: np.ndarray) -> np.ndarray:
        counts = _counts(edges, ordinary)
        # A value counts itself once, whether or not it was in the sample.
        own = np.maximum(counts, 1)
        below = np.cumsum(counts) - counts
        lower, upper = below + own, len(ordinary) - below - counts + own
        if self.settings["side"] == "both":
            extreme = np.minimum(lower, upper)
        else:
            extreme = upper if np.mean((values - values.mean(dtype=float)) ** 3) >= 0 else lower
        return np.log((len(ordinary) + 1) / extreme)

    def describe(self, view: View) -> str:
        side = "" if self.settings["side"] == "both" else ", on the side where each column stretches farthest"
        return f"have the most extreme values over all columns{side}"


class Histogram(_MarginalFamily):
    """Sums -log of the share of ordinary rows in the value's bin; bins are of equal width."""

    name = "histogram"
    options: ClassVar[Mapping[str, Option]] = {"bins": Option(10, limits=(2, 1000)), "trim": TRIM}

    def _edges(self, view: TableView) -> State:
        return view.shared(_bins, self.settings["bins"])

    def _surprise(self, edges: np.ndarray, ordinary: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.log(len(ordinary) / np.maximum(_counts(edges, ordinary), 1))

    def describe(self, view: View) -> str:
        return "have the least common values over all columns"


def _ordered_columns(view: TableView) -> dict[str, np.ndarray]:
    points, roles = view.shared(sample_points), view.shared(fit_encoding)["roles"]
    return {str(j): points[:, j] for j in np.flatnonzero(np.isin(roles, (NUMBER, FLAG)))}


def _distinct_values(view: TableView) -> State:
    """A step for each sampled value, and one for the stretch between each two."""
    columns = _ordered_columns(view)
    return {j: np.union1d(values, np.nextafter(values, np.float32(np.inf))) for j, values in columns.items()}


def _bins(view: TableView, bins: int) -> State:
    edges = {}
    for j, values in _ordered_columns(view).items():
        low, high = np.clip([values.min(), values.max()], -WILD, WILD)
        # Half a bin of margin, so that a new row just past the sample's extremes is not taken for a rarity.
        half = max(high - low, _NARROWEST_RANGE) / (bins - 1) / 2
        edges[j] = np.linspace(low - half, low + (2 * bins - 1) * half, bins + 1, dtype=np.float32)
    return edges


def _counts(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(edges, values, side="right"), minlength=len(edges) + 1)


def _steps(view: TableView, encoding: State, edges: State) -> dict[str, np.ndarray]:
    points = view.shared(encode, encoding)
    return {
        j: np.searchsorted(np.asarray(edges[j], np.float32), points[:, int(j)], side="right")
        for j in sorted(edges, key=int)
    }
