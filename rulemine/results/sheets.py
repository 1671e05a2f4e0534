"""Tables that people open in a spreadsheet: worksheets, and the output of `apply`. Text stays text in them."""

from collections.abc import Collection, Mapping
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io.reading import open_file
from rulemine.io.spreadsheet import unguard, write_csv
from rulemine.results.folder import writing_file
from rulemine.spec.section import FileFormat

if TYPE_CHECKING:
    from xlsxwriter import Workbook

_ANSWERS = ("positive", "note")  # the columns that a reviewer fills in
_FIRST_COLUMNS = ("id", "in_rule", "terms")  # of what `apply` writes
_WIDTHS = {"positive": 10, "note": 24, "reason": 70}  # in characters; other columns fit their cells
_WIDEST, _MEASURED_ROWS = 40, 500
_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_575  # in Excel


def write_worksheet(sheet: pd.DataFrame, path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise RulemineError(f"A worksheet's name ends in .xlsx or .csv, unlike {path}.")
    with writing_file(path) as staged:
        if path.suffix.lower() == ".xlsx":
            _write_workbook({"Review": sheet}, staged)
        else:
            write_csv(sheet, staged, marked=True)  # without the mark, Excel garbles accents


def write_applied(
    table: pd.DataFrame, sheets: Mapping[str, pd.DataFrame], path: Path, own_columns: Collection[str], *, force: bool
) -> None:
    """Write the table as CSV, or the sheets as a workbook.

    `own_columns` are all that `apply` may write for this data. A file with any other, or with an answer, holds
    somebody's work.
    """
    if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".parquet", ".gz", ".pdf"):
        raise RulemineError(f"`apply` writes .csv or .xlsx, unlike {path}.")

    def may_replace(existing: Path) -> bool:
        return force or _is_applied(existing, own_columns)

    with writing_file(path, may_replace, ", or give --force") as staged:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(sheets, staged)
        else:
            write_csv(table, staged)


def _is_applied(path: Path, own_columns: Collection[str]) -> bool:
    try:
        lines = open_file(path, FileFormat(), _FIRST_COLUMNS).content
    except RulemineError:
        return False
    if not isinstance(lines, list) or not lines:
        return False
    try:
        rows = pd.read_csv(StringIO("\n".join(lines)), dtype=str, keep_default_na=False).rename(columns=unguard)
    except ValueError:
        return False
    answered = "key" in rows and rows.filter(items=_ANSWERS).to_numpy().any()
    return tuple(rows.columns[:3]) == _FIRST_COLUMNS and set(rows.columns) <= set(own_columns) and not answered


def _write_workbook(sheets: Mapping[str, pd.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook

    if (rows := max(map(len, sheets.values()))) > _MOST_ROWS:
        raise RulemineError(f"A workbook holds {_MOST_ROWS:,} rows, not {rows:,}. Write a .csv file.")
    with path.open("wb") as file, Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        for title, sheet in sheets.items():
            _write_sheet(book, title, sheet)


def _write_sheet(book: "Workbook", title: str, sheet: pd.DataFrame) -> None:
    page, answers = book.add_worksheet(title), _ANSWERS if "key" in sheet and "positive" in sheet else ()
    heading = book.add_format({"bold": True, "bg_color": "#e8ecf0", "bottom": 1})
    number = book.add_format({"valign": "top"})
    text = book.add_format({"valign": "top", "num_format": "@", "text_wrap": True})
    answer = book.add_format({"valign": "top", "num_format": "@", "bg_color": "#fff8dc", "border": 4})
    for column, (name, own) in enumerate(sheet.items()):
        name, cells = str(name), own.tolist()
        fitting = min(_WIDEST, 4 + max(len(str(cell)) for cell in [name, *cells[:_MEASURED_ROWS]]))
        page.set_column(column, column, _WIDTHS.get(name, fitting))
        page.write_string(0, column, name[:_LONGEST_CELL], heading)
        for row, cell in enumerate(cells, 1):
            if name in answers:
                page.write_blank(row, column, None, answer)
            elif isinstance(cell, str):
                page.write_string(row, column, cell[:_LONGEST_CELL], text)  # `write` would make "=1+1" a formula
            elif not pd.isna(cell):
                page.write_number(row, column, cell, number)
    if answers and len(sheet):
        column = list(sheet.columns).index("positive")
        choice = {"validate": "list", "source": ["yes", "no"], "error_type": "warning"}
        page.data_validation(1, column, len(sheet), column, choice)
    page.freeze_panes(1, 2)
    page.autofilter(0, 0, len(sheet), len(sheet.columns) - 1)
