"""Scores in files of their own, joined by id into one Grid."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data import rows
from rulemine.errors import RulemineError, listing
from rulemine.io.frames import read_frame
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.names import find, matching, require
from rulemine.io.reading import read_grid
from rulemine.spec.data import DataSpec
from rulemine.spec.files import locate
from rulemine.spec.scores import ScoreFile
from rulemine.spec.section import FileFormat


def join_files(spec: DataSpec, folder: Path) -> tuple[Grid, dict[str, str], int]:
    """The outer join with the ids as row names, each file's hash, and how many ids `drop` left out."""
    names = [file.name.strip() for file in spec.files]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise RulemineError(f"data.files uses the name {listing(repeated)} more than once.")
    grids = [read_grid(locate(folder, file.path), _format(file, spec)) for file in spec.files]
    label = "the join of data.files"
    everywhere = {name: None for grid in grids for name in grid.columns}
    for rule in spec.drop:
        if not any(find(rule.column, grid.columns) for grid in grids):
            require(rule.column, everywhere, "data.drop", label)

    parts, dropped, notes, understood = {}, set(), [], {}
    for name, file, grid in sorted(zip(names, spec.files, grids, strict=True), key=lambda part: part[0]):
        parts[name], gone, warnings = _part(spec, file, grid)
        dropped |= gone
        notes += [*grid.warnings, *warnings]
        understood[f"score {name}"] = f"{grid.label} ({grid.understood['format']}), {len(parts[name]):,} rows"
    joined = pd.concat({name: part.iloc[:, 0] for name, part in parts.items()}, axis=1)
    if not any(joined.notna().sum(axis=1) > 1) and len(parts) > 1:
        examples = "; ".join(f"{name} has {listing(part.index[:2])}" for name, part in parts.items())
        raise RulemineError(f"The files in data.files have no id in common ({examples}). Check each file's `id`.")
    for pattern in spec.annotations:
        for part in parts.values():
            for column in matching(pattern, list(part.columns[1:])):
                text = part[column].reindex(joined.index)
                own = find(column, list(joined.columns))
                joined[own or column] = joined[own].fillna(text) if own else text
    joined = joined[~joined.index.isin(dropped)].rename_axis(ROW_NAMES)
    inputs = {file.path: grid.sha256 for file, grid in zip(spec.files, grids, strict=True)}
    return replace(read_frame(joined, label), understood=understood, warnings=tuple(notes)), inputs, len(dropped)


def _format(file: ScoreFile, spec: DataSpec) -> FileFormat:
    return FileFormat(**{key: getattr(file, key) or getattr(spec, key) for key in FileFormat.model_fields})


def _part(spec: DataSpec, file: ScoreFile, grid: Grid) -> tuple[pd.DataFrame, set[str], list[str]]:
    """One file's score and annotations by id, the ids that it drops, and warnings."""
    score = require(file.column, grid.columns, f"The score '{file.name}'", grid.label)
    # R leaves the ids unnamed, whatever the other files call them.
    unnamed = file.id is None and grid.row_names and not find(spec.id or "", grid.columns)
    key = rows.id_column(spec.model_copy(update={"id": None if unnamed else file.id or spec.id}), grid, [score])
    if key is None:
        raise RulemineError(f"{grid.label} has no evident id column to join by. Set `id` for '{file.name}'.")
    dropped = rows.dropped_rows(grid, [rule for rule in spec.drop if find(rule.column, grid.columns)])
    gone = set(grid.trimmed(key)[dropped])
    grid = grid.take(~dropped)
    ids = grid.trimmed(key)
    notes = rows.check_ids(ids, grid, key, keep=spec.duplicates == "keep")
    missing = [value for name, values in spec.missing.items() if matching(name, [file.name]) for value in values]
    values = grid.numbers(score, missing)
    # Repeats of an id are paired across files from the best down.
    ascending = any(matching(pattern, [file.name]) for pattern in spec.ascending)
    order = np.argsort(values if ascending else -values, kind="stable")
    wanted = {name for pattern in spec.annotations for name in matching(pattern, grid.columns)}
    text = {name: [cell or None for cell in grid.trimmed(name)[order]] for name in sorted(wanted)}
    return pd.DataFrame({"": values[order], **text}, index=rows.made_unique(ids[order])), gone - set(ids), notes
