"""A file of any accepted format to a Grid. The format is told from the first bytes, not from the name."""

import csv
import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.cells import as_text
from rulemine.data.delimited import read_delimited
from rulemine.data.frames import read_frame
from rulemine.data.grid import Grid, check_size
from rulemine.data.names import find, fold
from rulemine.errors import RulemineError, listing, suggest
from rulemine.spec.model import FileFormat
from rulemine.spec.text import decode, read_bytes

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ROOM_FOR_TITLES = 1_000  # lines
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal"}


class SeveralSheetsError(RulemineError):
    """A workbook does not tell which of its `sheets` to read."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheets = list(sheets)


def locate(folder: Path, written: str) -> Path:
    """The file that a path in the spec means, also when it was written on Windows."""
    path = folder / os.path.expanduser(written)
    return path if os.path.exists(path) else folder / os.path.expanduser(written.replace("\\", "/"))


def read_grid(path: Path, stated: FileFormat, expected: Collection[str] = (), *, any_sheet: bool = False) -> Grid:
    """Read a file whose header should hold the `expected` names. With `any_sheet` they also pick the sheet."""
    label = path.name
    raw = read_bytes(path, label)
    sha256 = hashlib.sha256(raw).hexdigest()
    if raw.startswith(b"\x1f\x8b"):
        try:
            raw = gzip.decompress(raw)
        except (OSError, EOFError, zlib.error) as error:
            raise RulemineError(f"{label} is a damaged or incomplete gzip file: {error}.") from None
    if raw.startswith(b"PAR1") and b"\0" in raw:
        grid = replace(_read_parquet(raw, label), understood={"format": "Parquet"}, decimal=stated.decimal)
    elif raw.startswith(_WORKBOOK):
        grid = _read_workbook(raw, stated, label, expected, any_sheet)
    else:
        lines, encoding = _lines(raw, stated, label)
        del raw
        grid = read_delimited(lines, stated, label, expected)
        grid = replace(grid, understood={"format": f"text, {encoding}", **grid.understood})
    return replace(_without_totals(grid), sha256=sha256)


def _lines(raw: bytes, stated: FileFormat, label: str) -> tuple[list[str], str]:
    check_size(label, rows=raw.count(b"\n") - _ROOM_FOR_TITLES)
    text, encoding = decode(raw, stated.encoding) or ("\0", "")
    if 10 * text.count("\0") > len(text):
        raise RulemineError(
            f"{label} is not a workbook, Parquet, or text in {stated.encoding or 'UTF-8, UTF-16 or cp1252'}. "
            'If it is text, set `encoding`, such as "cp1250" or "utf-16-le".'
        )
    # Fixed-width exports pad with NULs, and DOS ends a file with Ctrl-Z.
    text = text.replace("\0", "").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n"), encoding.replace("utf_", "UTF-")


def _read_parquet(raw: bytes, label: str) -> Grid:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise RulemineError(f"{label} is Parquet, which needs pyarrow: pip install 'rulemine[parquet]'.") from None
    try:
        shape = pyarrow.parquet.read_metadata(io.BytesIO(raw))
        check_size(label, rows=shape.num_rows, columns=shape.num_columns)
        frame = pd.read_parquet(io.BytesIO(raw), dtype_backend="numpy_nullable")
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise RulemineError(f"{label} is a damaged or incomplete Parquet file: {error}") from None
    return read_frame(frame, label)


def _read_workbook(raw: bytes, stated: FileFormat, label: str, expected: Collection[str], any_sheet: bool) -> Grid:
    """A sheet has the same titles, gaps and numbers typed as text as a CSV file, so it is read as one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if stated.sheet is None:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        elif name := find(stated.sheet, book.sheet_names):
            names = [name]
        else:
            near = suggest(stated.sheet, book.sheet_names)
            raise RulemineError(f"{label} has no sheet '{stated.sheet}', only {listing(book.sheet_names)}.{near}")
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except CalamineError as error:
        raise RulemineError(
            f"{label} cannot be read as a workbook ({error}). If it is an archive, unpack it."
        ) from None

    names = [name for name, rows in sheets.items() if any(cell != "" for row in rows for cell in row)]
    if any_sheet and expected:
        wanted = set(map(fold, expected))
        names = [n for n in names if any(wanted <= {fold(str(c)) for c in row} for row in sheets[n][:50])] or names
    if not names:
        raise RulemineError(f"{label} is empty.")
    if len(names) > 1:
        advice = f"Keep one with the columns {listing(expected)}" if any_sheet else "Set `sheet` to the one to read"
        raise SeveralSheetsError(f"{label} has several sheets: {listing(names)}. {advice}.", names)

    def typed(cell: object) -> str:
        if isinstance(cell, float):
            return as_text(cell).replace(".", stated.decimal or ".")
        return str(cell).upper() if isinstance(cell, bool) else " ".join(str(cell).splitlines())

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(typed, row) for row in sheets[names[0]])
    grid = read_delimited(text.getvalue().split("\n"), stated.model_copy(update={"separator": ","}), label, expected)
    understood = {"format": "workbook", "sheet": names[0], "header line": grid.understood["header line"]}
    return replace(grid, unit="row", understood=understood)


def _without_totals(grid: Grid) -> Grid:
    """Leave out a last row that is labelled as a total and adds up."""
    labelled = [
        name
        for name, column in grid.columns.items()
        if column.dtype == object and fold(column[-1]).rstrip(":") in _TOTALS and column[-1] not in column[:-1]
    ]
    if not labelled or len(grid) < 3:
        return grid
    for name in filter(grid.is_numeric, grid.columns):
        values = grid.parse(name)[0]
        with np.errstate(all="ignore"):
            adds_up = values[-1] != 0 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3)
        if adds_up:
            note = f"{grid.label}, {grid.unit} {grid.lines[-1]} holds totals and was left out."
            return replace(grid.take(slice(-1)), warnings=(*grid.warnings, note))
    return grid
