"""A file of any accepted format to a Grid. The format is told from the first bytes, not from the name."""

import csv
import gzip
import hashlib
import io
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.cells import as_text, evident_mark
from rulemine.io.delimited import read_delimited
from rulemine.io.frames import read_frame
from rulemine.io.grid import AmbiguousFileError, Grid, check_size
from rulemine.io.names import find, fold
from rulemine.spec.section import FileFormat
from rulemine.spec.text import decode, read_bytes

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ROOM_FOR_TITLES = 1_000  # lines
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal"}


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
        grid = replace(read_frame(_read_parquet(raw, label), label, stated.decimal), understood={"format": "Parquet"})
    elif raw.startswith(_WORKBOOK):
        grid = _read_workbook(raw, stated, label, expected, any_sheet)
    else:
        lines, encoding = _lines(raw, stated, label)
        del raw
        grid = read_delimited(lines, stated, label, expected)
        grid = replace(grid, understood={"format": f"text, {encoding}", **grid.understood})
    return replace(_without_totals(grid), sha256=sha256)


def grid_of_frame(frame: pd.DataFrame, stated: FileFormat) -> Grid:
    """A DataFrame given in place of a file."""
    return _without_totals(read_frame(frame, "the DataFrame", stated.decimal))


def _lines(raw: bytes, stated: FileFormat, label: str) -> tuple[list[str], str]:
    check_size(label, rows=raw.count(b"\n") - _ROOM_FOR_TITLES)
    decoded = decode(raw, stated.encoding)
    if decoded is None or "\0" in decoded[0]:
        raise RulemineError(
            f"{label} is not a workbook, Parquet, or text in {stated.encoding or 'UTF-8, UTF-16 or cp1252'}"
            f"{': it holds NUL characters' if decoded else ''}. "
            'If it is text in another encoding, set `encoding`, such as "cp1250" or "utf-16-le".'
        )
    text, encoding = decoded
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), encoding.replace("utf_", "UTF-")


def _read_parquet(raw: bytes, label: str) -> pd.DataFrame:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise RulemineError(f"{label} is Parquet, which needs the parquet extra: run pip install pyarrow.") from None
    try:
        shape = pyarrow.parquet.read_metadata(io.BytesIO(raw))
        check_size(label, rows=shape.num_rows, columns=shape.num_columns)
        return pd.read_parquet(io.BytesIO(raw), dtype_backend="numpy_nullable")
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise RulemineError(f"{label} is a damaged or incomplete Parquet file: {error}") from None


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
        raise AmbiguousFileError(f"{label} has several sheets: {listing(names)}. {advice}.", "sheet", names[0])

    # The sheet's real numbers are written in the notation of those typed as text.
    rows = sheets[names[0]]
    mark = stated.decimal or evident_mark(cell for row in rows for cell in row if isinstance(cell, str))

    def typed(cell: object) -> str:
        text = " ".join(as_text(cell, mark or ".").splitlines())
        return text.upper() if isinstance(cell, bool) else text

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(typed, row) for row in rows)
    stated = stated.model_copy(update={"separator": ",", "decimal": mark})
    grid = read_delimited(text.getvalue().split("\n"), stated, label, expected)
    understood = {"format": "workbook", "sheet": names[0], "header line": grid.understood["header line"]}
    return replace(grid, unit="row", understood=understood)


def _without_totals(grid: Grid) -> Grid:
    """Leave out a first or last row that is labelled as a total and adds up."""
    for row, others in ((-1, slice(-1)), (0, slice(1, None))):
        labelled = any(
            column.dtype == object and fold(column[row]).rstrip(":") in _TOTALS and column[row] not in column[others]
            for column in grid.columns.values()
        )
        for name in filter(grid.is_numeric, grid.columns if labelled and len(grid) > 2 else ()):
            values = grid.parse(name)[0]
            with np.errstate(all="ignore"):
                adds_up = values[row] != 0 and np.isclose(np.nansum(values[others]), values[row], rtol=1e-3)
            if adds_up:
                note = f"{grid.label}, {grid.unit} {grid.lines[row]} holds totals and was left out."
                return replace(grid.take(others), warnings=(*grid.warnings, note))
    return grid
