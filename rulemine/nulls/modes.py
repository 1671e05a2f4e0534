"""Classes that show in one column only, as a separate mode.

A null that keeps every column's distribution would keep such a class too, so it is fitted without these rows.
"""

import numpy as np
from scipy.special import bdtr

from rulemine.data.view import TableView

_FEWEST_VALUES = 20  # distinct ones; with fewer, any gap is part of the column's coding
_FEWEST_ROWS = 10
_CANDIDATES = 30
_LEVEL = 1e-3  # over all columns, sides and candidate sizes
_DEEPEST_SHOULDER = 0.4  # a valley is at most this dense, relative to the mode beyond it


def separate_modes(view: TableView) -> np.ndarray:
    """The rows that a single peak per column does not account for. They stay a minority."""
    found = []
    for column, values in zip(view.columns, view.values, strict=True):
        if column.type == "numeric":
            signs = {"high": [1], "low": [-1]}.get(str(column.suspect), [1, -1])
            found += [mode for sign in signs if (mode := _upper_mode(sign * values))]
    rows = np.zeros(view.size, bool)
    for p_value, members in sorted(found, key=lambda mode: mode[0]):
        if p_value * 2 * _CANDIDATES * len(view.names) < _LEVEL and rows.sum() + (~rows[members]).sum() < view.size / 2:
            rows[members] = True
    return rows


def _upper_mode(values: np.ndarray) -> tuple[float, np.ndarray] | None:
    """Compare the rows in a window on a candidate mode with those in an equal window on the valley before it."""
    order = np.argsort(values, kind="stable")[: np.isfinite(values).sum()]
    x = values[order]
    steps = np.diff(np.unique(x))
    if len(steps) < _FEWEST_VALUES or len(x) < 4 * _FEWEST_ROWS:
        return None
    size = np.geomspace(_FEWEST_ROWS, len(x) // 2, _CANDIDATES).astype(int)
    start = len(x) - size
    low, high = x[start + size // 8], x[-1 - size // 8]
    # A window spans several steps of the column's rounding, so that heaps at round numbers are no modes.
    width = np.maximum(high - low, np.maximum(4 * np.median(steps), (x[3 * start // 4] - x[start // 4]) / 2))
    end = np.minimum((x[start - 1] + x[start] + width) / 2, low)
    peak = np.searchsorted(x, low + width, "right") - np.searchsorted(x, low)
    valley = np.searchsorted(x, end) - np.searchsorted(x, end - width)
    before = np.searchsorted(x, end - width)
    separate = (valley <= _DEEPEST_SHOULDER * peak) & (before > len(x) / 3)
    p_values = np.where(separate, bdtr(valley, valley + peak, 0.5), 1)
    best = np.lexsort((valley - peak, p_values))[0]
    if not separate[best]:
        return None
    beyond = order[np.searchsorted(x, end[best] - width[best] / 2) :]
    # The valley's density could go on without a second mode, so that share of the rows stays.
    stays = np.diff(np.floor(np.arange(len(beyond) + 1) * valley[best] / peak[best])) > 0
    return float(p_values[best]), beyond[~stays]
