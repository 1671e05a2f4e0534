"""Rows that lie apart in a single column: a separate mode, or a few extreme values.

A null that keeps every column's distribution would keep such a class too, so it is fitted without these rows.
"""

from dataclasses import dataclass

import numpy as np

from rulemine.data.view import TableView
from rulemine.stats.extremes import beyond_leap
from rulemine.stats.modes import upper_mode

LARGEST_MODE = 1 / 3  # of the rows. More are a part of the population, not a class
# Both levels are over all columns and sides, and small parts of the 5% of runs on noise that may give a rule.
_MODE_LEVEL, _EXTREME_LEVEL = 1e-3, 0.005


@dataclass(frozen=True)
class Apart:
    column: str
    sign: int  # 1 above the other rows, and -1 below
    rows: np.ndarray  # their positions


def separate_modes(view: TableView) -> list[Apart]:
    level = _MODE_LEVEL / (2 * len(view.names))
    found = (Apart(name, sign, upper_mode(sign * values, level)) for name, sign, values in _sides(view))
    return [mode for mode in found if 0 < len(mode.rows) <= LARGEST_MODE * view.size]


def extreme_values(view: TableView) -> list[Apart]:
    """Those with the most rows come first."""
    level = _EXTREME_LEVEL / (2 * len(view.names))
    found = (Apart(name, sign, beyond_leap(sign * values, level)) for name, sign, values in _sides(view))
    return sorted((extreme for extreme in found if len(extreme.rows)), key=lambda extreme: -len(extreme.rows))


def _sides(view: TableView) -> list[tuple[str, int, np.ndarray]]:
    """Each side of a numeric column that `suspect` allows."""
    return [
        (column.name, sign, values)
        for column, values in zip(view.columns, view.values, strict=True)
        if column.type == "numeric"
        for sign in {"high": [1], "low": [-1]}.get(str(column.suspect), [1, -1])
    ]
