"""One column of a table: its type, its levels and its suspect side."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.data.dataset import Column
from rulemine.errors import RulemineError, listing, suggest
from rulemine.io import cells
from rulemine.io.grid import Grid
from rulemine.io.names import ID_NAME, find, fold
from rulemine.spec.section import Cell

_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4})([T ]\d.*)?")
_MEASURE = re.compile(r"[-(]?([$€£¥] ?)?-?\d[\d.,]*( ?[%$€£¥]| [^\W\d]{1,4}| ?°.?)?\)?")  # 12 kg, 37°C, 45.00 CR
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d.,' ]*\D{0,12}|\D{0,12}\d[\d,' ]*[.,]\d+\D{0,12}")  # and ~5, 12kg, Gs 4.50
_FEW = 10  # different values, which a reader can still take in as categories
_NEARLY_ALL = 0.9  # of a column's cells: the rest are slips
_TABLE_ADVICE = " If the column holds categories, list it in `categorical`; `exclude` leaves it out."


def numeric_column(grid: Grid, name: str, missing: Sequence[Cell], advice: str = _TABLE_ADVICE) -> Column | None:
    """The column as numbers, or None when it is text. A mixture is refused rather than read as categories."""
    values, words = grid.parse(name, missing)
    if grid.columns[name].dtype == object and _are_labels(grid.distinct(name)[1], missing):
        return None
    if not words.any():
        return Column(name, "numeric", values)
    found = values[~np.isnan(values)]
    codes, typed = grid.distinct(name)
    distinct = typed[pd.unique(codes[words])]
    if not len(found) and all(is_date(word) for word in distinct):
        return None
    if _mostly_numbers(found, int(words.sum()), len(distinct)) or not any(map(cells.is_word, distinct)):
        raise grid.stray(name, words, advice)
    with_units = all(_MEASURE.fullmatch(word.strip()) and word.strip("-.,0123456789 ") for word in distinct)
    if with_units and len(distinct) + len(np.unique(found)) > _FEW:
        raise RulemineError(
            f"{grid.cell(name, int(words.argmax()))}: a number with a unit or a symbol. Write bare numbers.{advice}"
        )
    return None


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()))


def _are_labels(distinct: np.ndarray, missing: Sequence[Cell]) -> bool:
    """Whether a few different cells are categories though some would pass among numbers: <18, unknown, TOP 10."""
    if len(distinct) > _FEW:
        return False
    filled = [cell.strip() for cell in distinct if cell.strip().lower() not in cells.NUMERIC_GAPS]
    filled = [cell for cell in filled if cell not in missing]
    amounts = [cells.as_amount(cell) for cell in filled]
    plain = [money for money in amounts if money and not (money.unit.isalpha() and money.number.isdecimal())]
    return bool(filled) and not plain and all(map(_is_no_number, filled))


def _is_no_number(cell: str) -> bool:
    return cells.is_word(cell) or cells.as_amount(cell) is not None


def _mostly_numbers(numbers: np.ndarray, words: int, different_words: int) -> bool:
    share, different = len(numbers) / (len(numbers) + words), len(np.unique(numbers))
    if share >= _NEARLY_ALL or (share >= 0.5 and different >= different_words):
        return True
    one_word_for_a_gap = different_words == 1 and different > 1
    return one_word_for_a_gap or different > max(_FEW, different_words)


def holds_numbers(column: Column) -> bool:
    """Whether a column that is left out consists mostly of numbers, with or without something around them."""
    if column.type == "numeric":
        return not np.isnan(column.values).all()
    figures = [level for level in column.levels if _FIGURE.fullmatch(level) and not is_date(level)]
    return 2 * len(figures) > len(column.levels)


def text_column(grid: Grid, name: str, missing: Sequence[Cell], kept: Collection[Cell] = ()) -> Column:
    """The column as categories, spelled as typed so that SQL finds them. Words in `kept` are never gaps."""
    codes, typed = grid.distinct(name)
    words = [cell.strip(" ") for cell in typed]  # as SQL's TRIM does
    gaps = {word for word in words if word.strip() in cells.GAPS and word not in kept}
    gaps |= {word for value in missing for word in words if cells.means(word, value, grid.decimal or ".")}
    levels = sorted(set(words) - gaps)
    position = {level: code for code, level in enumerate(levels)}
    values = np.array([position.get(word, np.nan) for word in words], dtype=float)[codes]
    padded = grid.padded or words != list(typed)
    return Column(name, "categorical", values, tuple(levels), gap_words=tuple(sorted(gaps)), padded=padded)


def recoded(column: Column, levels: Sequence[str], codes: Sequence[int]) -> Column:
    """The column under other levels; `codes` gives each present level's new position."""
    values = np.array([*codes, np.nan])[np.nan_to_num(column.values, nan=-1).astype(int)]
    return replace(column, values=values, levels=tuple(levels))


def with_order(column: Column, order: Sequence[Cell], grid: Grid) -> Column:
    levels = [_level(value, column.levels) or cells.as_text(value) for value in order]
    if len(set(levels)) < len(levels):
        raise RulemineError(f"data.levels.{column.name} lists a value twice: {listing(order, most=20)}.")
    if unlisted := [level for level in column.levels if level not in levels]:
        row = int((column.values == column.levels.index(unlisted[0])).argmax())
        raise RulemineError(
            f"{grid.cell(column.name, row)}, which data.levels does not list.{suggest(unlisted[0], levels)} "
            f"Add {listing(unlisted)} to `levels`, or to `missing`."
        )
    return replace(recoded(column, levels, [levels.index(level) for level in column.levels]), type="ordered")


def boolean_if_so(column: Column) -> Column:
    """Mark a column of yes and no, or their like, as boolean."""
    if len(column.levels) != 2 or tuple(sorted(map(fold, column.levels))) not in cells.TRUTH_WORDS:
        return column
    levels = sorted(column.levels, key=fold)
    return replace(recoded(column, levels, [levels.index(level) for level in column.levels]), type="boolean")


def with_suspect(column: Column, side: str | Sequence[Cell]) -> Column:
    key = f"data.suspect.{column.name}"
    if isinstance(side, str):
        if column.type == "categorical":
            raise RulemineError(
                f"{key} is '{side}', but the column has no order. List its suspect values, out of "
                f"{listing(column.levels)}, or give its order in `levels`."
            )
        if column.type == "boolean":
            no, yes = column.levels
            return replace(column, suspect=(yes if side == "high" else no,))
        return replace(column, suspect=side)
    if not side:
        raise RulemineError(f"{key} is an empty list. List the suspect values, or remove it.")
    if column.type == "numeric":
        ends = np.unique(column.values[~np.isnan(column.values)]).tolist()
        if len(ends) == 2 and len(side) == 1 and side[0] in ends:
            return replace(column, suspect="high" if side[0] == ends[1] else "low")
        raise RulemineError(f"{key} lists values, but the column is numeric. Use 'high' or 'low', or `categorical`.")
    chosen = [_level(value, column.levels) for value in side]
    if None in chosen:
        absent = str(side[chosen.index(None)])
        raise RulemineError(
            f"{key} lists '{absent}', but the column holds {listing(column.levels)}.{suggest(absent, column.levels)}"
        )
    return replace(column, suspect=tuple(level for level in column.levels if level in chosen))


def _level(value: Cell, levels: Sequence[str]) -> str | None:
    if isinstance(value, str):
        return find(value, levels)
    return next((level for level in levels if cells.means(level, value)), None)


def why_useless(column: Column, *, declared: bool) -> str | None:
    """Why a column cannot tell rows apart, if so. Text that the spec has `declared` may have many values."""
    present = column.values[~np.isnan(column.values)]
    if not len(present):
        return "Empty columns"
    if present.min() == present.max():
        return "Constant columns"
    if not declared and _numbers_rows(column):
        return "Columns that number the rows"
    if column.type != "categorical" or declared:
        return None
    if all(map(is_date, column.levels)):
        return "Columns of dates"
    share = len(column.levels) / len(present)
    if share >= _NEARLY_ALL or (share > 0.5 and len(column.levels) > 2 * _FEW):
        return "Text columns with about one value per row"
    return None


def fits_suspect(column: Column, side: str | Sequence[Cell]) -> bool:
    """Whether a glob's entry in `suspect` can be meant for this column."""
    return column.type != "categorical" if isinstance(side, str) else column.type != "numeric"


def _numbers_rows(column: Column) -> bool:
    """Whether each row has a whole number of its own, and these run on or are called an id."""
    values = column.values
    if column.type != "numeric" or len(values) < 2 * _FEW or not (values == np.round(values)).all():
        return False
    consecutive = values.max() < values.min() + 1.1 * len(values)
    return bool(consecutive or ID_NAME.search(column.name)) and len(np.unique(values)) == len(values)


def spelling_warning(column: Column) -> str | None:
    """Say so when categories differ only in how they were typed."""
    spellings: dict[str, list[str]] = {}
    for level in column.levels:
        spellings.setdefault(fold(level).rstrip("."), []).append(level)
    if alike := [level for group in spellings.values() if len(group) > 1 for level in group]:
        return (
            f"Column '{column.name}' has categories that differ only in letter case, spacing or how a character is "
            f"written: {listing(alike)}. They count as different; correct the file if they are not."
        )
    return None
