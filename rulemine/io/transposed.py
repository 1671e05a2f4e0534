"""An experiment with one row for each sample, to a Grid with one column for each."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.frames import read_frame
from rulemine.io.grid import ROW_NAMES, Grid, check_names
from rulemine.io.header import COMMENT
from rulemine.io.layout import SEPARATORS, find_separator
from rulemine.io.names import expand
from rulemine.io.reshape import NUMBERED, from_samples
from rulemine.spec.data import DataSpec
from rulemine.spec.section import FileFormat

_ROWS_TO_JUDGE = 4  # the fewest samples of an experiment; each row is long


def _stated_details(names: Sequence[str], spec: DataSpec, label: str) -> set[str]:
    stated = [*(spec.sample_details or ()), *filter(None, [spec.sample_column])]
    return set(expand(stated, dict.fromkeys(names), "data.sample_details or data.sample_column", label))


def transposed_frame(frame: pd.DataFrame, spec: DataSpec, label: str) -> Grid:
    """Columns of numbers are the objects, unless `sample_details` names them; the others describe the samples."""
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index(names=frame.index.name or ROW_NAMES if frame.index.nlevels == 1 else None)
    names = [str(name).strip() for name in frame.columns]
    stated = _stated_details(names, spec, label)
    measured = np.array(
        [dtype.kind in "iuf" and name not in stated for name, dtype in zip(names, frame.dtypes, strict=True)]
    )
    values = frame.loc[:, measured].to_numpy(dtype=float, na_value=np.nan)
    details = frame.loc[:, ~measured].assign(**{NUMBERED: [f"row {row + 1}" for row in range(len(frame))]})
    ids = np.array(names, dtype=object)[measured]
    return from_samples(label, list(ids), list(values), read_frame(details.reset_index(drop=True), label), spec)


def transposed_text(lines: list[str], stated: FileFormat, spec: DataSpec, label: str) -> Grid:
    """As `transposed_frame`. Each line is parsed by itself: a parser that keeps 60,000 columns is slow."""
    start = (stated.header_row or 1) - 1
    separator = stated.separator or find_separator(lines, start)
    header_line, names, rows = _header_and_rows(lines, start, separator, label)
    head = list(islice(rows, _ROWS_TO_JUDGE))
    if not head:
        raise RulemineError(f"{label} has a header on line {header_line} but no rows.")
    stated_details = _stated_details(names, spec, label)
    described = np.array([name in stated_details or name == ROW_NAMES for name in names]) | _holds_text(head)
    measured = ~described & (np.array(names, dtype=object) != "")
    mark = stated.decimal or cells.evident_mark(cell for row in head for cell in row[measured]) or "."

    values: list[np.ndarray] = []
    details = []
    for row in chain(head, rows):
        details.append([*row[described], f"row {len(values) + 1}"])
        values.append(_as_numbers(row[measured]) if mark == "." else row[measured])
    titles = [name or f"column {position + 1}" for position, name in enumerate(names) if described[position]]
    check_names(titles, f"{label}, line {header_line}")
    sheet = read_frame(pd.DataFrame(details, columns=[*titles, NUMBERED]), label)
    ids = np.array(names, dtype=object)[measured]
    grid = from_samples(label, list(ids), values, sheet, spec)
    understood = {"separator": SEPARATORS.get(separator, separator), "header line": str(header_line)}
    return replace(grid, decimal=mark, understood=understood)


def _header_and_rows(
    lines: list[str], start: int, separator: str, label: str
) -> tuple[int, list[str], Iterator[np.ndarray]]:
    """The header is the first line that is about as wide as the longest."""
    widest = max(lines[start:], key=len, default="")
    width = len(next(csv.reader([widest], delimiter=separator, skipinitialspace=True), []))
    reader = csv.reader(islice(lines, start, None), delimiter=separator, skipinitialspace=True)
    header = next((row for row in reader if 2 * sum(map(bool, row)) > width), None)
    if header is None:
        raise RulemineError(f"{label} has no line of names; check `header_row` and `separator`.")
    names = [name.strip() for name in header]
    if len(names) == width - 1 or not names[0]:  # R leaves the row names without a name
        names = [ROW_NAMES, *(names if names[0] else names[1:])]

    def rows() -> Iterator[np.ndarray]:
        for row in reader:
            if not any(row) or (COMMENT.match(row[0]) and len(row) < len(names)):
                continue
            if len(row) < len(names) or any(row[len(names) :]):
                where = f"{label}, line {start + reader.line_num}"
                raise RulemineError(f"{where} has {len(row):,} cells, but the header has {len(names):,}.")
            yield np.array(row[: len(names)], dtype=object)

    return start + reader.line_num, names, rows()


def _holds_text(head: list[np.ndarray]) -> np.ndarray:
    """Which columns have more words than numbers in the first rows."""
    block = np.array(head)
    text = np.zeros(block.shape[1], dtype=bool)
    for column in np.flatnonzero(~np.all([cells.are_plain(row) for row in head], axis=0)):
        filled = [cell for cell in block[:, column] if not cells.is_gap(cell)]
        text[column] = bool(filled) and not cells.mostly_numbers(filled)
    return text


def _as_numbers(row: np.ndarray) -> np.ndarray:
    """The row as floats if it holds only plain numbers and gaps, else as it is."""
    if "_" in "".join(row):  # Python would read 1_2 as 12
        return row
    try:
        return row.astype(float)
    except ValueError:
        gaps = pd.Index(row, dtype=object).isin(cells.GAPS)
        return _as_numbers(np.where(gaps, "nan", row)) if (row[gaps] != "nan").any() else row
