"""What identifies a row that has no id of its own: its content, and never its place in the file."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rulemine.io.grid import Grid
from rulemine.io.names import fold

_FEWEST_AGAIN = 20  # rows. Fewer exact copies in one file may well be so many payments made twice
_DIGITS = 12  # of a number, which any export keeps


def counts_rows(grid: Grid, name: str) -> bool:
    """Whether a column only numbers the rows in the file's order, as R and pandas write one."""
    cells = grid.columns[name]
    if cells.dtype == object:
        cells = pd.to_numeric(cells, errors="coerce") if cells[0].strip() in ("0", "1") else np.zeros(0)
    return len(cells) > 1 and cells[0] in (0, 1) and bool((np.diff(cells) == 1).all())


def content_keys(grid: Grid) -> np.ndarray:
    """A text for each row that its cells alone decide. Equal rows get -2, -3 and so on, in the file's order."""
    hashes = content_hashes(grid, [name for name in grid.columns if not counts_rows(grid, name)])
    keys, copy = np.array([f"r{value:016x}" for value in hashes.tolist()], object), _copies(hashes)
    keys[copy > 0] += [f"-{number + 1}" for number in copy[copy > 0]]
    return keys


def content_hashes(grid: Grid, names: Iterable[str]) -> np.ndarray:
    hashes = np.zeros(len(grid), np.uint64)
    for name in sorted(names, key=fold):
        hashes = pd.util.hash_array(hashes ^ _hashed(grid, name)) + np.uint64(1)
    return hashes


def seen_before(old: np.ndarray, new: np.ndarray, *, with_ids: bool) -> np.ndarray:
    """For each new row the position of the old one that it is, or -1. Equal rows have equal numbers.

    Without ids, a copy of an old row is a second event, unless so many come again that the file must be an old one.

    >>> seen_before(np.array([7, 8, 9]), np.array([8, 8, 5]), with_ids=True)
    array([ 1, -1, -1])
    """
    first, second = (pd.MultiIndex.from_arrays([rows, _copies(rows)]) for rows in (old, new))
    found = np.asarray(first.get_indexer(second))
    again = np.count_nonzero(found >= 0)
    if with_ids or again >= min(len(old), max(_FEWEST_AGAIN, min(len(old), len(new)) / 2)):
        return found
    return np.full(len(new), -1)


def _copies(numbers: np.ndarray) -> np.ndarray:
    """How many equal numbers stand before each."""
    return pd.Series(numbers).groupby(numbers).cumcount().to_numpy()


def _hashed(grid: Grid, name: str) -> np.ndarray:
    if grid.columns[name].dtype == object:
        codes, distinct = pd.factorize(grid.columns[name])
        return pd.util.hash_array(np.array([cell.strip() for cell in distinct], object), categorize=False)[codes]
    mantissa, exponent = np.frexp(np.nan_to_num(grid.columns[name], nan=np.pi) + 0.0)
    return pd.util.hash_array(np.ldexp(mantissa.round(_DIGITS), exponent))
