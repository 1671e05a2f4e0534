"""A table's rows as points, among which verdicts spread to similar rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from rulemine.data.dataset import Column
from rulemine.data.view import TableView, evenly

_FIT_ROWS = 5_000  # enough to place a value to within a few rows in a thousand
_KNOTS = 200
_MOST_COLUMNS = 100  # a few dozen verdicts cannot tell more apart
_MOST_LEVELS = 12  # of the commonest, and again of those in the rows of interest
_FLAG = 2.0  # gives an even yes-or-no column the spread of a number


@dataclass(frozen=True)
class Standing:
    """The normal quantile of a value's rank among the run's."""

    knots: np.ndarray
    quantiles: np.ndarray

    @classmethod
    def among(cls, values: np.ndarray) -> Self:
        distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        if not len(distinct):
            return cls(np.zeros(1), np.zeros(1))
        quantiles = ndtri((np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1))
        steps = np.linspace(quantiles[0], quantiles[-1], _KNOTS)
        kept = np.unique(np.searchsorted(quantiles, steps).clip(max=len(distinct) - 1))
        return cls(distinct[kept], quantiles[kept])

    def of(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.knots, self.quantiles)


@dataclass(frozen=True)
class Coding:
    """One column's coordinates: a flag for each of some categories, or a number's standing and its size; and a gap."""

    position: int
    levels: np.ndarray
    standing: Standing | None
    centre: float
    spread: float

    @classmethod
    def fit(cls, position: int, column: Column, values: np.ndarray, of_interest: np.ndarray) -> Self:
        if column.nominal:
            return cls(position, np.union1d(_commonest(values), _commonest(of_interest)), None, 0.0, 1.0)
        known = np.sort(values[np.isfinite(values)].clip(-1e150, 1e150))  # squares stay finite
        centre, spread = (known[len(known) // 2], known.std()) if len(known) else (0.0, 1.0)
        return cls(position, np.empty(0), Standing.among(values), float(centre), float(spread or 1))

    def coordinates(self, view: TableView) -> np.ndarray:
        values = view.values[self.position]
        gap = _FLAG * np.isnan(values)
        if self.standing is None:
            return np.vstack([_FLAG * (values == self.levels[:, None]), gap])
        # The standing tells values apart where they crowd, and the size, bent so that none dominates, in the tails.
        size = 2 * np.arcsinh((values.clip(-1e150, 1e150) - self.centre) / (2 * self.spread))
        return np.nan_to_num(np.vstack([self.standing.of(values), size, gap]))


def fit_codings(view: TableView, of_interest: np.ndarray) -> list[Coding]:
    """Of the columns in which the rows at the positions `of_interest` differ most from the others."""
    sample, focus = view.take(evenly(view.size, _FIT_ROWS)), view.take(of_interest)
    codings = [Coding.fit(i, column, sample.values[i], focus.values[i]) for i, column in enumerate(view.columns)]
    if len(codings) <= _MOST_COLUMNS:
        return codings
    contrast = [np.abs(c.coordinates(focus).mean(1) - c.coordinates(sample).mean(1)).max() for c in codings]
    return [codings[i] for i in np.sort(np.argsort(contrast, kind="stable")[-_MOST_COLUMNS:])]


def points(codings: Sequence[Coding], view: TableView) -> np.ndarray:
    """`[row, coordinate]`."""
    return np.vstack([coding.coordinates(view) for coding in codings]).T


def _commonest(codes: np.ndarray) -> np.ndarray:
    levels, counts = np.unique(codes[codes >= 0], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
