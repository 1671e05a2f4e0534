"""A spec's data, read into a Dataset."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data import rows
from rulemine.data.dataset import Dataset, Measurements, Table
from rulemine.data.spelling import respell
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, find
from rulemine.io.reading import grid_of_frame, locate, read_grid
from rulemine.kinds.conditions import samples
from rulemine.kinds.conditions.measurements import read_measurements
from rulemine.kinds.tables.joining import join_files
from rulemine.kinds.tables.reading import read_table
from rulemine.spec.model import DataSpec, FileFormat

MIN_OBJECTS = 10


@dataclass
class _Account:
    """What there is to say about the reading so far."""

    dropped: int = 0
    understood: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)


def load_dataset(spec: DataSpec, folder: Path, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the data that `spec` describes; `frame` stands in for `spec.path`."""
    account, given = _Account(), spec
    design = _read_sheet(spec, folder, account)
    grid = _read_data(spec, folder, frame, design, account)
    joined = bool(spec.files) and frame is None
    if joined:
        spec = spec.model_copy(update={"id": grid.row_names, "drop": []})
    spec = respell(spec, grid)
    key = rows.id_column(spec, grid, taken=spec.annotations)
    if spec.id is None and design is not None and key is not None and find(key, design.condition):
        key = None
    grid, ids = _objects(spec, grid, key, account)

    reserved = {name for name in (key, grid.row_names, *spec.annotations) if name is not None}
    if spec.kind == "conditions":
        body: Measurements | Table = _measurements(spec, grid, design, reserved, account)
    else:
        body = _table(spec, grid, reserved, account)
    content = list(body.values) if isinstance(body, Measurements) else [column.values for column in body.columns]
    gaps = sum(int(np.isnan(values).sum()) for values in content)
    account.understood["missing values"] = f"{gaps:,} of {len(content) * len(ids):,}"

    annotations = {name: grid.trimmed(name) for name in spec.annotations}
    del grid
    order = rows.canonical_order(content, [ids, *(annotations[name] for name in sorted(annotations))])
    return Dataset(
        ids=rows.made_unique(ids[order]) if spec.duplicates == "keep" else ids[order],
        annotations={name: text[order] for name, text in annotations.items()},
        body=body.take(order),
        dropped=account.dropped,
        understood=account.understood,
        left_out=tuple(account.left_out),
        warnings=tuple(dict.fromkeys(account.warnings)),
        inputs=account.inputs,
        spec=spec.model_copy(update={"id": given.id, "drop": given.drop} if joined else {"id": key}),
    )


def _read_sheet(spec: DataSpec, folder: Path, account: _Account) -> samples.Design | None:
    if spec.samples is None:
        return None
    stated = FileFormat(encoding=spec.encoding)
    sheet = read_grid(locate(folder, spec.samples), stated, samples.SHEET_COLUMNS, any_sheet=True)
    account.inputs[spec.samples] = sheet.sha256
    return samples.read_sheet(sheet)


def _read_data(
    spec: DataSpec, folder: Path, frame: pd.DataFrame | None, design: samples.Design | None, account: _Account
) -> Grid:
    if frame is not None:
        grid = grid_of_frame(frame, spec)
        account.inputs["DataFrame"] = grid.sha256
    elif spec.files:
        grid, account.inputs, account.dropped = join_files(spec, folder)
    elif spec.path is not None:
        listed = [name for patterns in (spec.conditions or {}).values() for name in patterns]
        grid = read_grid(locate(folder, spec.path), spec, design.condition if design else listed)
        account.inputs[spec.path] = grid.sha256
        account.understood["file"] = grid.label
    else:
        raise RulemineError("The spec names no data. Set data.path, or in Python pass a DataFrame.")
    account.understood |= grid.understood
    account.warnings += grid.warnings
    return grid


def _objects(spec: DataSpec, grid: Grid, key: str | None, account: _Account) -> tuple[Grid, np.ndarray]:
    """The rows that are not dropped, and their ids."""
    ids = rows.read_ids(grid, key)
    dropped = rows.dropped_rows(grid, spec.drop)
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


def _measurements(
    spec: DataSpec, grid: Grid, design: samples.Design | None, reserved: set[str], account: _Account
) -> Measurements:
    free = [name for name in grid.columns if name not in reserved]
    if design is None:
        design = samples.design_from_patterns(spec, free, grid.label)
    else:
        design = samples.join_sheet(design, free, locate(Path(), str(spec.samples)).name, grid.label)
    body, notes = read_measurements(spec, grid, design)
    account.warnings += [*design.warnings, *notes]
    if others := sorted(
        (name for name in free if name not in design.condition and grid.is_numeric(name)), key=alphabetical
    ):
        account.left_out.append(f"Numeric columns that are not samples were left out: {listing(others)}.")
    account.understood |= {"values": spec.values, "reference": body.conditions[0]}
    account.understood |= {f"condition {name}": ", ".join(design.samples_of(name)) for name in body.conditions}
    if body.block_names:
        account.understood["blocks"] = ", ".join(body.block_names)
    return body


def _table(spec: DataSpec, grid: Grid, reserved: set[str], account: _Account) -> Table:
    table, left_out, notes = read_table(spec, grid, reserved)
    account.left_out += left_out
    account.warnings += notes
    for kind, count in sorted(Counter(column.type for column in table.columns).items()):
        names = listing(column.name for column in table.columns if column.type == kind)
        account.understood[f"{kind} columns"] = f"{count:,}: {names}"
    return table
