"""A file's columns as expressions see them: numbers, text, truth values, dates and times."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from rulemine.data.columns import numeric_column, text_column
from rulemine.data.dates import ISO, read_moments
from rulemine.data.derived import derive
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.names import require
from rulemine.io.stored import Stored
from rulemine.spec.data import DataSpec

FieldType = Literal["number", "text", "boolean", "date", "timestamp", "time"]

_SHAPES: dict[FieldType, re.Pattern[str]] = {
    "boolean": re.compile(r"(?i)true|false"),
    "date": re.compile(r"\d{4}-\d\d-\d\d([T ]00:00(:00)?)?"),
    "timestamp": re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?"),
    "time": re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?"),
}
_TIME_OF_DAY = re.compile("%[HIX]")
_LOOKED_AT = 2_000  # cells of a column of whole numbers, for leading zeros


class Field(Stored):
    name: str
    type: FieldType
    format: str | None = None  # of a date that is not written year, month, day
    gap_words: tuple[str, ...] = ()  # cells that count as a gap, though a database would hold them as text


def field_of(spec: DataSpec, grid: Grid, name: str) -> Field:
    """The type that the spec gives a column, or that all its cells have. Codes such as 007 stay text."""
    missing = spec.missing.get(name, ())
    if form := spec.dates.get(name):
        return Field(name=name, type="timestamp" if _TIME_OF_DAY.search(form) else "date", format=form)
    if name in spec.operations:
        return Field(name=name, type="number")
    if name not in (*spec.categorical, *spec.levels) and _holds_numbers(grid, name, missing):
        return Field(name=name, type="number")
    column = text_column(grid, name, missing)
    shapes = (shape for shape, form in _SHAPES.items() if column.levels and all(map(form.fullmatch, column.levels)))
    return Field(name=name, type=next(shapes, "text"), gap_words=column.gap_words)


def read_field(spec: DataSpec, grid: Grid, field: Field) -> pd.Series:
    """Text and times as categories, and all else as numbers: a moment is its seconds since 1970."""
    if field.name in spec.operations:
        return pd.Series(derive(spec, field.name, partial(_numbers, spec, grid)))
    name = require(field.name, grid.columns, "An expression", grid.label)
    missing = spec.missing.get(name, ())
    if field.type == "number":
        return pd.Series(grid.numbers(name, missing))
    if field.type in ("date", "timestamp"):
        return pd.Series(read_moments(grid, name, missing, field.format or ISO))
    column = text_column(grid, name, missing)
    cells = as_categories(column.values, column.levels)
    return as_truth(cells) if field.type == "boolean" else cells


def as_categories(codes: np.ndarray, levels: Sequence[str]) -> pd.Series:
    known = np.nan_to_num(codes, nan=-1).astype(np.int32)
    return pd.Series(pd.Categorical.from_codes(known, pd.Index(list(levels), dtype=object)))


def as_truth(cells: pd.Series) -> pd.Series:
    sides = [{"true": 1, "1": 1, "false": 0, "0": 0}.get(level.lower(), np.nan) for level in cells.cat.categories]
    return pd.Series(np.array([*sides, np.nan])[cells.cat.codes])


def shown(field: Field, value: object) -> str:
    """A cell as a reader would write it."""
    if not isinstance(value, str | float) or value != value:
        return "empty"
    if isinstance(value, str):
        return value if field.type == "time" else f"“{value}”"
    if field.type in ("date", "timestamp"):
        return str(np.datetime64(int(value), "s")).replace("T00:00:00", "").replace("T", " ")
    if field.type == "boolean":
        return str(bool(value)).lower()
    return f"{round(value, 2):.15g}" if abs(value) >= 100 else f"{value:.4g}"


def _holds_numbers(grid: Grid, name: str, missing: Sequence[bool | int | float | str]) -> bool:
    try:
        if numeric_column(grid, name, missing) is None:
            return False
    except RulemineError:  # numbers among words, such as invoices 17 and 17A
        return False
    first = grid.take(slice(_LOOKED_AT))
    return first.columns[name].dtype == object or first.as_typed(name).dtype != object


def _numbers(spec: DataSpec, grid: Grid, name: str) -> np.ndarray:
    found = require(name, grid.columns, "A derived column", grid.label)
    return grid.numbers(found, spec.missing.get(found, ()))
