"""A workbook's sheet as lines of CSV: it has the same titles, gaps and numbers typed as text as a CSV file."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.cells import as_text, evident_mark
from rulemine.io.grid import AmbiguousFileError
from rulemine.io.names import find, fold
from rulemine.limits import MAX_EMPTY_CELLS
from rulemine.spec.section import FileFormat

Rows = list[list[object]]
_HEADER_WITHIN = 50  # rows, more than any title takes
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: list[str]
    decimal: str | None


def read_sheet(raw: bytes, stated: FileFormat, label: str, wanted: Collection[str]) -> Sheet:
    """The sheet that the spec names, or the only one with content, or the only one with the `wanted` columns."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = _sheet_names(book, stated.sheet, label)
        _check_extent(raw, names, label)
        sheets = {name: _as_shown(book.get_sheet_by_name(name)) for name in names}
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise RulemineError(
            f"{label} cannot be read as a workbook ({error}). If it is an archive, unpack it."
        ) from None
    name = _only_sheet(sheets, label, wanted)
    rows = sheets[name]
    # The sheet's real numbers are written in the notation of those typed as text.
    mark = stated.decimal or evident_mark(cell for row in rows for cell in row if isinstance(cell, str))

    def typed(cell: object) -> str:
        text = " ".join(as_text(cell, mark or ".").splitlines())
        return text.upper() if isinstance(cell, bool) else text

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(typed, row) for row in rows)
    return Sheet(name, text.getvalue().split("\n"), mark)


def _sheet_names(book: CalamineWorkbook, stated: str | None, label: str) -> list[str]:
    if stated is None:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if name := find(stated, book.sheet_names):
        return [name]
    near = suggest(stated, book.sheet_names)
    raise RulemineError(f"{label} has no sheet '{stated}', only {listing(book.sheet_names)}.{near}")


def _only_sheet(sheets: dict[str, Rows], label: str, wanted: Collection[str]) -> str:
    filled = {name: sum(cell != "" for row in rows for cell in row) for name, rows in sheets.items()}
    names = [name for name in sheets if filled[name]]
    if wanted:
        names = [name for name in names if _has_header(sheets[name], wanted)] or names
    if not names:
        raise RulemineError(f"{label} is empty.")
    if len(names) > 1:
        advice = f"Keep one with the columns {listing(wanted)}" if wanted else "Set `sheet` to the one to read"
        fullest = max(names, key=filled.__getitem__)
        raise AmbiguousFileError(f"{label} has several sheets: {listing(names)}. {advice}.", "sheet", fullest)
    return names[0]


def _has_header(rows: Rows, wanted: Collection[str]) -> bool:
    folded = set(map(fold, wanted))
    return any(folded <= {fold(str(cell)) for cell in row} for row in rows[:_HEADER_WITHIN])


def _as_shown(sheet: CalamineSheet) -> Rows:
    """The rows, with a merged cell's value in each cell that it covers. Titles and notes are not spread sideways."""
    rows: Rows = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    merged = [(start, end) for start, end in sheet.merged_cell_ranges or () if start[0] < len(rows)]
    if not merged:
        return rows
    used = [any(cell != "" for cell in column) for column in zip(*rows, strict=True)]
    of_data = [any(isinstance(cell, int | float) for cell in row) for row in rows]
    for (top, left), (bottom, right) in merged:
        for column in range(left, min(right if of_data[top] else left, len(used) - 1) + 1):
            for row in rows[top : bottom + 1] if used[column] else ():
                row[column] = rows[top][left]
    return rows


def _check_extent(raw: bytes, names: Sequence[str], label: str) -> None:
    """The reader allocates the whole rectangle up to the last cell, so one stray cell could take gigabytes."""
    if not raw.startswith(b"PK"):  # xls has at most 256 columns
        return
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        for name, member in _members(archive).items():
            # A larger part is a table that large, and scanning it would double the time of reading.
            if name not in names or archive.getinfo(member).file_size > MAX_EMPTY_CELLS:
                continue
            cells = _FILLED_CELL.findall(archive.read(member))
            letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"A")
            height = max((int(row) for _, row in cells), default=1)
            width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
            if width * height - len(cells) > MAX_EMPTY_CELLS:
                raise RulemineError(
                    f"{label}: sheet '{name}' reaches to {letters.decode()}{height} with only {len(cells):,} filled "
                    f"cells; the limit is {MAX_EMPTY_CELLS:,} empty ones. Delete the stray cells far from the table."
                )


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet of an xlsx file, and the archive's member that holds it."""
    book, links, present = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", set(archive.namelist())
    if not {book, links} <= present:
        return {}
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(links))}
    members = {}
    for sheet in ElementTree.fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        members[sheet.get("name", "")] = "xl/" + targets.get(link, "").removeprefix("/xl/")
    return {name: member for name, member in members.items() if member in present}
