"""The table of objects: its first rows as text for paper, and as many as fit as data for the script."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd
from markupsafe import Markup

from rulemine.report import cells, tables
from rulemine.report.pieces import Column
from rulemine.report.why import Why, reasons
from rulemine.report.wording import clipped
from rulemine.report.words import Words

_BYTES = 3_400_000  # of data: with the figures, the page stays under 5 MB
_MOST_CELLS = 500_000  # no more would fit in those bytes
_LONGEST_CELL = 500  # characters on screen and in the download; ids are never cut
_LONGEST_PRINTED = 120  # characters wrap to a few lines
_PRINTED_ROWS, _PRINTED_CELLS = 150, 1_200  # a cell costs the PDF one to two milliseconds
_REASON_CELLS = 2  # that a reason costs as much as
_FEW_ROWS = 20  # are printed where there is no list, and however wide the table is
_MEASURED_ROWS = 200  # set the widths of the columns on paper
_DIGITS = 7  # of a number in the data; single precision holds no more
_WHOLE = 1e5  # from here on that would cut off cents, so all digits stay

Cell = str | float | None


class PrintedRow(NamedTuple):
    cells: tuple[str, ...]
    listed: bool
    marks: list[int]
    why: str


class Objects(cells.TextTable):
    """`columns`, `rows` and `widths` are the first band alone, for templates that print a single table."""

    all_columns: list[Column]
    columns_left_out: int
    bands: list[cells.Band]
    printed: list[PrintedRow]
    data: Markup
    searchable: int


class _Header(TypedDict):
    title: str
    parts: list[str]
    form: str
    style: cells.Style
    choice: bool
    searched: bool


def object_table(words: Words) -> Objects:
    ranking, order = words.result.ranking, tables.listed_first(words)
    width = len(tables.object_columns(words, ranking.head(_FEW_ROWS))[0])
    positions = order[: _MOST_CELLS // width]
    rows = ranking.iloc[positions]
    columns, left_out = tables.object_columns(words, rows)
    listed = rows["in_rule"].tolist()
    whys, marks = reasons(words, positions), tables.marks(words, rows.head(sum(listed)), columns)
    bands = cells.bands(columns, _MEASURED_ROWS, _LONGEST_PRINTED, tables.NAMING)

    room = min(_PRINTED_ROWS, _PRINTED_CELLS // (_REASON_CELLS + sum(len(band["places"]) for band in bands)))
    count = min(sum(listed), max(room, _FEW_ROWS)) or _FEW_ROWS
    texts = cells.text_table(columns, count, _LONGEST_PRINTED)["rows"]
    printed = [
        PrintedRow(row, bool(listed[i]), marks[i] if listed[i] else [], str(whys[i])) for i, row in enumerate(texts)
    ]
    first = cells.text_table([columns[place] for place in bands[0]["places"]], _FEW_ROWS, _LONGEST_PRINTED)
    data, searchable = _data(words, rows, columns, bands, whys, marks)
    return Objects(
        **first,
        all_columns=columns,
        columns_left_out=left_out,
        bands=bands,
        printed=printed,
        data=data,
        searchable=searchable,
    )


def _data(
    words: Words,
    rows: pd.DataFrame,
    columns: Sequence[Column],
    bands: Sequence[cells.Band],
    whys: Sequence[Why],
    marks: Sequence[list[int]],
) -> tuple[Markup, int]:
    """What table.js reads, and how many rows fit in it."""
    values = [_values(column, whole=place < tables.NAMING) for place, column in enumerate(columns)]
    sentences = {pieces: place for place, pieces in enumerate(dict.fromkeys(why.pieces for why in whys))}
    row_texts, why_texts, size = [], [], 0
    for place, row in enumerate(zip(rows["in_rule"].tolist(), *values, strict=True)):
        row_texts.append(_json(row))
        why_texts.append(_json([sentences[whys[place].pieces], *whys[place].values]))
        size += len(row_texts[-1].encode(errors="replace")) + len(why_texts[-1].encode(errors="replace")) + len(",,")
        size += len(_json([marks[place], rows["terms"].iat[place]])) if place < len(marks) else 0
        if size > _BYTES:
            break
    kept = len(row_texts)
    parts = {
        "columns": _json([_header(column) for column in columns]),
        "rows": f"[{','.join(row_texts)}]",
        "sentences": _json(list(sentences)),
        "whys": f"[{','.join(why_texts)}]",
        "marks": _json(marks[:kept]),
        "lines": _json(rows["terms"].head(min(kept, len(marks))).tolist()),
        "bands": _json(bands),
        "objects": _json(words.summary.objects),
        "listed": _json(words.rule.size if words.rule else 0),
        "many": _json(words.many),
    }
    return Markup("{" + ",".join(f'"{key}":{text}' for key, text in parts.items()) + "}"), kept


_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def _json(value: object) -> str:
    """With every < escaped, nothing in the data can end the script element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def _header(column: Column) -> _Header:
    return _Header(
        title=column.title,
        parts=column.parts,
        form=column.form,
        style=cells.style(column),
        choice=column.choice,
        searched=column.source != "terms",
    )


def _values(column: Column, *, whole: bool) -> Sequence[Cell]:
    if column.form != "text":
        return [_number(value) for value in column.values.to_numpy(float, na_value=np.nan).tolist()]
    texts = column.values.fillna("").astype(str).tolist()
    return texts if whole else [clipped(text, _LONGEST_CELL) for text in texts]


def _number(value: float) -> float | None:
    if not math.isfinite(value):
        return None
    if value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value if abs(value) >= _WHOLE else float(f"{value:.{_DIGITS}g}")
