"""Rows beside the header that describe the samples, such as their class. They become the Grid's sample sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.frames import sample_sheet
from rulemine.io.grid import Grid
from rulemine.io.layout import Layout
from rulemine.io.names import matching

_PERSEUS = re.compile(r"#!\{(?:[CN]:)?([^}]*)\}(.*)", re.DOTALL)
_MOST_ROWS = 50  # more than a sample sheet has columns
_FEWEST_SAMPLES = 4  # two conditions of two; fewer words side by side could be slips


def without_declared_labels(grid: Grid, lines: Sequence[str]) -> Grid:
    """GCT 1.3 counts its rows of labels on line 2, and Perseus starts each with #!{...}."""
    names = list(grid.columns)
    if lines[0].startswith("#1.3") and len(shape := re.findall(r"\d+", lines[1])) == 4:
        _, _, annotations, count = map(int, shape)
        rows = dict(enumerate(grid.text(names[0])[:count]))
        return _split(grid, {name: _row(grid, row, names[1 + annotations :]) for row, name in rows.items()}, count)
    first = grid.columns[names[0]]
    found = [_PERSEUS.fullmatch(cell) for cell in first[:_MOST_ROWS]] if first.dtype == object else []
    labels = {start[1]: _row(grid, row, names) | {names[0]: start[2]} for row, start in enumerate(found) if start}
    count = sum(map(bool, found))
    types = labels.pop("Type", {})
    samples = [name for name in names if types.get(name, "E") == "E"]  # Perseus's main columns
    return _split(grid, {label: {name: row[name] for name in samples} for label, row in labels.items()}, count)


def without_labels(grid: Grid, stated: Sequence[str]) -> Grid:
    """Take off the first rows that `stated` names, or that hold a word above every column of numbers."""
    top = grid.take(slice(_MOST_ROWS))
    samples = [name for name in grid.columns if name != grid.row_names and grid.is_numeric(name)]
    text = [top.trimmed(name) for name, column in top.columns.items() if name not in samples and column.dtype == object]
    titles = [next(filter(None, row), "") for row in zip(*text, strict=True)] or [""] * len(top)
    named = {title for pattern in stated for title in matching(pattern, set(titles))}
    if stated and not named:
        raise RulemineError(f"data.sample_details lists {listing(stated)}, but {grid.label} starts with no such row.")

    def is_label(row: int) -> bool:
        # A row of "n.d." is a row of gaps, and a column that was parsed as numbers holds no word.
        own = [top.columns[name][row] for name in samples]
        words = [cell for cell in own if isinstance(cell, str) and cells.is_word(cell) and not cells.is_gap(cell)]
        return titles[row] in named or (len(words) >= _FEWEST_SAMPLES and 2 * len(words) > len(samples))

    count = next((row for row in range(len(top)) if not is_label(row)), 0)
    if stray := named - set(titles[:count]):
        raise RulemineError(f"{grid.label}: the rows {listing(sorted(stray))} must be directly under the header.")
    labels = {titles[row] or f"row {row + 1}": _row(top, row, samples) for row in range(count)}
    if unasked := [row for row in range(count) if titles[row] not in named]:
        note = f"{grid.label}, {grid.places(np.array(unasked))}: a row of group labels or units was not read as data."
        grid = replace(grid, warnings=(*grid.warnings, note + " `sample_details` or `drop` can name it."))
    labelled = [name for name in samples if any(row[name] for row in labels.values())]
    return _split(grid, {label: {name: row[name] for name in labelled} for label, row in labels.items()}, count)


def groups_above(layout: Layout, numeric: set[int], label: str) -> Grid | None:
    """A line that names groups of columns, over each column or only over the first of each group."""
    if layout.above is None or len(layout.above.cells) < len(layout.names):
        return None
    spread = pd.Series([cell or None for cell in layout.above.cells], dtype="string").ffill().fillna("")
    groups = {layout.names[i]: spread[i] for i in sorted(numeric) if layout.names[i] and spread[i]}
    return sample_sheet(pd.DataFrame({"condition": groups}), label) if len(set(groups.values())) > 1 else None


def _row(grid: Grid, row: int, names: Sequence[str]) -> dict[str, str]:
    values = {name: grid.columns[name][row] for name in names}
    return {name: "" if pd.isna(value) else cells.as_text(value).strip() for name, value in values.items()}


def _split(grid: Grid, labels: dict[str, dict[str, str]], count: int) -> Grid:
    """The grid without its first `count` rows, and with `labels[title][sample]` as its sheet."""
    if not count:
        return grid
    details = pd.DataFrame(labels)
    sheet = grid.sheet if details.empty else sample_sheet(details, grid.label)
    return replace(grid.take(slice(count, None)), sheet=sheet)
