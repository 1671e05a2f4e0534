"""Labels known afterwards, for `rulemine evaluate`."""

from os import PathLike
from pathlib import Path

import numpy as np

from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.names import find, require
from rulemine.io.reading import read_grid
from rulemine.spec.section import FileFormat


def load_truth(path: str | PathLike[str]) -> dict[str, bool]:
    """Whether each id is positive. Rows whose label is a gap are left out."""
    grid = read_grid(Path(path), FileFormat(), ("id", "positive"), any_sheet=True)
    key = find("id", grid.columns) or grid.row_names or require("id", grid.columns, "A truth file", grid.label)
    column = require("positive", grid.columns, "A truth file", grid.label)
    ids, labels = grid.trimmed(key), grid.trimmed(column)
    meaning = {label: _meaning(label) for label in set(labels) if not cells.is_gap(label)}

    truth: dict[str, bool] = {}
    for row, (name, label) in enumerate(zip(ids, labels, strict=True)):
        if label not in meaning:
            continue
        positive = meaning[label]
        if positive is None:
            raise RulemineError(f"{grid.cell(column, row)}; use 1 or 0, true or false, or yes or no.")
        if not name:
            raise RulemineError(f"{grid.label} has no id on {grid.places(np.array([row]))}.")
        if truth.setdefault(name, positive) != positive:
            raise RulemineError(f"{grid.label} gives '{name}' both labels, on {grid.places(ids == name)}.")
    if not truth:
        raise RulemineError(f"{grid.label} has no labels in column '{column}'.")
    return truth


def _meaning(label: str) -> bool | None:
    value = cells.number(label.replace(",", "."))
    return bool(value) if value in (0, 1) else cells.truth(label)
