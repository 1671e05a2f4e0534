"""What identifies a row that has no id of its own: its content, and never its place in the file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.io.grid import Grid
from rulemine.io.names import fold
from rulemine.spec.data import DataSpec

_FEWEST_AGAIN = 20  # rows. Fewer exact copies in one file may well be so many payments made twice
_DIGITS = 12  # of a number, which any export keeps


def counts_rows(grid: Grid, name: str) -> bool:
    """Whether a column only numbers the rows in the file's order, as R and pandas write one."""
    cells = grid.columns[name]
    if cells.dtype == object:
        cells = pd.to_numeric(cells, errors="coerce") if cells[0].strip() in ("0", "1") else np.zeros(0)
    return len(cells) > 1 and cells[0] in (0, 1) and bool((np.diff(cells) == 1).all())


def own_columns(spec: DataSpec, grid: Grid) -> Grid:
    """Without the columns that are looked up or derived, which can change while the row stays the same."""
    others = {*grid.added, *spec.derived}
    return replace(grid, columns={name: cells for name, cells in grid.columns.items() if name not in others})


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


def seen_before(old: np.ndarray, new: np.ndarray, *, with_ids: bool, batches: np.ndarray | None = None) -> np.ndarray:
    """For each new row the position of the old one that it is, or -1. Equal rows have equal numbers.

    Without ids, a copy of an old row is a second event, unless so many come again that the file must be an old one.
    `batches` says which old rows came in one file.

    >>> seen_before(np.array([7, 8, 9]), np.array([8, 8, 5]), with_ids=True)
    array([ 1, -1, -1])
    """
    first, second = (pd.MultiIndex.from_arrays([rows, _copies(rows)]) for rows in (old, new))
    found = np.asarray(first.get_indexer(second))
    if with_ids:
        return found
    batches = np.zeros(len(old), int) if batches is None else batches
    sizes = np.bincount(batches)
    again = np.bincount(batches[found[found >= 0]], minlength=len(sizes))
    comes_again = again >= np.minimum(sizes, np.maximum(_FEWEST_AGAIN, np.minimum(sizes, len(new)) / 2))
    return np.where(np.append(comes_again[batches], False)[found], found, -1)


def first_seen(rows: np.ndarray, batches: np.ndarray, *, with_ids: bool) -> np.ndarray:
    """For each row the position at which it first came, which is its own unless an earlier batch had it.

    Args:
        rows: Equal rows have equal numbers.
        batches: Of each row, ascending. The run's own rows have 0.
        with_ids: Whether an id went into the numbers.

    >>> first_seen(np.array([7, 8, 8, 5, 5, 5]), np.array([0, 0, 1, 1, 2, 2]), with_ids=True)
    array([0, 1, 1, 3, 3, 5])
    """
    first = np.arange(len(rows))
    for batch in np.unique(batches)[1:]:
        own = np.flatnonzero(batches == batch)
        earlier = np.flatnonzero((batches < batch) & (first == np.arange(len(rows))))
        found = seen_before(rows[earlier], rows[own], with_ids=with_ids, batches=batches[earlier])
        first[own[found >= 0]] = earlier[found[found >= 0]]
    return first


def _copies(numbers: np.ndarray) -> np.ndarray:
    """How many equal numbers stand before each."""
    return pd.Series(numbers).groupby(numbers).cumcount().to_numpy()


def _hashed(grid: Grid, name: str) -> np.ndarray:
    """A number hashes alike among words, since one word in the next export makes the whole column text."""
    if grid.columns[name].dtype != object:
        return _hashed_numbers(grid.columns[name])
    codes, distinct = grid.distinct(name)
    texts = np.array([cell.strip() for cell in distinct], object)
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    is_number = (np.abs(numbers) < 10.0**_DIGITS) | (texts == "")
    hashes = pd.util.hash_array(texts, categorize=False)
    hashes[is_number] = _hashed_numbers(numbers[is_number])
    return hashes[codes]


def _hashed_numbers(numbers: np.ndarray) -> np.ndarray:
    mantissa, exponent = np.frexp(np.nan_to_num(numbers, nan=np.pi) + 0.0)
    return pd.util.hash_array(np.ldexp(mantissa.round(_DIGITS), exponent))
