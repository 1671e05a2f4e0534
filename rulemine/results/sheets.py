"""A worksheet as a file: a workbook, or CSV. Text stays text in both."""

from pathlib import Path

import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io.spreadsheet import write_csv
from rulemine.results.folder import new_file

_WIDTHS = {"positive": 10, "note": 24, "reason": 70}  # in characters; other columns fit their cells
_WIDEST = 40
_LONGEST_CELL = 32_767  # characters, in Excel


def write_worksheet(sheet: pd.DataFrame, path: Path) -> None:
    writers = {".xlsx": _write_workbook, ".csv": write_csv}
    if path.suffix.lower() not in writers:
        raise RulemineError(f"A worksheet's name ends in .xlsx or .csv, unlike {path}.")
    with new_file(path) as staged:
        writers[path.suffix.lower()](sheet, staged)


def _write_workbook(sheet: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    with path.open("wb") as file, Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        page = book.add_worksheet("Review")
        heading = book.add_format({"bold": True, "bg_color": "#e8ecf0", "bottom": 1})
        number = book.add_format({"valign": "top"})
        text = book.add_format({"valign": "top", "num_format": "@", "text_wrap": True})
        answer = book.add_format({"valign": "top", "num_format": "@", "bg_color": "#fff8dc", "border": 4})
        for column, name in enumerate(sheet.columns):
            cells = sheet[name].tolist()
            fitting = min(_WIDEST, 4 + max(len(str(cell)) for cell in [name, *cells]))
            page.set_column(column, column, _WIDTHS.get(name, fitting))
            page.write_string(0, column, name[:_LONGEST_CELL], heading)
            for row, cell in enumerate(cells, 1):
                if name in ("positive", "note"):
                    page.write_blank(row, column, None, answer)
                elif isinstance(cell, str):
                    page.write_string(row, column, cell[:_LONGEST_CELL], text)  # `write` would make "=1+1" a formula
                elif not pd.isna(cell):
                    page.write_number(row, column, cell, number)
        answers = list(sheet.columns).index("positive")
        choice = {"validate": "list", "source": ["yes", "no"], "error_type": "warning"}
        page.data_validation(1, answers, len(sheet), answers, choice)
        page.freeze_panes(1, answers + 1)
        page.autofilter(0, 0, len(sheet), len(sheet.columns) - 1)
