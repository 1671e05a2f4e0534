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
_AMOUNT = re.compile(r"[-(]?([$€£¥] ?)?-?\d[\d.,]*( ?[%$€£¥]| [^\W\d]{1,4}| ?°.?)?\)?")
_FEW = 10  # different values
_TABLE_ADVICE = " If the column holds categories, list it in `categorical`; `exclude` leaves it out."


def numeric_column(grid: Grid, name: str, missing: Sequence[Cell], advice: str = _TABLE_ADVICE) -> Column | None:
    """The column as numbers, or None when it is text. A mixture is refused rather than read as categories."""
    values, words = grid.parse(name, missing)
    if not words.any():
        return Column(name, "numeric", values)
    found = values[~np.isnan(values)]
    distinct = pd.unique(grid.text(name)[words])
    if not len(found) and all(_DATE.fullmatch(word.strip()) for word in distinct):
        return None
    share, kinds = len(found) / (len(found) + words.sum()), len(np.unique(found))
    mostly = share >= 0.9 or (share >= 0.5 and kinds >= len(distinct)) or kinds > max(_FEW, len(distinct))
    if mostly or kinds > len(distinct) == 1 or not any(map(cells.is_word, distinct)):
        raise grid.stray(name, words, advice)
    if len(distinct) + kinds > _FEW and all(
        _AMOUNT.fullmatch(word.strip()) and word.strip("-.,0123456789 ") for word in distinct
    ):
        raise RulemineError(
            f"{grid.cell(name, int(words.argmax()))}: a number with a unit or a symbol. Write bare numbers.{advice}"
        )
    return None


def text_column(grid: Grid, name: str, missing: Sequence[Cell], kept: Collection[Cell] = ()) -> Column:
    """The column as categories, spelled as typed so that SQL finds them. Words in `kept` are never gaps."""
    codes, typed = pd.factorize(grid.text(name))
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
        return replace(column, suspect=(column.levels[side == "high"],) if column.type == "boolean" else side)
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
    if column.type != "categorical" or declared:
        return None
    if all(_DATE.fullmatch(level) for level in column.levels):
        return "Columns of dates"
    share = len(column.levels) / len(present)
    if share >= 0.9 or (share > 0.5 and len(column.levels) > 2 * _FEW):
        return "Text columns with about one value per row"
    return None


def fits_suspect(column: Column, side: str | Sequence[Cell]) -> bool:
    """Whether a glob's entry in `suspect` can be meant for this column."""
    return column.type != "categorical" if isinstance(side, str) else column.type != "numeric"


def numbering_warning(column: Column) -> str | None:
    """Say so when a numeric column seems to number the rows."""
    values = column.values
    if column.type != "numeric" or column.suspect or len(values) < 2 * _FEW or not (values == np.round(values)).all():
        return None
    consecutive = values.max() < values.min() + 1.1 * len(values)
    if (consecutive or ID_NAME.search(column.name)) and len(np.unique(values)) == len(values):
        return f"Column '{column.name}' looks like an id but is scored. If it is one, name it in `id` or `exclude`."
    return None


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
