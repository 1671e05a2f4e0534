"""The steps of reading that every kind shares: the file, its objects, and their order."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data import rows
from rulemine.data.dataset import B, Dataset
from rulemine.data.evaluate import with_expression_columns
from rulemine.data.identity import content_keys, counts_rows, own_columns
from rulemine.data.lookup import LookupTable, id_parts, read_lookup, with_compound_id, with_lookup
from rulemine.data.source import read_source, with_annotation_file
from rulemine.data.spelling import respell
from rulemine.data.stack import stack_files
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid, check_size
from rulemine.io.names import find, matching
from rulemine.spec.data import DataSpec
from rulemine.spec.paths import locate

MIN_OBJECTS = 10  # with fewer, the shortest top list of an overlap curve would hold over half of them


@dataclass
class Account:
    """What there is to say about the reading so far."""

    dropped: int = 0
    understood: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    lookups: list[LookupTable] = field(default_factory=list)


@dataclass(frozen=True)
class Objects:
    """The rows that are not dropped, in the file's order."""

    spec: DataSpec  # spelled as the file is, with `id` filled in
    grid: Grid
    ids: np.ndarray
    numbered: bool = False  # whether the ids only count the rows of the file

    @property
    def reserved(self) -> set[str]:
        """The columns that name or annotate the objects, and are never scored."""
        names = (self.spec.id, *id_parts(self.spec, self.grid), self.grid.row_names, *self.spec.annotations)
        return {name for name in names if name is not None}


def read_data(
    spec: DataSpec, folder: Path, frame: pd.DataFrame | None, account: Account, expected: Collection[str] = ()
) -> Grid:
    """The files at `spec.path`, whose headers should hold the `expected` names, or the `frame` in its place."""
    if frame is not None:
        grid = read_source(spec, frame)
        account.inputs[grid.understood["format"]] = grid.sha256
    elif spec.path is not None:
        grids, rows_read = {}, 0
        for path in spec.paths:
            grids[path] = read_source(spec, locate(folder, path), expected)
            check_size(f"data.path, up to {grids[path].label},", rows=(rows_read := rows_read + len(grids[path])))
        account.inputs |= {path: own.sha256 for path, own in grids.items()}
        grid = stack_files(list(grids.values()))
        account.understood["file"] = grid.label + (f", {len(grids):,} files stacked" if len(grids) > 1 else "")
    else:
        raise RulemineError("The spec names no data. Set data.path, or in Python pass a DataFrame.")
    for stated in spec.lookups:
        account.lookups.append(table := read_lookup(stated, locate(folder, stated.path), grid))
        account.inputs[stated.path] = table.grid.sha256
        account.understood[f"looked up in {table.grid.label}"] = listing(table.names)
        grid = with_lookup(grid, table)
    grid = with_compound_id(spec, grid)
    if spec.annotation_file is not None:
        grid, sha256 = with_annotation_file(grid, spec, locate(folder, spec.annotation_file))
        account.inputs[spec.annotation_file] = sha256
    return grid


def own_sheet(grid: Grid) -> Grid:
    """What stands for the sample sheet when the spec names neither one nor the conditions."""
    if grid.sheet is None:
        raise RulemineError(
            f"{grid.label} does not say which condition each sample has. "
            "In [data], give either 'samples' (a sample sheet) or 'conditions' (names or globs)."
        )
    return grid.sheet


def identify(spec: DataSpec, grid: Grid, account: Account, not_ids: Collection[str] = ()) -> Objects:
    """Find the ids, which are in none of the columns `not_ids` unless the spec says so, and drop rows."""
    account.understood |= grid.understood
    account.warnings += grid.warnings
    spec = respell(spec, grid)
    suspect_low = [name for key, side in spec.suspect.items() if side == "low" for name in matching(key, grid.columns)]
    grid = replace(grid, low_ends=frozenset([*spec.ascending, *suspect_low]))
    if not spec.annotations:
        spec = spec.model_copy(update={"annotations": list(grid.annotating)})
    if grid.typed_names and spec.kind != "conditions":
        spec = spec.model_copy(update={"sql_names": grid.typed_names | (spec.sql_names or {})})
    key = rows.id_column(spec, grid, taken=spec.annotations)
    if spec.id is None and key is not None and find(key, not_ids):
        key = None
    numbered = key is None or (key == grid.row_names and counts_rows(grid, key))
    grid, ids = _objects(spec, grid, key, account)
    grid = with_expression_columns(spec, grid) if spec.expressions else grid
    objects = Objects(spec.model_copy(update={"id": key}), grid, ids, numbered)
    unscored = {*objects.reserved, *spec.categorical, *spec.levels}
    unscored.update(name for pattern in spec.exclude for name in matching(pattern, grid.columns))
    account.warnings += grid.remarks((name for name in sorted(grid.columns) if name not in unscored), spec.missing)
    return objects


def in_canonical_order(objects: Objects, body: B, account: Account) -> Dataset[B]:
    """The finished Dataset, from a body in the file's order."""
    spec, ids, content = objects.spec, objects.ids, body.content
    gaps = sum(int(np.isnan(values).sum()) for values in content)
    account.understood["missing values"] = f"{gaps:,} of {len(content) * len(ids):,}"
    annotations = {name: objects.grid.trimmed(name) for name in spec.annotations}
    keys = _keys(objects)
    order = rows.canonical_order(content, [ids, *(annotations[name] for name in sorted(annotations))])
    return Dataset(
        keys=None if keys is None else keys[order],
        ids=rows.made_unique(ids[order]) if spec.duplicates == "keep" else ids[order],
        annotations={name: text[order] for name, text in annotations.items()},
        body=body.take(order),
        cells=lambda: objects.grid.take(order),
        spec=spec,
        dropped=account.dropped,
        understood=account.understood,
        left_out=tuple(account.left_out),
        warnings=tuple(dict.fromkeys(account.warnings)),
        inputs=account.inputs,
        lookups=tuple(account.lookups),
    )


def _keys(objects: Objects) -> np.ndarray | None:
    """What identifies each row, where not all ids do: they number the rows, or are repeated or empty."""
    grid, ids = own_columns(objects.spec, objects.grid), objects.ids
    if objects.numbered:
        return content_keys(replace(grid, columns={n: c for n, c in grid.columns.items() if n != objects.spec.id}))
    unclear = pd.Index(ids, dtype=object).duplicated(keep=False) | (ids == "")
    if not unclear.any():
        return None
    keys = ids.copy()
    keys[unclear] = content_keys(grid.take(unclear))
    return keys


def _objects(spec: DataSpec, grid: Grid, key: str | None, account: Account) -> tuple[Grid, np.ndarray]:
    """The rows that are not dropped, and their ids."""
    ids = rows.read_ids(grid, key)
    dropped = rows.dropped_rows(grid, spec.drop)
    summaries = pd.Index(ids, dtype=object).isin(rows.COUNTER_SUMMARIES) & ~dropped
    if summaries.any():
        account.warnings.append(
            f"A read counter's summaries are no genes, and were left out: {listing(ids[summaries])}."
        )
        dropped |= summaries
    if dropped.any():
        grid, ids = grid.take(~dropped), ids[~dropped]
        account.dropped += int(dropped.sum())
    account.warnings += rows.near_misses(grid, spec.drop)
    if key is not None:
        account.warnings += rows.check_ids(ids, grid, key, keep=spec.duplicates == "keep")
    elif spec.kind != "table":
        account.warnings.append("No column of ids was found, so the rows are numbered. Set `id` if there is one.")
    if len(ids) < MIN_OBJECTS:
        after = f" after `drop` left out {account.dropped:,}" if account.dropped else ""
        count = "1 row" if len(ids) == 1 else f"{len(ids) or 'no'} rows"
        raise RulemineError(f"There is too little data: {grid.label} has {count}{after}; {MIN_OBJECTS} are needed.")
    account.understood["id column"] = key or "none; the rows are numbered"
    account.understood["rows"] = f"{len(ids):,}" + (f", after {account.dropped:,} dropped" if account.dropped else "")
    return grid, ids
