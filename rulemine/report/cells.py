"""Columns as text: numbers that line up, and widths that fit a page."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from rulemine.report.pieces import Column
from rulemine.report.wording import GROUPED, clipped, number, percent

PAGE_WIDTH = 118  # average characters of 8 pt between the margins of A4
_DIGITS = 4  # of a column's typical value; a reader compares no more
_MOST_DECIMALS = 5  # beyond them the zeros must be counted, and an exponent reads better
_LARGEST = 1e12  # the same for large numbers
_USUAL, _UNBROKEN = 0.9, 16  # this share of a column's texts gets room, and any as short as a usual id or date
_NARROWEST = 8  # characters to which a column may be squeezed
_WIDEST = 20  # characters of a column, where a table is split over several pages' widths; longer text wraps


class Style(TypedDict):
    """How a column's numbers are written. table.js follows it too."""

    decimals: int | None  # None for a power of ten
    grouped: bool


class TextTable(TypedDict):
    columns: list[Column]
    rows: list[tuple[str, ...]]
    widths: list[float]  # in percent


class Band(TypedDict):
    """Columns that fit across a page together."""

    places: list[int]
    widths: list[float]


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


def text_table(columns: Sequence[Column], rows: int, longest: int) -> TextTable:
    cells = [texts(column, rows, longest) for column in columns]
    widths = _widths(columns, _needed(columns, cells))
    return TextTable(columns=list(columns), rows=list(zip(*cells, strict=True)), widths=widths)


def bands(columns: Sequence[Column], rows: int, longest: int, repeated: int) -> list[Band]:
    """All columns, split to fit across pages. Each band starts with the first `repeated`, which name the row."""
    needed = _needed(columns, [texts(column, rows, longest) for column in columns])
    least, groups = np.minimum(needed, _WIDEST), [list(range(repeated))]
    for place in range(repeated, len(columns)):
        if len(groups[-1]) > repeated and least[[*groups[-1], place]].sum() > PAGE_WIDTH:
            groups.append(list(range(repeated)))
        groups[-1].append(place)
    return [Band(places=group, widths=_widths([columns[i] for i in group], needed[group])) for group in groups]


def _needed(columns: Sequence[Column], cells: Sequence[Sequence[str]]) -> np.ndarray:
    """The room for each column. A few texts that are far longer than the others may wrap."""
    needed = []
    for column, own in zip(columns, cells, strict=True):
        lengths = sorted(map(len, own)) or [0]
        usual = max(lengths[int(_USUAL * len(lengths))], _UNBROKEN) if column.form == "text" else lengths[-1]
        needed.append(_room(max(min(usual, lengths[-1]), *map(len, column.parts))))
    return np.array(needed)


def _widths(columns: Sequence[Column], needed: np.ndarray) -> list[float]:
    """Each column's percentage of a page. Where room is short, the widest columns wrap first."""
    caps = range(min(needed.max(), PAGE_WIDTH), _NARROWEST, -1)
    widths = np.minimum(needed, next((c for c in caps if np.minimum(needed, c).sum() <= PAGE_WIDTH), _NARROWEST))
    if spare := max(0, PAGE_WIDTH - widths.sum()):  # it goes to the titles that would wrap
        wanted = np.maximum([_room(len(c.title)) for c in columns] - widths, 0)
        widths = widths + wanted * min(1, spare / max(1, wanted.sum()))
    return (100 * widths / widths.sum()).round(2).tolist()


def _room(characters: int) -> int:
    """Digits and capitals are wider than the average character, and a cell has margins."""
    return round(1.15 * characters) + 3
