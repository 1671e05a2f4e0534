"""What the text of one cell means: a gap, a number in either notation, or a truth value."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

from rulemine.io.names import fold
from rulemine.spec.section import Cell

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
GAPS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>", r"\N", *_SPREADSHEET_ERRORS})
# Among words these could be categories, so they are gaps only among numbers, where letter case is ignored too.
NUMERIC_GAPS = frozenset({*map(str.lower, GAPS), "?", ".", "-nan", "inf", "+inf", "-inf", "infinity", "-infinity"})

TRUTH_WORDS = (("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"))
_TRUTH = {word: bool(side) for pair in TRUTH_WORDS for side, word in enumerate(pair)}

_OTHER_MARK = {".": ",", ",": "."}
_ENOUGH_VOTES = 5_000
_PLAIN = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f\u2009\u2019", "--.   '")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def number(cell: str, mark: str = ".") -> float | None:
    """The cell's value when the decimal mark is `mark`: NaN for a gap, None for a word."""
    cell = cell.strip() if cell.isascii() else cell.translate(_PLAIN).strip()
    if _NUMBER[mark].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[mark]))
    return math.nan if cell.lower() in NUMERIC_GAPS else None


def is_word(cell: str) -> bool:
    """Whether the cell is neither a gap nor a number in any notation."""
    return number(cell, ".") is None and number(cell, ",") is None


def is_gap(cell: str) -> bool:
    """Whether the cell would be a gap among numbers."""
    return cell.strip().lower() in NUMERIC_GAPS


def mostly_numbers(cells: Iterable[str]) -> bool:
    """Whether numbers outnumber words."""
    return sum(-1 if is_word(cell) else 1 for cell in cells if not is_gap(cell)) > 0


def reads_both_ways(cell: str) -> bool:
    """Whether the cell is like 1,234: a decimal in one notation and a thousand in the other."""
    return bool(re.fullmatch(r"\s*[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}\s*", cell))


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells show by being numbers in only one notation."""
    votes = ((number(cell, ",") is None) - (number(cell, ".") is None) for cell in cells if "." in cell or "," in cell)
    lead = sum(islice(filter(None, votes), _ENOUGH_VOTES))
    return None if lead == 0 else "." if lead > 0 else ","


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
