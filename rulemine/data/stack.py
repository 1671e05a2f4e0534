"""Several files with the same columns, as one Grid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.grid import Grid, check_size
from rulemine.io.names import find


def stack_files(grids: Sequence[Grid]) -> Grid:
    """The files' rows in turn. Their columns may stand in any order, but none may be lacking."""
    first, seen = grids[0], dict[str, str]()
    for grid in grids:
        if grid.sha256 in seen:
            raise RulemineError(f"{grid.label} is a copy of {seen[grid.sha256]}, so every row would count twice.")
        seen[grid.sha256] = grid.label
        for one, other in ((grid, first), (first, grid)):
            if lacking := [name for name in other.columns if find(name, one.columns) is None]:
                raise RulemineError(
                    f"{one.label} has no column {listing(lacking)}, which {other.label} has. Files are stacked only "
                    "if they have the same columns."
                )
    if len(grids) == 1:
        return first
    warnings = tuple(warning for grid in grids for warning in grid.warnings)
    return replace(stacked(grids, first), label=f"{first.label} to {grids[-1].label}", warnings=warnings)


def stacked(grids: Sequence[Grid], model: Grid) -> Grid:
    """The rows of all the grids, under the columns of `model`. A column that one lacks is empty there."""
    check_size(f"{model.label} with the other files", rows=sum(map(len, grids)))
    marks = {grid.decimal for grid in grids}
    mark = marks.pop() if len(marks) == 1 else "."

    def own_names(name: str) -> list[tuple[Grid, str | None]]:
        return [(grid, find(name, grid.columns)) for grid in grids]

    def text(name: str) -> np.ndarray:
        parts = [
            in_notation(grid, own, mark) if own else np.full(len(grid), "", object) for grid, own in own_names(name)
        ]
        return np.concatenate(parts)

    def column(name: str) -> np.ndarray:
        parts = [grid.columns[own] if own else np.full(len(grid), np.nan) for grid, own in own_names(name)]
        return text(name) if any(part.dtype == object for part in parts) else np.concatenate(parts)

    files = [np.full(len(grid), grid.label, object) if grid.files is None else grid.files for grid in grids]
    return replace(
        model,
        columns={name: column(name) for name in model.columns},
        lines=np.concatenate([grid.lines for grid in grids]),
        files=np.concatenate(files),
        reread=text,
        decimal=mark,
        padded=any(grid.padded for grid in grids),
    )


def in_notation(grid: Grid, name: str, mark: str | None) -> np.ndarray:
    """A column's text, with its numbers written for a file whose decimal mark is `mark`."""
    text = grid.text(name)
    if grid.decimal == mark or not grid.is_numeric(name):
        return text
    codes, distinct = pd.factorize(text)
    values = np.empty(len(distinct))
    values[codes] = grid.parse(name)[0]
    written = [
        cells.as_text(value, mark or ".") if value == value and ("," in cell or "." in cell) else cell
        for cell, value in zip(distinct, values.tolist(), strict=True)
    ]
    return np.array(written, object)[codes]
