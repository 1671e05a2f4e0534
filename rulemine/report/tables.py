"""The tables of objects: the first rows as text, and as many as fit as data for the searchable table."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from rulemine.report.pieces import Column, Table
from rulemine.report.wording import ALMOST_ALL, clipped, number, percent
from rulemine.report.words import Words

_SEARCHABLE_ROWS, _SEARCHABLE_BYTES = 25_000, 2_500_000
_LONGEST_CELL = 200
_PAGE_WIDTH = 118  # in average characters


def listed_first(words: Words) -> pd.DataFrame:
    """The ranking, with the rule's objects moved ahead of the others."""
    ranking = words.result.ranking
    return ranking.iloc[np.argsort(-ranking["in_rule"].to_numpy(), kind="stable")[:_SEARCHABLE_ROWS]]


def names(words: Words, rows: pd.DataFrame) -> list[str]:
    """What to call each row: its first annotation, or else its id."""
    own = rows[next(iter(words.annotations.values()), "id")]
    return [id if pd.isna(name) or name == "" else str(name) for name, id in zip(own, rows["id"], strict=True)]


def top_table(words: Words, rows: pd.DataFrame, longest: int) -> dict[str, Any]:
    """The raw values of a few of the portrayed objects, in the columns that fit across a page."""
    columns = [*_identity(words, rows, 1), *words.top_columns(rows)]
    if len(words.terms) > 1:
        columns.append(Column("Lines", rows["terms"].str.replace(";", ", "), "text"))
    return _as_text(columns, longest)


def object_table(words: Words, rows: pd.DataFrame, printed: int) -> dict[str, Any]:
    """`rows` as the page shows them without a script, and `data` for the script."""
    text = _as_text(_listed(words, rows.head(printed), wide=False), 120)
    columns = _listed(words, rows, wide=True)
    lines = [
        json.dumps(row, separators=(",", ":")).replace("<", "\\u003c")
        for row in zip(rows["in_rule"].tolist(), *map(_as_data, columns), strict=True)
    ]
    kept = int(np.searchsorted(np.cumsum([len(line) + 1 for line in lines]), _SEARCHABLE_BYTES))
    header = json.dumps([{"title": c.title, "form": c.form} for c in columns]).replace("<", "\\u003c")
    # With every < escaped, nothing in the data can end the script element that holds it.
    return text | {"data": Markup(f'{{"columns":{header},"rows":[{",".join(lines[:kept])}]}}'), "searchable": kept}


def _listed(words: Words, rows: pd.DataFrame, *, wide: bool) -> list[Column]:
    columns = _identity(words, rows, 3 if wide else 1)
    if words.rule:
        columns.append(Column("Lines", rows["terms"].str.replace(";", ", "), "text"))
    for name, most in (("confidence", ALMOST_ALL), ("stability", 1)):
        if name in rows and rows[name].notna().any():
            # A confidence is an estimate, so it never reads as certain.
            columns.append(Column(name.capitalize(), rows[name].clip(upper=most), "share"))
    room = 12 if wide else 3 if words.annotations else 4
    return columns + words.columns(rows)[:room]


def _identity(words: Words, rows: pd.DataFrame, annotations: int) -> list[Column]:
    own = [Column(title, rows[column], "text") for title, column in words.annotations.items()][:annotations]
    return [Column("Rank", rows["rank"]), Column(words.one.capitalize(), rows["id"], "text"), *own]


def small_table(table: Table) -> dict[str, Any]:
    return _as_text(list(table.columns), _LONGEST_CELL) | {"title": table.title}


def _as_text(columns: list[Column], longest: int) -> dict[str, Any]:
    cells = [[clipped(text, longest) for text in _cells(column)] for column in columns]
    return {"columns": columns, "rows": list(zip(*cells, strict=True)), "widths": _widths(columns, cells)}


def _cells(column: Column) -> list[str]:
    """Numbers of like size get the same decimals, so that they line up."""
    values = column.values.tolist()
    if column.form == "number":
        sizes = [abs(v) for v in values if not pd.isna(v) and v]
        if any(size % 1 for size in sizes) and 0.01 <= max(sizes) < 1000 and min(sizes) >= max(sizes) / 300:
            decimals = 3 - math.floor(math.log10(max(sizes)))
            return [number(v) if pd.isna(v) else f"{v:.{decimals}f}" for v in values]
    return [percent(v) if column.form == "share" else number(v) for v in values]


def _widths(columns: list[Column], cells: list[list[str]]) -> list[float]:
    """Each column's percentage of a page. Where room is short, the widest columns wrap first."""
    longest = [max(map(len, [*c.parts, *own])) for c, own in zip(columns, cells, strict=True)]
    needed = np.array([_room(length) for length in longest])
    cap = next((cap for cap in range(needed.max(), 8, -1) if np.minimum(needed, cap).sum() <= _PAGE_WIDTH), 8)
    widths = np.minimum(needed, cap)
    if spare := max(0, _PAGE_WIDTH - widths.sum()):  # it goes to the titles that would wrap
        wanted = np.maximum([_room(len(c.title)) for c in columns] - widths, 0)
        widths = widths + wanted * min(1, spare / max(1, wanted.sum()))
    return (100 * widths / widths.sum()).round(2).tolist()


def _room(characters: int) -> int:
    """Digits and capitals are wider than the average character, and a cell has margins."""
    return round(1.15 * characters) + 3


def _as_data(column: Column) -> list[Any]:
    if column.form == "text":
        return [clipped(cell, _LONGEST_CELL) for cell in column.values.fillna("").astype(str).tolist()]
    return [
        None
        if not math.isfinite(v)
        else int(v)
        if v.is_integer() and abs(v) < 1e15
        else v
        if abs(v) >= 1e5
        else float(f"{v:.7g}")
        for v in column.values.to_numpy(float).tolist()
    ]
