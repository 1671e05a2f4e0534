"""What identifies a row that has no id of its own: its content, and never its place in the file."""

import numpy as np
import pandas as pd

from rulemine.io.grid import Grid
from rulemine.io.names import fold

_DIGITS = 12  # of a number, which any export keeps


def counts_rows(grid: Grid, name: str) -> bool:
    """Whether a column only numbers the rows in the file's order, as R and pandas write one."""
    cells = grid.columns[name]
    if cells.dtype == object:
        cells = pd.to_numeric(cells, errors="coerce") if cells[0].strip() in ("0", "1") else np.zeros(0)
    return len(cells) > 1 and cells[0] in (0, 1) and bool((np.diff(cells) == 1).all())


def content_keys(grid: Grid) -> np.ndarray:
    """A text for each row that its cells alone decide. Equal rows get -2, -3 and so on, in the file's order."""
    hashes = np.zeros(len(grid), np.uint64)
    for name in sorted(grid.columns, key=fold):
        if not counts_rows(grid, name):
            hashes = pd.util.hash_array(hashes ^ _hashed(grid, name)) + np.uint64(1)
    keys = np.array([f"r{value:016x}" for value in hashes.tolist()], object)
    copy = pd.Series(hashes).groupby(hashes).cumcount().to_numpy()
    keys[copy > 0] += [f"-{number + 1}" for number in copy[copy > 0]]
    return keys


def _hashed(grid: Grid, name: str) -> np.ndarray:
    if grid.columns[name].dtype == object:
        codes, distinct = pd.factorize(grid.columns[name])
        return pd.util.hash_array(np.array([cell.strip() for cell in distinct], object), categorize=False)[codes]
    mantissa, exponent = np.frexp(np.nan_to_num(grid.columns[name], nan=np.pi) + 0.0)
    return pd.util.hash_array(np.ldexp(mantissa.round(_DIGITS), exponent))
