"""What every kind's picture of its raw data holds, for the report."""

import numpy as np

from rulemine.data.view import evenly
from rulemine.io.stored import Stored

MOST_ROWS = 20_000  # that are looked at in a group; more would not change a figure
MAP_ROWS = 1_000  # more dots would hide each other
_TOP = 30  # objects, which is what a heat map can name on one page
_TOP_SHARE = 0.05  # of the ranking, which is portrayed when there is no rule


class Map(Stored):
    """Points on their first two principal components."""

    places: tuple[list[float], list[float]]
    explained: tuple[float, float]
    features: int
    group: list[int] | None = None  # for a map of objects: 1 for those in the portrayed group


class Picture(Stored):
    top: list[str]  # ids
    group: int  # the size of the portrayed group
    map: Map | None

    def ranking_columns(self) -> list[str]:
        """The columns of ranking.csv that this kind's sentences need."""
        return []


def portrayed(listed: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The group, which is the list or without one the top of the ranking, and the positions of its best objects."""
    if listed.any():
        return listed, order[listed[order]][:_TOP]
    group = np.zeros(len(order), bool)
    group[order[: max(1, round(_TOP_SHARE * len(order)))]] = True
    return group, order[:_TOP]


def some(values: np.ndarray, most: int) -> np.ndarray:
    return values[..., evenly(values.shape[-1], most)]


def principal_map(points: np.ndarray, group: np.ndarray | None = None) -> Map | None:
    """The first two principal components of the rows of `points`; None unless they spread in two directions."""
    if min(points.shape) < 2:
        return None
    left, spread, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    if not spread[1] > 1e-6 * spread[0]:
        return None
    places = (left * spread)[:, :2].T
    places *= np.sign(places[[0, 1], np.abs(places).argmax(1)])[:, None]  # an axis has no sign of its own
    return Map.of(
        places=(places / np.abs(places).max()).round(3) + 0.0,
        explained=(spread[:2] ** 2 / (spread**2).sum()).round(3),
        features=points.shape[1],
        group=None if group is None else group.astype(int),
    )
