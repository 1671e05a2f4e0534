"""Families that compare a row with its nearest rows in a fixed reference sample, which keeps the cost linear."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.kinds.tables.families.base import TableFamily
from rulemine.kinds.tables.families.search import nearest
from rulemine.kinds.tables.families.space import (
    MEASURED,
    TOLERANCE,
    TRIM,
    fit_space,
    ordinary_points,
    place,
    sample_points,
    transform,
)
from rulemine.scorers.family import DISTANCE, Option, State, neighbors

REFERENCE_ROWS = 512  # four times as many cost four times as much, and rank no better
SEARCH_DEPTHS = (20, 60, 200)  # neighbour counts are rounded up to these, so that variations share a search
FEW_IDENTICAL = 10  # rows, which are not worth a warning
REMOTE_QUANTILE = 0.8  # the default pool trims at most the rows beyond this
REACH_FLOOR = 0.01  # of the mean reach: keeps the density of identical rows finite


class _NeighborFamily(TableFamily):
    options: ClassVar[Mapping[str, Option]] = {
        "distance": DISTANCE,
        "neighbors": neighbors(15),
        "trim": TRIM,
        "decorrelate": Option(False),
    }
    embeds_rows = True

    def fit(self, view: TableView, seed: int) -> State:
        return {"reference": view.shared(_fit_reference, self.settings["trim"], self.settings["decorrelate"])}

    def warnings(self, state: State) -> list[str]:
        identical = state["reference"]["identical"]
        if identical <= max(self.settings["neighbors"], FEW_IDENTICAL):
            return []
        return [
            f"At least {identical} unusual rows look identical to the scorers that compare a row with its most similar "
            "rows. Such rows vouch for each other, so these scorers may take them for ordinary."
        ]

    def _count(self, reference: State) -> int:
        return min(self.settings["neighbors"], len(reference["rows"]) - 1)

    def _nearest(self, view: TableView, reference: State) -> tuple[np.ndarray, np.ndarray]:
        count = self._count(reference)
        depth = min(next(depth for depth in SEARCH_DEPTHS if depth >= count), len(reference["rows"]) - 1)
        distances, positions = view.shared(_search, reference, self.settings["distance"], depth)
        return distances[:, :count], positions[:, :count]

    def _similar_rows(self) -> str:
        count = self.settings["neighbors"]
        rows = "most similar row" if count == 1 else f"{count} most similar rows"
        allowing = ", allowing for columns that usually move together" if self.settings["decorrelate"] else ""
        return f"their {rows}{MEASURED[self.settings['distance']]}{allowing}"


class Knn(_NeighborFamily):
    """The mean distance to the nearest reference rows."""

    name = "knn"

    def score(self, view: TableView, state: State) -> np.ndarray:
        distances, _ = self._nearest(view, state["reference"])
        return distances.mean(axis=1)

    def describe(self, view: View) -> str:
        return f"lie farthest from {self._similar_rows()}"


class Lof(_NeighborFamily):
    """The local outlier factor of Breunig, Kriegel, Ng and Sander (2000), against the reference rows."""

    name = "lof"

    def fit(self, view: TableView, seed: int) -> State:
        reference = super().fit(view, seed)["reference"]
        rows = reference["rows"]
        distances, positions = nearest(rows, rows, self.settings["distance"], self._count(reference), TOLERANCE)
        radius = distances[:, -1].copy()
        reach = np.maximum(distances, radius[positions]).mean(axis=1)
        floor = float(REACH_FLOOR * reach.mean()) or 1.0
        return {"reference": reference, "radius": radius, "floor": floor, "density": 1 / (reach + floor)}

    def score(self, view: TableView, state: State) -> np.ndarray:
        distances, positions = self._nearest(view, state["reference"])
        reach = np.maximum(distances, np.take(state["radius"], positions)).mean(axis=1)
        return (reach + state["floor"]) * np.take(state["density"], positions).mean(axis=1)

    def describe(self, view: View) -> str:
        return f"are the most isolated when compared with {self._similar_rows()}"


def _fit_reference(view: TableView, trim: float, decorrelate: bool) -> State:
    space = view.shared(fit_space, trim, decorrelate)
    points = view.shared(ordinary_points, trim)
    # Each reference is drawn afresh, so that their sampling errors average out in the ensemble.
    drawn = np.random.default_rng([round(1000 * trim), decorrelate]).permutation(len(points))[:REFERENCE_ROWS]
    rows = transform(points[np.resize(drawn, max(len(drawn), 2))], space)  # a lone row needs a neighbour too
    return {"space": space, "rows": rows, "identical": view.shared(_most_identical)}


def _most_identical(view: TableView) -> int:
    """The largest group of identical rows in the remotest fifth; ordinary rows may vouch for each other."""
    points = view.shared(sample_points)
    remoteness = np.abs(points).sum(axis=1, dtype=float)
    remote = points[remoteness > np.quantile(remoteness, REMOTE_QUANTILE)]
    _, counts = np.unique(remote, axis=0, return_counts=True)
    return int(counts.max(initial=0))


def _search(view: TableView, reference: State, distance: int, depth: int) -> tuple[np.ndarray, np.ndarray]:
    return nearest(view.shared(place, reference["space"]), reference["rows"], distance, depth, TOLERANCE)
