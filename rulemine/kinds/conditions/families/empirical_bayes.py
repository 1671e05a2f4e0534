"""A scorer that learns from all rows how large, and in which direction, real changes are."""

import numpy as np

from rulemine.compiled import kernel
from rulemine.kinds.conditions.families.direction import all_conditions
from rulemine.kinds.conditions.moments import mixture_weights, moderated_contrasts, noise_prior, typical_df
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.pool.family import Family, State

# The log odds are tabulated over asinh(t) and log(standard error), so that scoring a null sample is a look-up.
_T_AXIS = np.linspace(-7.0, 7.0, 141)
_ERROR_KNOTS = 12
_SPREAD = 0.3  # of one component of the effects, relative to its centre
_SMALLEST_EFFECT = 2.0  # in standard errors; anything less cannot be told from background variation
_STEP = 1.5
# Unchanged rows vary more than replicates do: by a factor, or by an amount counted in typical standard errors.
_BACKGROUND = np.array([[1.0, 0.0], [1.4, 0.0], [1.0, 1.0], [1.0, 2.0]])


@kernel
def _interpolate(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Bilinear look-up at fractional positions, held at the table's edges."""
    out = np.full(len(rows), np.nan)
    for i in range(len(rows)):
        if rows[i] == rows[i] and columns[i] == columns[i]:
            y, x = min(max(rows[i], 0.0), table.shape[0] - 1.0), min(max(columns[i], 0.0), table.shape[1] - 1.0)
            r, c = min(int(y), table.shape[0] - 2), min(int(x), table.shape[1] - 2)
            near = table[r, c] + (x - c) * (table[r, c + 1] - table[r, c])
            far = table[r + 1, c] + (x - c) * (table[r + 1, c + 1] - table[r + 1, c])
            out[i] = near + (y - r) * (far - near)
    return out


def _positions(change: np.ndarray, error: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = (np.log(error) - span[0]) * ((_ERROR_KNOTS - 1) / (span[1] - span[0]))
    return rows, (np.arcsinh(change / error) - _T_AXIS[0]) / (_T_AXIS[1] - _T_AXIS[0])


def _student(t: np.ndarray, centre: np.ndarray, scale: np.ndarray, df: float) -> np.ndarray:
    return np.maximum((1 + ((t - centre) / scale) ** 2 / df) ** (-(df + 1) / 2) / scale, 1e-200)


def _log_odds_table(change: np.ndarray, error: np.ndarray, df: float) -> tuple[np.ndarray, np.ndarray]:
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
    sizes = _SMALLEST_EFFECT * width * _STEP ** np.arange(12)
    sizes = np.r_[sizes, -sizes][:, None, None]
    centres = np.concatenate([sizes * np.median(error) / errors, sizes * np.ones_like(errors)])
    changed = _student(t, centres, np.hypot(width, _SPREAD * centres), df)
    factor, amount = _BACKGROUND.T[:, :, None, None]
    unchanged = _student(t, np.zeros(1), width * np.hypot(factor, amount * np.median(error) / errors), df)

    rows, columns = (np.rint(position).astype(int) for position in _positions(change, error, span))
    cells, counts = np.unique(rows * len(t) + np.clip(columns, 0, len(t) - 1), return_counts=True)
    density = np.concatenate([unchanged, changed])
    start = np.r_[np.full(len(unchanged), 3.0), np.full(len(changed), 1 / len(changed))]
    weights = mixture_weights(density.reshape(len(density), -1)[:, cells], counts, start)
    # One imagined row, spread over all effects, keeps a direction that the data lacks from being ruled out.
    effects = weights[len(unchanged) :] + 1 / (len(change) * len(changed))
    table = np.log(np.tensordot(effects, changed, 1)) - np.log(np.tensordot(weights[: len(unchanged)], unchanged, 1))
    # Far out the ratio of two heavy tails levels off or falls; a larger change must never score less.
    middle = len(t) // 2
    table[:, middle:] = np.maximum.accumulate(table[:, middle:], 1)
    table[:, middle::-1] = np.maximum.accumulate(table[:, middle::-1], 1)
    # Among rows that surely changed the odds say little, so they are multiplied by the squared size of the change.
    return table + np.log1p((t * errors / np.median(error)) ** 2), span


class EmpiricalBayes(Family):
    """The log odds that a row changed, weighted by the size of the change; the largest over the comparisons."""

    name = "empirical_bayes"
    kinds = ("conditions",)
    unsigned = True
    discounts_background = True

    def fit(self, view: ConditionsView, seed: int) -> State:
        prior, df = view.shared(noise_prior), typical_df(view)
        fits = [_log_odds_table(d, se, df) for d, se in zip(*view.shared(moderated_contrasts, prior), strict=True)]
        tables, spans = zip(*fits, strict=True)
        return {"prior": prior, "tables": np.array(tables), "spans": np.array(spans)}

    def score(self, view: ConditionsView, state: State) -> np.ndarray:
        parts = zip(state["tables"], state["spans"], *view.shared(moderated_contrasts, state["prior"]), strict=True)
        return np.fmax.reduce([_interpolate(table, *_positions(d, se, span)) for table, span, d, se in parts])

    def describe(self, view: ConditionsView) -> str:
        return f"show the strongest evidence of a real change between {all_conditions(view)}"
