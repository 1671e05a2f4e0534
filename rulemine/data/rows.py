"""The rows of a Grid: which are dropped, what they are called, and their order."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, require
from rulemine.spec.data import ID_JOIN, DataSpec, Drop

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_EXCEL_DATE = re.compile(rf"\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d|\d{{4}}-(?:03|09|10|12)-\d\d", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
COUNTER_SUMMARIES = frozenset(  # HTSeq's and STAR's
    {"__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"}
    | {"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"}
)


def dropped_rows(grid: Grid, rules: Iterable[Drop]) -> np.ndarray:
    dropped = np.zeros(len(grid), dtype=bool)
    for rule in _unspent(grid, rules):
        dropped |= grid.holds(require(rule.column, grid.columns, "data.drop", grid.label), rule.values)
    return dropped


def _unspent(grid: Grid, rules: Iterable[Drop]) -> list[Drop]:
    return [rule for rule in rules if rule.column not in grid.spent]


def near_misses(grid: Grid, rules: Iterable[Drop]) -> list[str]:
    """Warnings for rows that `drop` left in the grid only because of their letter case."""
    notes = []
    for rule in _unspent(grid, rules):
        name = require(rule.column, grid.columns, "data.drop", grid.label)
        wanted = {fold(value) for value in rule.values if isinstance(value, str)}
        if near := sorted(cell for cell in set(grid.text(name)) if fold(cell) in wanted):
            notes.append(f"Rows with {listing(near)} in '{name}' were kept: `drop` lists another spelling.")
    return notes


def id_column(spec: DataSpec, grid: Grid, taken: Collection[str] = ()) -> str | None:
    """The column that names the rows, or None to number them. Columns in `taken` have another use."""
    if spec.id is not None:
        for part in () if find(spec.id, grid.columns) else spec.id.split(ID_JOIN):
            require(part, grid.columns, "data.id", grid.label)
        return require(spec.id, grid.columns, "data.id", grid.label)
    free = [name for name in grid.columns if name not in taken and name != grid.row_names]
    called_id = next((name for name in sorted(free) if fold(name) == "id"), None)
    if spec.kind == "table":
        return called_id or grid.row_names
    text = [name for name in free if grid.columns[name].dtype == object and not grid.is_numeric(name)]
    first = free[0] if free and free[0] in text else None
    if grid.row_names is not None:
        # R and pandas also write row numbers in front of a column of real ids.
        return first if first and grid.is_numeric(grid.row_names) and is_key(grid, first) else grid.row_names
    return first or called_id or next((name for name in text if len(text) == 1 and is_key(grid, name)), None)


def is_key(grid: Grid, name: str) -> bool:
    """Whether every row has a value of its own."""
    return len(set(grid.trimmed(name)) - {""}) == len(grid)


def read_ids(grid: Grid, name: str | None) -> np.ndarray:
    if name is None:
        numbers = np.arange(len(grid)) - np.searchsorted(grid.batch_numbers, grid.batch_numbers) + 1
        return np.array(list(map(str, numbers.tolist())), dtype=object)
    return grid.trimmed(name)


def check_ids(ids: np.ndarray, grid: Grid, name: str, keep: bool) -> list[str]:
    """Refuse empty and repeated ids unless they are to be kept, and return warnings about the ids."""
    notes = []
    marked = [cell for cell in ids if "-" in cell or "+" in cell]
    if dates := _damaged(ids, marked, _EXCEL_DATE):
        notes.append(f"Some ids look like names that Excel turned into dates: {listing(dates, most=30)}.")
    if rounded := _damaged(ids, marked, _ROUNDED):
        notes.append(f"Some ids look like codes that Excel turned into rounded numbers: {listing(rounded)}.")
    empty = ids == ""
    repeats = pd.unique(ids[pd.Index(ids, dtype=object).duplicated() & ~empty])
    if keep:
        if len(repeats):
            notes.append(f"Repeated ids were kept, with #2, #3 and so on added: {listing(sorted(repeats))}.")
        if empty.any():
            notes.append(f"Rows without an id ({empty.sum():,}) were kept, as #1, #2 and so on.")
        return notes
    advice = 'Set duplicates = "keep" to keep every row, or set `id` to another column or to several.'
    if 2 * len(repeats) > len(set(ids)):
        advice += ' If there is one row for each object and sample, set layout = "long".'
    if len(repeats):
        shown = "; ".join(f"'{repeat}' on {grid.places(ids == repeat)}" for repeat in repeats[:5])
        more = f"; and {len(repeats) - 5:,} more" if len(repeats) > 5 else ""
        raise RulemineError(" ".join([f"{grid.label} repeats ids in column '{name}': {shown}{more}.", advice, *notes]))
    if np.flatnonzero(empty).tolist() == [0]:
        advice = f'If it holds units, remove it or set drop = [{{ column = "{name}", in = [""] }}]. Else give it an id.'
    if empty.any():
        raise RulemineError(f"{grid.label} has no id in column '{name}' on {grid.places(empty)}. {advice}")
    return notes


def _damaged(ids: np.ndarray, suspects: list[str], pattern: re.Pattern[str]) -> list[str]:
    found = set(filter(pattern.fullmatch, suspects))
    # When the other ids are numbers and dates too, these are meant.
    return sorted(found) if found and any(i[:1].isalpha() and i not in found for i in ids) else []


def canonical_order(content: Iterable[np.ndarray], tie_breaks: Sequence[np.ndarray]) -> np.ndarray:
    """An order that depends only on what the rows hold: a hash of the numbers, then the text."""
    hashes = np.zeros(len(tie_breaks[0]), dtype=np.uint64)
    for values in content:
        same_bits = np.where(np.isnan(values), np.nan, values + 0.0)  # one NaN and one zero
        own = pd.util.hash_array(same_bits.view(np.uint64))
        hashes += pd.util.hash_array(own ^ own.sum())  # a column is known by its values, and not by its name or place
    tied = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    keys = list(zip(*(text[tied] for text in tie_breaks), strict=True))
    ranks = np.zeros(len(hashes), dtype=np.int64)
    ranks[tied[sorted(range(len(tied)), key=keys.__getitem__)]] = np.arange(len(tied))
    return np.lexsort((ranks, hashes))


def made_unique(ids: np.ndarray) -> np.ndarray:
    """The ids with #2, #3 and so on after each repeat."""
    ids, taken, last = ids.copy(), set(ids), {"": 0}
    for row in np.flatnonzero(pd.Index(ids, dtype=object).duplicated() | (ids == "")):
        stem = ids[row]
        while ids[row] in taken:
            last[stem] = last.get(stem, 1) + 1
            ids[row] = f"{stem}#{last[stem]}"
        taken.add(ids[row])
    return ids
