"""What the text of one cell means: a gap, a number in either notation, or a truth value."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

import numpy as np
import pandas as pd

from rulemine.io.marks import is_mark
from rulemine.io.money import Amount, amount
from rulemine.io.names import fold
from rulemine.spec.section import Cell

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
GAPS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>", r"\N", *_SPREADSHEET_ERRORS})
# Among words these could be categories, so they are gaps only among numbers, where letter case is ignored too.
NUMERIC_GAPS = frozenset({*map(str.lower, GAPS), "?", ".", "-nan", "inf", "+inf", "-inf", "infinity", "-infinity"})

TRUTH_WORDS = (("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"))
_TRUTH = {word: bool(side) for pair in TRUTH_WORDS for side, word in enumerate(pair)}

_ENOUGH_VOTES = 5_000  # cells that show a decimal mark; more would only take time
_PLAIN = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f\u2009\u2019", "--.   '")
_THOUSANDS = {
    ".": r"[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}",  # the second as in India: 12,34,567
    ",": r"[1-9]\d{0,2}(?:[. ']\d{3})+",
}
_NUMBER = {
    mark: re.compile(rf"[+-]?(?:(?:\d+|{thousands})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")
    for mark, thousands in _THOUSANDS.items()
}
_BOTH_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def number(cell: str, mark: str = ".") -> float | None:
    """The cell's value when the decimal mark is `mark`: NaN for a gap, None for a word."""
    cell = _plain(cell)
    if _NUMBER[mark].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[mark]))
    if cell.lower() in NUMERIC_GAPS:
        return math.nan
    money = amount(cell)
    if money is None or not _NUMBER[mark].fullmatch(money.number):
        return None
    exponent = "e-2" if money.unit == "%" else ""  # as a workbook holds it
    return float(money.number.translate(_TO_PYTHON[mark]) + exponent)


def _plain(cell: str) -> str:
    return cell.strip() if cell.isascii() else cell.translate(_PLAIN).strip()


def as_amount(cell: str) -> Amount | None:
    """The number in a cell, and its currency."""
    return amount(_plain(cell))


def are_plain(cells: np.ndarray) -> np.ndarray:
    """Which cells Python reads as they are. This is many times quicker than `number`."""
    return np.isfinite(pd.to_numeric(cells, errors="coerce").astype(float))


def is_word(cell: str) -> bool:
    """Whether the cell is neither a gap nor a number in any notation."""
    return number(cell, ".") is None and number(cell, ",") is None


def is_gap(cell: str) -> bool:
    """Whether the cell would be a gap among numbers."""
    return cell.strip().lower() in NUMERIC_GAPS or is_mark(cell)


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Whether numbers outnumber words."""
    words = [is_word(cell) for cell in cells if not is_gap(cell)]
    return words.count(False) > words.count(True)


def reads_both_ways(cell: str) -> bool:
    """Whether the cell is like 1,234: a decimal in one notation and a thousand in the other."""
    money = as_amount(cell)
    return money is not None and bool(_BOTH_WAYS.fullmatch(money.number))


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells show by being numbers in only one notation."""
    shown = (_mark_shown(cell) for cell in cells if "." in cell or "," in cell)
    votes = list(islice(filter(None, shown), _ENOUGH_VOTES))
    if votes.count(".") == votes.count(","):
        return None
    return max(".,", key=votes.count)


def _mark_shown(cell: str) -> str | None:
    marks = [mark for mark in ".," if number(cell, mark) is not None]
    if len(marks) == 1:
        return marks[0]
    money = as_amount(cell) if marks and "," in cell else None
    return "." if money and money.unit not in ("", "%") else None  # $1,234 is not a price with three decimals


def truth(cell: str) -> bool | None:
    """The meaning of yes, no and their like."""
    return _TRUTH.get(fold(cell))


def means(cell: str, value: Cell, mark: str = ".") -> bool:
    """Whether a value written in the spec stands for this cell."""
    if isinstance(value, str):
        return cell.strip() == value.strip()
    if isinstance(value, bool) and truth(cell) is value:
        return True
    return number(cell, mark) == value


def as_text(value: object, mark: str = ".") -> str:
    """A cell of a workbook or a DataFrame as a person would have typed it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    return str(value).replace(".", mark) if isinstance(value, float | Decimal) else str(value)
