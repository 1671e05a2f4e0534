"""The null for tables: a Gaussian copula, with each column's own distribution and the same rank correlations.

Every column has a latent normal variable, and so has each column's pattern of gaps. Shuffling the columns is the
same null with the correlations set to zero.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr

from rulemine.data.null import Null
from rulemine.data.view import TableView
from rulemine.engines.conjunctions.towers import find_towers
from rulemine.kinds.tables.modes import separate_modes
from rulemine.stats.axes import WIDE
from rulemine.stats.latent import Mixing, factor_mixing, full_mixing, level_orders

_FIT_CELLS = 20_000_000  # that correlations are taken from, which bounds the memory
_FIT_ROWS = 100_000  # give a correlation to 0.003
# A latent value is rounded to one of so many steps within this reach, which is quicker than the normal law itself.
# One value in a million lies further out.
_STEPS, _REACH = 2**15, 5.0
_POSITIONS = ndtr((np.arange(_STEPS) + 0.5) * (2 * _REACH / _STEPS) - _REACH)


@dataclass(frozen=True, eq=False)
class _Fit:
    mixing: Mixing  # the columns' latent variables, then one for each column with gaps
    quantiles: list[np.ndarray]  # each column's values, in the order of its latent variable
    known_shares: dict[int, float]  # of each column with gaps


@dataclass(frozen=True, eq=False, kw_only=True)
class CopulaNull(Null):
    view: TableView
    seed: int
    correlated: bool
    aside: np.ndarray  # rows that the fit leaves out
    fit: _Fit

    def sample(self, index: int, size: int) -> TableView:
        latent = self.fit.mixing.draw(np.random.default_rng([self.seed, 2, index]), size)
        steps = ((latent + _REACH) * (_STEPS / (2 * _REACH))).astype(np.intp)
        positions = _POSITIONS.take(steps, mode="clip")
        columns = len(self.fit.quantiles)
        values = np.empty((columns, size))
        for column, quantiles in enumerate(self.fit.quantiles):
            values[column] = quantiles.take((positions[column] * len(quantiles)).astype(np.intp))
        for (column, known_share), position in zip(self.fit.known_shares.items(), positions[columns:], strict=True):
            values[column, position > known_share] = np.nan
        return replace(self.view, values=values)

    def without(self, positives: np.ndarray) -> Self:
        aside = self.aside | positives
        return replace(self, aside=aside, fit=_fit(self.view, aside, self.correlated))


def copula_null(view: TableView, samples: int, seed: int, *, correlated: bool, of_scores: bool = False) -> CopulaNull:
    aside = separate_modes(view, of_scores=of_scores)
    if not of_scores:
        for tower in find_towers(view):
            aside[tower.rows] = True
    kept = "and its usual relation to every other column" if correlated else "but no relation to the other columns"
    description = f"{samples} artificial tables were drawn, in which each column keeps its own values {kept}."
    if aside.any():
        description += f" They leave out {aside.sum():,} rows that lie apart from the others in a single column."
    return CopulaNull(
        count=samples,
        description=description,
        view=view,
        seed=seed,
        correlated=correlated,
        aside=aside,
        fit=_fit(view, aside, correlated),
    )


def _fit(view: TableView, aside: np.ndarray, correlated: bool) -> _Fit:
    rows = np.flatnonzero(~aside)
    with_gaps = np.flatnonzero(np.isnan(view.values).any(axis=1))
    known_shares = {int(column): float(np.isfinite(view.values[column, rows]).mean()) for column in with_gaps}
    quantiles = [_sorted_values(column[rows]) for column in view.values]
    if not correlated:
        return _Fit(Mixing.independent(len(quantiles) + len(with_gaps)), quantiles, known_shares)

    sample = view.values[:, rows[:: 1 + len(rows) // min(_FIT_ROWS, _FIT_CELLS // len(quantiles))]]
    variables = np.concatenate([sample, np.isnan(sample[with_gaps])])
    if len(quantiles) > WIDE:
        return _Fit(factor_mixing(variables), quantiles, known_shares)
    levels = {i: len(column.levels) for i, column in enumerate(view.columns) if column.nominal}
    for i, order in level_orders(variables, levels).items():
        place, known = np.argsort(order), np.isfinite(variables[i])
        variables[i, known] = place[variables[i, known].astype(int)]
        quantiles[i] = order[np.sort(place[quantiles[i].astype(int)])].astype(float)
    return _Fit(full_mixing(variables), quantiles, known_shares)


def _sorted_values(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values[np.isfinite(values)])
    return ordered if len(ordered) else np.zeros(1)
