"""Experiments with one row for each sample, or for each object and sample, to a Grid with a column for each sample."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.frames import as_cells, read_frame, sample_sheet
from rulemine.io.grid import ROW_NAMES, Grid, check_names, check_size
from rulemine.io.header import COMMENT
from rulemine.io.layout import SEPARATORS, find_separator
from rulemine.io.names import expand, find, matching, require
from rulemine.spec.data import DataSpec
from rulemine.spec.section import FileFormat

_NUMBERED = "(row)"  # a last column of details, which names the samples if no other can
_ROWS_TO_JUDGE = 4  # the fewest samples of an experiment; each row is long


def from_samples(label: str, ids: Sequence[str], values: Sequence[np.ndarray], details: Grid, spec: DataSpec) -> Grid:
    """`values` has the cells of each sample, and `details` a row for each. `drop` may name rows of `details`."""
    key = _sample_column(details, spec)
    kept, spent = kept_rows(details, spec)
    names = details.trimmed(key)[kept]
    if not all(names):
        raise RulemineError(f"{label} has no sample name in column '{key}' on {details.places(kept[names == ''])}.")
    if repeated := list(pd.unique(names[pd.Index(names).duplicated()])):
        raise RulemineError(f"{label} repeats the sample {listing(repeated)} in '{key}'. Set `sample_column`.")
    check_size(label, rows=len(ids), columns=len(names))
    described = {name: details.trimmed(name)[kept] for name in details.columns if name not in (key, _NUMBERED)}
    id_name = spec.id or ROW_NAMES
    columns = {id_name: np.array(ids, dtype=object)} | {
        name: values[row] for name, row in zip(names, kept, strict=True)
    }
    return Grid(
        label,
        columns,
        np.arange(1, len(ids) + 1),
        reread=lambda name: as_cells(pd.Series(columns[name]), "."),
        unit="object",
        row_names=id_name,
        decimal=spec.decimal or ".",
        sheet=sample_sheet(pd.DataFrame(described, index=pd.Index(names, name=key)), label),
        spent=spent,
    )


def kept_rows(grid: Grid, spec: DataSpec, but: Sequence[str] = ()) -> tuple[np.ndarray, frozenset[str]]:
    """The rows that `drop` leaves, and the columns of the rules that were applied. Those `but` wait till later."""
    dropped, spent = np.zeros(len(grid), dtype=bool), set()
    for rule in spec.drop:
        if (name := find(rule.column, grid.columns)) and name not in but:
            dropped |= grid.holds(name, rule.values)
            spent.add(rule.column)
    if dropped.all():
        raise RulemineError(f"`drop` leaves no sample of {grid.label}.")
    return np.flatnonzero(~dropped), frozenset(spent)


def _sample_column(details: Grid, spec: DataSpec) -> str:
    if spec.sample_column is not None:
        return require(spec.sample_column, details.columns, "data.sample_column", details.label)
    unique = (name for name in details.columns if len(set(details.trimmed(name)) - {""}) == len(details))
    return next(unique)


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
    details = frame.loc[:, ~measured].assign(**{_NUMBERED: [f"row {row + 1}" for row in range(len(frame))]})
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
    sheet = read_frame(pd.DataFrame(details, columns=[*titles, _NUMBERED]), label)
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


def widened(grid: Grid, spec: DataSpec) -> Grid:
    """A long table. The columns that have one value for each sample describe the samples."""
    sample = require(str(spec.sample_column), grid.columns, "data.sample_column", grid.label)
    value = require(str(spec.value_column), grid.columns, "data.value_column", grid.label)
    others = [name for name in grid.columns if name not in (sample, value, grid.row_names)]
    key = require(spec.id or next(iter(others), "id"), grid.columns, "data.id", grid.label)
    kept, spent = kept_rows(grid, spec, but=[key])
    grid = grid.take(kept) if spent else grid
    objects, ids = pd.factorize(grid.trimmed(key))
    samples, names = pd.factorize(grid.trimmed(sample))
    check_size(grid.label, columns=len(names))
    missing = [gap for pattern, gaps in spec.missing.items() if matching(pattern, [value]) for gap in gaps]
    numbers = grid.numbers(value, missing)
    values = np.full((len(names), len(ids)), np.nan)
    known = ~np.isnan(numbers)
    values[samples[known], objects[known]] = numbers[known]
    # A report of peptides repeats each protein's quantity, which is no conflict.
    if (conflicts := known & (values[samples, objects] != numbers)).any():
        row = int(conflicts.argmax())
        where = grid.places((samples == samples[row]) & (objects == objects[row]))
        raise RulemineError(
            f"{grid.label} has several values for '{ids[objects[row]]}' in sample '{names[samples[row]]}', on {where}. "
            "Set `id` and `sample_column` to columns that tell the rows apart, or keep one with `drop`."
        )
    described = per_group(grid, [name for name in others if name != key], samples)
    details = read_frame(pd.DataFrame({sample: names} | described), grid.label)
    wide = from_samples(grid.label, list(ids), list(values), details, spec.model_copy(update={"id": key, "drop": []}))
    annotations = [name for pattern in spec.annotations for name in matching(pattern, grid.columns)]
    first = np.unique(objects, return_index=True)[1]
    unused = [name for name in others if name not in (key, *described, *annotations) and grid.is_numeric(name)]
    notes = [f"Only '{value}' was read, and not the numbers in {listing(unused)}."] if unused else []
    return replace(
        wide,
        columns=wide.columns | {name: grid.trimmed(name)[first] for name in annotations},
        understood=grid.understood,
        warnings=(*grid.warnings, *grid.remarks([value], {value: missing}), *notes),
        sha256=grid.sha256,
        spent=spent | {value},
    )


def per_group(grid: Grid, names: Sequence[str], groups: np.ndarray) -> dict[str, np.ndarray]:
    """Of the columns that have one value within each of the numbered groups, those values."""
    first = np.unique(groups, return_index=True)[1]
    codes = {name: pd.factorize(grid.columns[name])[0] for name in names}
    return {name: grid.take(first).trimmed(name) for name in names if (codes[name][first][groups] == codes[name]).all()}
