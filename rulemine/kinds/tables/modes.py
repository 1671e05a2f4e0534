"""Classes that show in one column only, as a separate mode.

A null that keeps every column's distribution would keep such a class too, so it is fitted without these rows.
"""

import numpy as np

from rulemine.data.view import TableView
from rulemine.engines.conjunctions.towers import suspect_signs
from rulemine.stats.modes import upper_mode

_LARGEST_SHARE = 1 / 3  # of the rows. More are a part of the population, not exceptions
_SMALL_P = 0.1  # the largest p-value that is commonly taken for a finding
_LEVEL = 1e-3  # over all columns and sides; it is this low because one column's many windows are not counted apart


def separate_modes(view: TableView, *, of_scores: bool = False) -> np.ndarray:
    """The rows that a single peak per column does not account for. None, if they are too many to be exceptions."""
    rows = np.zeros(view.size, bool)
    for mode in column_modes(view, of_scores=of_scores).values():
        rows[mode] = True
    return rows if rows.mean() <= _LARGEST_SHARE else np.zeros(view.size, bool)


def column_modes(view: TableView, *, of_scores: bool = False) -> dict[int, np.ndarray]:
    """For each column that has separate modes, their rows.

    Adjusted p-values form clusters even on noise, so in scores that may be p-values a mode must lie at small values.
    """
    modes: dict[int, np.ndarray] = {}
    for i, (column, values) in enumerate(zip(view.columns, view.values, strict=True)):
        if column.type != "numeric":
            continue
        for sign in suspect_signs(column.suspect):
            mode = upper_mode(sign * values, _LEVEL / (2 * len(view.names)))
            p_values = of_scores and sign < 0 and not ((values < 0) | (values > 1)).any()
            if len(mode) and not (p_values and np.median(values[mode]) > _SMALL_P):
                modes[i] = np.union1d(modes.get(i, mode), mode)
    return modes
