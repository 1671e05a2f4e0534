"""Columns that the file does not have: those of other files, found by a key, and an id made of several columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from rulemine.data.stack import in_notation
from rulemine.errors import RulemineError, listing
from rulemine.io.cells import GAPS
from rulemine.io.grid import Grid
from rulemine.io.names import expand, find, fold, require
from rulemine.io.reading import read_grid
from rulemine.spec.data import ID_JOIN, DataSpec, Lookup

_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0)?")


@dataclass(frozen=True)
class LookupTable:
    """A file of `data.lookups`, with no more columns than are used."""

    grid: Grid
    on: Mapping[str, str]  # the data's columns, to this file's
    names: Mapping[str, str]  # what the data calls each column that it gains, to this file's name for it

    def from_file(self, path: Path, stated: Lookup) -> "LookupTable":
        """The same columns, as the file has them today."""
        grid = read_grid(path, stated, list(self.on.values()), any_sheet=True)
        on, names = (
            {own: require(name, grid.columns, "data.lookups", grid.label) for own, name in pairs.items()}
            for pairs in (self.on, self.names)
        )
        return LookupTable(grid, on, names)


def read_lookup(stated: Lookup, path: Path, data: Grid) -> LookupTable:
    """A column whose name the data already has gets the file's name in front, as in `vendors_City`."""
    grid = read_grid(path, stated, list(stated.on.values()), any_sheet=True)
    on = {
        require(own, data.columns, "data.lookups", data.label): require(name, grid.columns, "data.lookups", grid.label)
        for own, name in stated.on.items()
    }
    others = [name for name in grid.columns if name not in (*on.values(), grid.row_names)]
    wanted = expand(stated.columns, grid.columns, "data.lookups", grid.label) if stated.columns else others
    stem, names = PurePath(grid.label).name.partition(".")[0], dict[str, str]()
    for name in wanted or on.values():
        own = name
        while find(own, [*data.columns, *names]):
            own = f"{stem}_{own}"
        names[own] = name
    used = {name: grid.columns[name] for name in (*on.values(), *names.values())}
    return LookupTable(replace(grid, columns=used), on, names)


def with_lookup(data: Grid, table: LookupTable) -> Grid:
    """The data with the table's columns, which are empty where a row has no match."""
    other, own_keys = table.grid, [require(name, data.columns, "data.lookups", data.label) for name in table.on]
    ours, theirs = _keys(data, own_keys), _keys(other, list(table.on.values()))
    repeated = theirs.duplicated(keep=False) & (theirs != "")
    if (multiplying := repeated & theirs.isin(ours)).any():
        rows = np.asarray(theirs == theirs[multiplying][0])
        key = " / ".join(other.trimmed(name)[rows][0] for name in table.on.values())
        raise RulemineError(
            f"{other.label} repeats the key '{key}' on {other.places(rows)}, so the lookup would multiply rows of "
            f"{data.label}. Keep one row for each {listing(table.on.values())}, or add a column to `on`."
        )
    usable = np.flatnonzero(~repeated & (theirs != ""))
    match = np.r_[usable, -1][theirs[usable].get_indexer(ours)]

    def text(name: str) -> np.ndarray:
        if name not in table.names:
            return data.reread(name)
        return np.append(in_notation(other, table.names[name], data.decimal), np.array([""], object))[match]

    added = {
        own: text(own) if other.columns[name].dtype == object else np.append(other.columns[name], np.nan)[match]
        for own, name in table.names.items()
    }
    notes = [*other.warnings, *_unmatched(data, own_keys, match < 0, other.label)]
    if renamed := [own for own, name in table.names.items() if fold(own) != fold(name)]:
        notes.append(f"Columns of {other.label} whose names the data has too are called {listing(renamed)}.")
    columns, warnings = data.columns | added, (*data.warnings, *notes)
    return replace(data, columns=columns, reread=text, added=data.added | set(added), warnings=warnings)


def _keys(grid: Grid, names: Sequence[str]) -> pd.Index:
    """A key is the same whatever its letter case, its spaces and the zeros that a spreadsheet drops."""
    keys, lacking = np.full(len(grid), "", object), np.zeros(len(grid), bool)
    for name in names:
        codes, distinct = pd.factorize(grid.text(name))
        folded = ["" if cell.strip() in GAPS else fold(cell) for cell in distinct]
        plain = np.array([whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key for key in folded], object)
        keys, lacking = keys + "\t" + plain[codes], lacking | (plain == "")[codes]
    return pd.Index(np.where(lacking, "", keys), dtype=object)


def _unmatched(data: Grid, keys: Sequence[str], rows: np.ndarray, label: str) -> list[str]:
    """It quotes no key, which may be a bank account."""
    current = data.current
    if not (count := np.count_nonzero(rows & current)):
        return []
    return [
        f"{count:,} of the {current.sum():,} rows have no match in {label} by {listing(keys)} "
        f"({data.places(rows & current, 3)}), so its columns are empty there."
    ]


def id_parts(spec: DataSpec, grid: Grid) -> list[str]:
    """The columns that form the id, if it has several and the grid has them all."""
    parts = [find(part, grid.columns) for part in (spec.id or "").split(ID_JOIN)]
    return [part for part in parts if part] if len(parts) > 1 and all(parts) else []


def with_compound_id(spec: DataSpec, grid: Grid) -> Grid:
    if spec.id is None or find(spec.id, grid.columns) or not (parts := id_parts(spec, grid)):
        return grid
    rows = zip(*map(grid.trimmed, parts), strict=True)
    ids = np.array([ID_JOIN.join(row) if any(row) else "" for row in rows], object)
    return replace(grid, columns=grid.columns | {spec.id: ids}, added=grid.added | {spec.id})
