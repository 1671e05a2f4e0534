"""Files of labels: verdicts for a run, and the truth for `rulemine evaluate`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, require
from rulemine.io.reading import read_grid
from rulemine.spec.section import FileFormat

_TICKS = {"x", "✓", "✔", "☑"}


@dataclass(frozen=True)
class Labels:
    """The rows of a file that have a label."""

    grid: Grid
    ids: np.ndarray
    positive: np.ndarray
    unanswered: int  # further rows

    def text(self, name: str) -> np.ndarray:
        """A further column, or empty cells if the file has none."""
        column = find(name, self.grid.columns)
        return np.full(len(self.ids), "", object) if column is None else self.grid.trimmed(column)


def read_labels(path: Path, asker: str) -> Labels:
    grid = read_grid(path, FileFormat(), ("id", "positive"), any_sheet=True)
    key = find("id", grid.columns) or grid.row_names or require("id", grid.columns, asker, grid.label)
    column = require("positive", grid.columns, asker, grid.label)
    rows = len(grid)
    grid = grid.take(np.array([not cells.is_gap(cell) for cell in grid.trimmed(column)], bool))
    meanings, ids = [_meaning(cell) for cell in grid.trimmed(column)], grid.trimmed(key)
    if None in meanings:
        cell = grid.cell(column, meanings.index(None))
        raise RulemineError(f"{cell}; use 1 or 0, true or false, or yes or no, or leave it empty.")
    if (ids == "").any():
        raise RulemineError(f"{grid.label} has no id on {grid.places(ids == '')}.")
    return Labels(grid, ids, np.array(meanings, bool), rows - len(grid))


def load_truth(path: str | PathLike[str]) -> dict[str, bool]:
    """Whether each id is positive. Rows whose label is a gap are left out."""
    labels = read_labels(Path(path), "A truth file")
    grid = labels.grid
    truth: dict[str, bool] = {}
    for name, positive in zip(labels.ids, labels.positive.tolist(), strict=True):
        if truth.setdefault(name, positive) != positive:
            raise RulemineError(f"{grid.label} gives '{name}' both labels, on {grid.places(labels.ids == name)}.")
    if not truth:
        raise RulemineError(f"{grid.label} has no labels in column 'positive'.")
    return truth


def _meaning(label: str) -> bool | None:
    if fold(label) in _TICKS:
        return True
    value = cells.number(label.replace(",", "."))
    return bool(value) if value in (0, 1) else cells.truth(label.rstrip(".!"))
