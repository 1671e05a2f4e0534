"""New rows, read under the types and levels of an earlier run."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data import rows
from rulemine.data.columns import recoded, text_column
from rulemine.data.dataset import Column
from rulemine.data.lookup import with_compound_id, with_lookup
from rulemine.data.source import Later, Source, read_source
from rulemine.data.spelling import respell_missing
from rulemine.data.stack import stack_files, stacked
from rulemine.errors import RulemineError, listing
from rulemine.io.cells import truth
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.names import find, matching, require
from rulemine.spec.data import DataSpec
from rulemine.spec.layout import LayoutKeys
from rulemine.spec.paths import matching_files
from rulemine.spec.section import FileFormat

UNSEEN = -1


@dataclass(frozen=True)
class NewRows:
    """Every row of a file, in its order."""

    ids: np.ndarray
    dropped: np.ndarray  # the rows that `drop` names; their values are all NaN
    columns: tuple[Column, ...]
    text: dict[str, np.ndarray]
    grid: Grid
    warnings: tuple[str, ...] = ()


def load_again(spec: DataSpec, source: Source, wanted: Sequence[Column], *, extra_text: Sequence[str] = ()) -> NewRows:
    """Read the `wanted` columns, and those of `extra_text` that exist. An unseen category gets the code -1."""
    grid = grid_again(spec, source, [column.name for column in wanted])
    return _new_rows(spec, grid, wanted, extra_text)


def grid_again(spec: DataSpec, source: Source, expected: Sequence[str]) -> Grid:
    """The rows with the columns that the run added, behind any remembered ones."""
    later = source if isinstance(source, Later) else None
    lookups = later.lookups if later else ()
    looked_up = {name for table in lookups for name in table.names}
    rows_alone = source.rows if isinstance(source, Later) else source
    grid = _read_again(spec, rows_alone, [name for name in expected if name not in looked_up])
    if later and later.remembered:
        batches = [*later.remembered, grid]
        grid = replace(stacked(batches, grid), batches=np.repeat(np.arange(len(batches)) + 1, list(map(len, batches))))
    for table in lookups:
        lacking = {own: name for own, name in table.names.items() if not find(own, grid.columns)}
        has_keys = all(find(name, grid.columns) for name in table.on)
        if lacking and (has_keys or lacking.keys() & set(expected)):
            grid = with_lookup(grid, replace(table, names=lacking))
    return with_compound_id(spec, grid)


def _read_again(spec: DataSpec, source: Path | pd.DataFrame | Grid, expected: Sequence[str]) -> Grid:
    """The spec's format and layout describe the original file, and a new one need not share them."""
    source = Path(source) if isinstance(source, str | os.PathLike) else source
    keys = (*FileFormat.model_fields, *LayoutKeys.model_fields)
    plain = spec.model_copy(update={key: None for key in keys if key != "encoding"})
    files: list[Path | pd.DataFrame | Grid] = [source]
    if isinstance(source, Path) and spec.kind == "table":
        files = [Path(name) for name in matching_files(Path(), str(source))]
    faults = []
    for stated in [spec] if plain == spec else [spec, plain]:
        try:
            grid = stack_files([read_source(stated, file, expected) for file in files])
            for name in expected:
                require(name, grid.columns, "The rule", grid.label)
            return grid
        except RulemineError as fault:
            faults.append(str(fault))
    raise RulemineError(" Read without the spec's format keys: ".join(dict.fromkeys(faults)))


def dropped_again(spec: DataSpec, grid: Grid) -> np.ndarray:
    """With `files`, the columns that `drop` tests belong to the separate files."""
    return rows.dropped_rows(grid, [rule for rule in spec.drop if not spec.files or find(rule.column, grid.columns)])


def _new_rows(spec: DataSpec, grid: Grid, wanted: Sequence[Column], extra_text: Sequence[str]) -> NewRows:
    names = [require(column.name, grid.columns, "The rule", grid.label) for column in wanted]
    grid = replace(grid, low_ends=frozenset(n for c, n in zip(wanted, names, strict=True) if c.suspect == "low"))
    spec = spec.model_copy(update={"missing": respell_missing(spec, grid.columns)})

    if spec.id is None:
        annotations = [name for pattern in spec.annotations for name in matching(pattern, grid.columns)]
        key = rows.id_column(spec, grid, taken=[*names, *annotations])
    else:
        key = find(spec.id, grid.columns) or grid.row_names
    dropped = dropped_again(spec, grid)
    dropped |= pd.Index(rows.read_ids(grid, key), dtype=object).isin(rows.COUNTER_SUMMARIES)
    kept = grid.take(~dropped) if dropped.any() else grid

    columns, notes = [], list(grid.warnings)
    if key is None and spec.id not in (None, ROW_NAMES):
        notes.append(f"{grid.label} has no column '{spec.id}', so its rows are numbered.")
    for frozen, name in zip(wanted, names, strict=True):
        values = np.full(len(grid), np.nan)
        if frozen.type == "numeric":
            values[~dropped] = kept.numbers(name, spec.missing.get(name, ()))
        else:
            values[~dropped], unseen = _codes(
                frozen, text_column(kept, name, spec.missing.get(name, ()), frozen.levels)
            )
            if unseen and not frozen.partial:
                notes.append(f"Column '{name}' has categories that the rule has not seen: {listing(unseen)}.")
        columns.append(replace(frozen, values=values))
    numeric = [name for frozen, name in zip(wanted, names, strict=True) if frozen.type == "numeric"]
    notes += kept.remarks(numeric, spec.missing)
    text = {name: grid.trimmed(found) for name in extra_text if (found := find(name, grid.columns)) is not None}
    return NewRows(rows.read_ids(grid, key), dropped, tuple(columns), text, grid, tuple(notes))


def with_only_levels(column: Column, named: Collection[str]) -> Column:
    """The column with these levels, and with those that must not be taken for another spelling of them."""
    meanings = {_meaning(level, column) for level in named}
    alike = {level for level in column.levels if _meaning(level, column) in meanings}
    return replace(column, levels=tuple(sorted({*named, *alike})) or ("",), partial=True)


def _codes(frozen: Column, new: Column) -> tuple[np.ndarray, list[str]]:
    """The new cells as positions in the frozen levels, and the categories that have none."""
    # Another program may write TRUE or 1 for yes, and 7.0 for the code 7.
    meanings = [_meaning(level, frozen) for level in frozen.levels]
    counts = Counter(meanings)
    by_meaning = {meaning: code for code, meaning in enumerate(meanings) if counts[meaning] == 1}
    by_spelling = {level: code for code, level in enumerate(frozen.levels)}
    codes = [by_spelling.get(level, by_meaning.get(_meaning(level, frozen), UNSEEN)) for level in new.levels]
    unseen = [level for level, code in zip(new.levels, codes, strict=True) if code == UNSEEN]
    return recoded(new, frozen.levels, codes).values, unseen


def _meaning(level: str, column: Column) -> object:
    if column.type == "boolean" and (side := truth(level)) is not None:
        return side
    if re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?", level):
        return Decimal(level)
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", level))
