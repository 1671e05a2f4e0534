"""The null for tables: a Gaussian copula, with each column's own distribution and the same rank correlations.

Every column has a latent normal variable, and so has each column's pattern of gaps. Shuffling the columns is the
same null with the correlations set to zero.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from rulemine.data.null import Null
from rulemine.data.view import TableView
from rulemine.kinds.tables.modes import separate_modes
from rulemine.stats.latent import latent_correlation, normal_scores

_FIT_ROWS = 100_000
_STEPS, _REACH = 2**15, 5.0  # a latent value picks its column's value from a table with this many steps, within ±5


@dataclass(frozen=True, eq=False, kw_only=True)
class CopulaNull(Null):
    view: TableView
    seed: int
    correlated: bool
    aside: np.ndarray  # rows that the fit leaves out
    mixing: np.ndarray  # [latent variable, independent normal]
    tables: np.ndarray  # [latent variable, step]: the columns' values, then 0 or NaN for each column with gaps
    with_gaps: np.ndarray

    def sample(self, index: int, size: int) -> TableView:
        rng = np.random.default_rng([self.seed, 2, index])
        latent = self.mixing @ rng.standard_normal((self.mixing.shape[1], size))
        steps = ((latent + _REACH) * (_STEPS / (2 * _REACH))).astype(np.intp)
        values = np.array([table.take(row, mode="clip") for table, row in zip(self.tables, steps, strict=True)])
        columns = len(self.view.names)
        values[self.with_gaps] += values[columns:]
        return replace(self.view, values=values[:columns])

    def without(self, positives: np.ndarray) -> Self:
        aside = self.aside | positives
        return replace(self, aside=aside, **_fit(self.view, aside, self.correlated))


def copula_null(view: TableView, samples: int, seed: int, *, correlated: bool, of_scores: bool = False) -> CopulaNull:
    aside = separate_modes(view, of_scores=of_scores)
    kept = "and its usual relation to every other column" if correlated else "but no relation to the other columns"
    description = f"{samples} artificial tables were drawn, in which each column keeps its own values {kept}."
    if aside.any():
        description += f" They leave out {aside.sum():,} rows that form a separate cluster in a single column."
    return CopulaNull(
        count=samples,
        description=description,
        view=view,
        seed=seed,
        correlated=correlated,
        aside=aside,
        **_fit(view, aside, correlated),
    )


def _fit(view: TableView, aside: np.ndarray, correlated: bool) -> dict[str, Any]:
    rows = np.flatnonzero(~aside)
    with_gaps = np.flatnonzero(np.isnan(view.values).any(1))
    sample = view.values[:, rows[:: 1 + len(rows) // _FIT_ROWS]]
    variables = np.concatenate([sample, np.isnan(sample[with_gaps])])
    positions = ndtr((np.arange(_STEPS) + 0.5) * (2 * _REACH / _STEPS) - _REACH)
    tables = [_quantiles(column[rows], positions) for column in view.values]
    tables += [np.where(positions > np.isfinite(view.values[i, rows]).mean(), np.nan, 0) for i in with_gaps]
    if not correlated:
        return {"mixing": np.eye(len(tables)), "tables": np.array(tables), "with_gaps": with_gaps}
    for i, order in _level_orders(view, variables).items():
        known = np.isfinite(variables[i])
        variables[i, known] = np.argsort(order)[variables[i, known].astype(int)]
        ranks = np.argsort(order)[view.values[i, rows][np.isfinite(view.values[i, rows])].astype(int)]
        tables[i] = order[_quantiles(ranks, positions).astype(int)]
    spectrum, axes = np.linalg.eigh(latent_correlation(variables))
    mixing = axes * np.sqrt(np.maximum(spectrum, 1e-6)) @ axes.T  # the symmetric root does not depend on axes' signs
    return {
        "mixing": mixing / np.linalg.norm(mixing, axis=1)[:, None],
        "tables": np.array(tables),
        "with_gaps": with_gaps,
    }


def _quantiles(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    ordered = np.sort(values[np.isfinite(values)])
    return ordered[(positions * len(ordered)).astype(int)] if len(ordered) else np.zeros(len(positions))


def _level_orders(view: TableView, variables: np.ndarray) -> dict[int, np.ndarray]:
    """For each column of unordered categories, the order that relates it best to the other variables."""
    nominal = [i for i, column in enumerate(view.columns) if column.nominal and len(column.levels) > 2]
    scores, orders = np.array([normal_scores(variable)[0] for variable in variables] if nominal else []), {}
    for i in nominal * 3:
        known = np.isfinite(variables[i])
        codes, levels = variables[i, known].astype(int), len(view.columns[i].levels)
        root = np.sqrt(np.maximum(np.bincount(codes, minlength=levels), 1))
        sums = np.array([np.bincount(codes, row[known], levels) * (j != i) for j, row in enumerate(scores)])
        position = np.linalg.svd(sums / root, full_matrices=False)[2][0] / root
        orders[i] = np.argsort(position * np.sign(position[np.abs(position).argmax()]), kind="stable")
        scores[i, known] = normal_scores(np.argsort(orders[i])[codes].astype(float))[0]
    return orders
