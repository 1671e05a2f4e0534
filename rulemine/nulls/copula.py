"""The null of rows with columns: a Gaussian copula, with each column's own values and the same rank correlations.

Every column has a latent normal variable, and so has each column's pattern of gaps. Shuffling the columns is the
same null with the correlations set to zero.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from rulemine.data.view import View
from rulemine.nulls.base import Null
from rulemine.stats.axes import WIDE
from rulemine.stats.latent import Mixing, factor_mixing, latent_correlation, level_orders, mixing_with

FIT_DOUBT = 0.35  # as measured on planted classes: a copula's count in a far tail is off by about a third
_FIT_CELLS = 20_000_000  # that correlations are taken from, which bounds the memory
_FIT_ROWS = 100_000  # give a correlation to 0.003
# A latent value is rounded to one of so many steps within this reach, which is quicker than the normal law itself.
# One value in a million lies further out.
_STEPS, _REACH = 2**15, 5.0
_POSITIONS = ndtr((np.arange(_STEPS) + 0.5) * (2 * _REACH / _STEPS) - _REACH)


@dataclass(frozen=True, eq=False)
class Variables:
    """What a copula draws. Arrays are `[variable, row]`."""

    values: np.ndarray
    nominal: Collection[int] = ()  # the variables whose values are codes from 0, in no order
    keys: np.ndarray | None = None  # what orders the values, if not they themselves; NaN is a gap


@dataclass(frozen=True, eq=False)
class _Fit:
    mixing: Mixing  # the variables' latent ones, then one for each variable with gaps
    quantiles: list[np.ndarray]  # each variable's values, in the order of its latent one
    known_shares: dict[int, float]  # of each variable with gaps


@dataclass(frozen=True, eq=False, kw_only=True)
class CopulaNull(Null):
    variables: Variables
    to_view: Callable[[np.ndarray, np.ndarray], View]  # from drawn variables, and the data's rows that they stand for
    seed: int
    correlated: bool
    apart: np.ndarray  # a mask of the rows that every fit leaves out
    positives: np.ndarray | None = None  # and of those that this one does
    ceiling: np.ndarray | None = None  # [variable, variable]: the most correlation, either way, that is noise

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_fit": self._fit}  # so that no worker has to fit it

    @cached_property
    def ordinary(self) -> np.ndarray:
        """The positions of the rows that it is fitted on."""
        aside = self.apart.copy()
        if self.positives is not None:
            aside[: len(self.positives)] |= self.positives
        return np.flatnonzero(~aside)

    @property
    def set_aside(self) -> int:
        return 0 if self.positives is None else int(self.positives.sum())

    def sample(self, index: int, size: int) -> View:
        return self.to_view(self.draw(index, size), self.ordinary)

    def draw(self, index: int, size: int) -> np.ndarray:
        """`[variable, row]`."""
        fit = self._fit
        latent = fit.mixing.draw(np.random.default_rng([self.seed, 2, index]), size)
        positions = _POSITIONS.take(((latent + _REACH) * (_STEPS / (2 * _REACH))).astype(np.intp), mode="clip")
        values = np.empty((len(fit.quantiles), size))
        for variable, quantiles in enumerate(fit.quantiles):
            values[variable] = quantiles.take((positions[variable] * len(quantiles)).astype(np.intp))
        for (variable, known_share), position in zip(fit.known_shares.items(), positions[len(values) :], strict=True):
            values[variable, position > known_share] = np.nan
        return values

    def plain(self) -> Self:
        return replace(self, correlated=False, apart=np.zeros_like(self.apart), positives=None)

    def without(self, positives: np.ndarray) -> Self:
        return replace(self, positives=positives)

    @cached_property
    def _fit(self) -> _Fit:
        variables, rows = self.variables, self.ordinary
        keys = variables.values if variables.keys is None else variables.keys
        with_gaps = np.flatnonzero(np.isnan(keys).any(axis=1))
        known_shares = {int(variable): float(np.isfinite(keys[variable, rows]).mean()) for variable in with_gaps}
        if variables.keys is None:
            quantiles = [np.sort(own[np.isfinite(own)]) for own in (values[rows] for values in keys)]
        else:
            orders = (np.argsort(own, kind="stable")[: np.isfinite(own).sum()] for own in keys[:, rows])
            quantiles = [values[rows[order]] for values, order in zip(variables.values, orders, strict=True)]
        quantiles = [own if len(own) else np.zeros(1) for own in quantiles]
        if not self.correlated:
            return _Fit(Mixing.independent(len(keys) + len(with_gaps)), quantiles, known_shares)
        sample = keys[:, rows[:: 1 + len(rows) // min(_FIT_ROWS, _FIT_CELLS // len(keys))]]
        latent = np.concatenate([sample, np.isnan(sample[with_gaps])])
        if len(keys) > WIDE and self.ceiling is None:
            return _Fit(factor_mixing(latent), quantiles, known_shares)
        levels = {i: int(quantiles[i][-1]) + 1 for i in variables.nominal}
        for i, order in level_orders(latent, levels).items():
            place, known = np.argsort(order), np.isfinite(latent[i])
            latent[i, known] = place[latent[i, known].astype(int)]
            quantiles[i] = order[np.sort(place[quantiles[i].astype(int)])].astype(float)
        correlation = latent_correlation(latent)
        if self.ceiling is not None:
            ceiling = np.pad(self.ceiling, (0, len(with_gaps)), constant_values=1)
            correlation = correlation.clip(-ceiling, ceiling)
        return _Fit(mixing_with(correlation), quantiles, known_shares)
