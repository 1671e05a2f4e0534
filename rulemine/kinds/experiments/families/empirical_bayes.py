"""A scorer that learns from all rows how large, and in which direction, real changes are."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.ndimage import map_coordinates

from rulemine.kinds.experiments.changes import moderated_changes
from rulemine.kinds.experiments.mixture import mixture_weights
from rulemine.kinds.experiments.noise import noise_prior, typical_df
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import Family, Option, State

# The log odds are tabulated over asinh(t) and log(standard error), so that scoring a null sample is a look-up.
# Stored rules hold such tables, so the two axes cannot change.
_T_AXIS = np.linspace(-7.0, 7.0, 141)
_ERROR_KNOTS = 12
_SPREAD = 0.3  # of one component of the effects, relative to its centre: neighbours then overlap
_SMALLEST_EFFECT = 2.0  # in standard errors; anything less cannot be told from background variation
_STEP, _SIZES = 1.5, 12  # the effects reach 170 standard errors
# Unchanged rows vary more than replicates do: by a factor, or by an amount counted in typical standard errors.
_BACKGROUND = np.array([[1.0, 0.0], [1.4, 0.0], [1.0, 1.0], [1.0, 2.0]])
_UNCHANGED_START = 3.0  # for each of those, against 1 for all effects together: the fit starts from few changes


def _interpolate(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Bilinear look-up at fractional positions, held at the table's edges."""
    positions = np.clip([rows, columns], 0, np.array(table.shape)[:, None] - 1)
    found = map_coordinates(table, np.nan_to_num(positions), order=1, mode="nearest")
    return np.where(np.isnan(positions).any(0), np.nan, found)


def _positions(change: np.ndarray, error: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = (np.log(error) - span[0]) * ((_ERROR_KNOTS - 1) / (span[1] - span[0]))
    return rows, (np.arcsinh(change / error) - _T_AXIS[0]) / (_T_AXIS[1] - _T_AXIS[0])


def _student(t: np.ndarray, centre: np.ndarray, scale: np.ndarray, df: float) -> np.ndarray:
    return np.maximum((1 + ((t - centre) / scale) ** 2 / df) ** (-(df + 1) / 2) / scale, 1e-200)


def _log_odds_table(change: np.ndarray, error: np.ndarray, df: float, symmetric: bool) -> tuple[np.ndarray, np.ndarray]:
    """Fit a mixture of unchanged rows and effects of many sizes, and tabulate the log odds of a change.

    Effects come both in log2 units and in units of the row's own noise, and the data decides between them.
    """
    known = np.isfinite(change)
    if not known.any():
        return np.full((_ERROR_KNOTS, len(_T_AXIS)), np.nan), np.array([0.0, 1.0])
    change, error = change[known], error[known]
    span = np.log([error.min(), error.max()]) + np.array([-0.01, 0.01])
    t, errors = np.sinh(_T_AXIS), np.exp(np.linspace(span[0], span[1], _ERROR_KNOTS))[:, None]
    # The lower quartile of |t| is 0.32 without changed rows, and 0.4 when a fifth of them changed.
    width = max(1.0, np.quantile(np.abs(change / error), 0.25) / 0.4)
    sizes = _SMALLEST_EFFECT * width * _STEP ** np.arange(_SIZES)
    sizes = np.r_[sizes, -sizes][:, None, None]
    centres = np.concatenate([sizes * np.median(error) / errors, sizes * np.ones_like(errors)])
    changed = _student(t, centres, np.hypot(width, _SPREAD * centres), df)
    factor, amount = _BACKGROUND.T[:, :, None, None]
    unchanged = _student(t, np.zeros(1), width * np.hypot(factor, amount * np.median(error) / errors), df)

    rows, columns = (np.rint(position).astype(int) for position in _positions(change, error, span))
    cells, counts = np.unique(rows * len(t) + np.clip(columns, 0, len(t) - 1), return_counts=True)
    density = np.concatenate([unchanged, changed])
    start = np.r_[np.full(len(unchanged), _UNCHANGED_START), np.full(len(changed), 1 / len(changed))]
    weights = mixture_weights(density.reshape(len(density), -1)[:, cells], counts, start)
    # One imagined row, spread over all effects, keeps a direction that the data lacks from being ruled out.
    effects = weights[len(unchanged) :] + 1 / (len(change) * len(changed))
    if symmetric:
        by_side = effects.reshape(2, 2, _SIZES)  # [unit, rise or fall, size]
        effects = ((by_side + by_side[:, ::-1]) / 2).ravel()
    table = np.log(np.tensordot(effects, changed, 1)) - np.log(np.tensordot(weights[: len(unchanged)], unchanged, 1))
    # Far out the ratio of two heavy tails levels off or falls; a larger change must never score less.
    middle = len(t) // 2
    table[:, middle:] = np.maximum.accumulate(table[:, middle:], 1)
    table[:, middle::-1] = np.maximum.accumulate(table[:, middle::-1], 1)
    # Among rows that surely changed the odds say little, so they are multiplied by the squared size of the change.
    return table + np.log1p((t * errors / np.median(error)) ** 2), span


class EmpiricalBayes(Family):
    """The log odds that a row changed, weighted by the size of the change; the largest over the comparisons.

    Unless `symmetric`, it also learns which direction is commoner. That ranks the rarer one lower, and flatters the
    data against the null samples, whose own lean it has not learnt.
    """

    name = "empirical_bayes"
    options: ClassVar[Mapping[str, Option]] = {"symmetric": Option(False)}
    kinds = ("conditions",)
    unsigned = True

    def fit(self, view: Prepared, seed: int) -> State:
        prior, df = view.shared(noise_prior), typical_df(view)
        comparisons = zip(*view.shared(moderated_changes, prior), strict=True)
        fits = [_log_odds_table(change, error, df, self.settings["symmetric"]) for change, error in comparisons]
        tables, spans = zip(*fits, strict=True)
        return {"prior": prior, "tables": np.array(tables), "spans": np.array(spans)}

    def score(self, view: Prepared, state: State) -> np.ndarray:
        parts = zip(state["tables"], state["spans"], *view.shared(moderated_changes, state["prior"]), strict=True)
        return np.fmax.reduce([_interpolate(table, *_positions(d, se, span)) for table, span, d, se in parts])

    def describe(self, view: Prepared) -> str:
        return f"show the strongest evidence of a real change {view.design.subject}"
