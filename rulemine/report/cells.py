"""Columns as text: numbers that line up, and as many columns as fit across a page."""

import math
import sys
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from rulemine.report.pieces import Column
from rulemine.report.wording import GROUPED, clipped, number, percent

PAGE_WIDTH = 122  # average characters of 8 pt between the margins of A4
_DIGITS = 4  # of a column's typical value; a reader compares no more
_MOST_DECIMALS = 5  # beyond them the zeros must be counted, and an exponent reads better
_LARGEST = 1e12  # the same for large numbers
LONG = 22  # characters; a longer text wraps, and a shorter one stays whole
_MEASURED_ROWS = 200  # set the room that a column needs


class Style(TypedDict):
    """How a column's numbers are written. table.js follows it too."""

    decimals: int | None  # None for a power of ten
    grouped: bool


class TextTable(TypedDict):
    columns: list[Column]
    rows: list[tuple[str, ...]]


def style(column: Column) -> Style:
    if column.form == "text":
        return Style(decimals=0, grouped=False)
    values = column.values.to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values) & (values != 0)]
    if not len(values):
        return Style(decimals=0, grouped=False)
    if column.form == "money":
        return Style(decimals=2, grouped=True)
    if column.form == "chance":  # which must never read 0.000
        return Style(decimals=3 if values.min() >= 0.001 else None, grouped=False)
    sizes = np.abs(values)
    tiny_chances = values.min() > 0 and values.max() <= 1 and values.min() < 10.0**-_DIGITS
    if tiny_chances or np.median(sizes) < 10.0 ** (2 - _MOST_DECIMALS) or sizes.max() >= _LARGEST:
        return Style(decimals=None, grouped=False)
    # The upper quartile, since changes and residuals crowd around zero.
    exponent = math.floor(math.log10(np.quantile(sizes, 0.75)))
    digits = _DIGITS if exponent >= 0 else _DIGITS - 1  # 0.812 beside 2.081
    wanted = min(max(digits - 1 - exponent, 0), _MOST_DECIMALS)
    if wanted < 2 and (values.round(2) == values).all():
        wanted = 2  # it may be money, whose cents an auditor looks for
    decimals = next((few for few in range(wanted) if (values.round(few) == values).all()), wanted)
    return Style(decimals=decimals, grouped=bool(sizes.max() >= GROUPED))


def texts(column: Column, rows: int, longest: int) -> list[str]:
    """The first cells, in the style of the whole column."""
    values = column.values.tolist()[:rows]
    if column.form == "text":
        return [clipped(number(value), longest) for value in values]
    if column.form == "share":
        return [percent(value) for value in values]
    own = style(column)
    form = ".2e" if own["decimals"] is None else f"z{',' if own['grouped'] else ''}.{own['decimals']}f"
    return ["–" if pd.isna(value) else format(value, form) for value in values]


def text_table(columns: Sequence[Column], rows: int, longest: int, whole: int = 0) -> TextTable:
    """The first `whole` columns name the row, and are never cut."""
    cells = [texts(column, rows, sys.maxsize if place < whole else longest) for place, column in enumerate(columns)]
    return TextTable(columns=list(columns), rows=list(zip(*cells, strict=True)))


def bands(columns: Sequence[Column], repeated: int) -> list[list[int]]:
    """The columns' places, split to fit across pages. Each band starts with the first `repeated`, which name the row.

    A minor column gets no band of its own.
    """
    room, groups = np.array([_room(column) for column in columns]), [list(range(repeated))]
    for place in sorted(range(repeated, len(columns)), key=lambda place: columns[place].minor):
        if len(groups[-1]) == repeated or room[[*groups[-1], place]].sum() <= PAGE_WIDTH:
            groups[-1].append(place)
        elif not columns[place].minor:
            groups.append([*range(repeated), place])
    return [sorted(group) for group in groups]


def _room(column: Column) -> int:
    """Digits and capitals are wider than the average character, and a cell has margins."""
    longest = max(map(len, [*texts(column, _MEASURED_ROWS, LONG), *column.parts]))
    return round(1.1 * min(longest, LONG)) + 2
