"""The table of objects: its first rows as text for paper, and as many as fit as data for the script."""

import base64
import gzip
import json
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd
from markupsafe import Markup

from rulemine.report import cells, tables
from rulemine.report.pieces import Column
from rulemine.report.why import Why, reasons
from rulemine.report.wording import clipped
from rulemine.report.words import Words

_BYTES = 3_400_000  # of data: with the figures and the script, the page stays under 5 MB
_PLAIN_BYTES = 900_000  # of them, that any editor can read. Later rows are compressed, so that 60,000 genes fit
_MOST_ROWS, _MOST_CELLS = 70_000, 1_500_000  # more would not fit in those bytes, or open within two seconds
_CHUNK_CELLS = 25_000  # rows are added in chunks of this size, so that little of the room is lost
_LONGEST_CELL = 500  # characters on screen and in the download; ids are never cut
_LONGEST_PRINTED = 48  # characters wrap to two lines
_PRINTED_LINES = 140  # of text: about two pages
_FEW_ROWS = 20  # are printed where there is no list, and however long the reasons are
_DIGITS = 7  # of a number in the data; single precision holds no more
_WHOLE = 1e5  # from here on that would cut off cents, so all digits stay
_POINT_DECIMALS = 2

Cell = str | float | None


class PrintedRow(NamedTuple):
    cells: list[str]
    listed: bool
    marks: list[int]  # places among the printed columns
    why: str


class Objects(TypedDict):
    columns: list[Column]  # those that fit across a page
    printed: list[PrintedRow]
    all_columns: list[Column]
    columns_left_out: int  # of the HTML too
    data: Markup
    searchable: int


class _Rows(NamedTuple):
    """The rows that the page may hold, with the list first."""

    ranking: pd.DataFrame
    columns: list[Column]
    whys: list[Why]
    marks: list[list[int]]  # of the listed rows


def object_table(words: Words) -> Objects:
    ranking, order = words.result.ranking, tables.listed_first(words)
    width = len(tables.object_columns(words, ranking.head(_FEW_ROWS))[0]) + len(_parts(words))
    positions = order[: min(_MOST_ROWS, _MOST_CELLS // width)]
    held = ranking.iloc[positions]
    columns, left_out = tables.object_columns(words, held)
    marks = tables.marks(words, held.head(held["in_rule"].sum()), columns)
    rows, bands = _Rows(held, columns, reasons(words, positions), marks), cells.bands(columns, tables.NAMING)
    data, searchable = _data(words, rows, bands, max(_FEW_ROWS, _CHUNK_CELLS // width))
    return Objects(
        columns=[columns[place] for place in bands[0]],
        printed=_printed(words, rows, bands[0]),
        all_columns=columns,
        columns_left_out=left_out,
        data=data,
        searchable=searchable,
    )


def _printed(words: Words, rows: _Rows, places: list[int]) -> list[PrintedRow]:
    count = min(len(rows.marks), _PRINTED_LINES) or _FEW_ROWS
    texts = cells.text_table([rows.columns[place] for place in places], count, _LONGEST_PRINTED, whole=tables.NAMING)
    printed, lines = [], 0
    for i, own in enumerate(texts["rows"]):
        why, listed = str(rows.whys[i]) if words.explains_rows else "", i < len(rows.marks)
        wrapped = max(2, math.ceil(len(own[tables.NAMING - 1]) / cells.LONG))  # an id is never cut
        lines += math.ceil(len(why) / cells.PAGE_WIDTH) + (wrapped if max(map(len, own)) > cells.LONG else 1)
        if lines > _PRINTED_LINES and i >= _FEW_ROWS:
            break
        marks = [at for at, place in enumerate(places) if listed and place in rows.marks[i]]
        printed.append(PrintedRow(list(own), listed, marks, why))
    return printed


def _data(words: Words, rows: _Rows, bands: list[list[int]], step: int) -> tuple[Markup, int]:
    """What table.js reads, and how many rows fit in it."""
    chunks: list[str] = []
    size = held = 0
    for count, chunk in _chunks(words, rows, step):
        size += len(chunk.encode(errors="replace"))
        if size > _BYTES and chunks:
            break
        chunks.append(chunk)
        held += count
    sources, cited = [column.source for column in rows.columns], words.details.cited
    about = {
        "columns": [_header(column) for column in rows.columns],
        "parts": [_part(words, name, sources) for name in _parts(words)],
        "cited": {name: cited[name] for name in rows.ranking["id"].head(held) if name in cited} if cited else {},
        "bands": bands,
        "objects": words.summary.objects,
        "listed": words.rule.size if words.rule else 0,
        "explains": words.explains_rows,
        "one": words.one,
        "many": words.many,
    }
    return Markup(f'{_json(about)[:-1]},"chunks":[{",".join(chunks)}]}}'), held


def _chunks(words: Words, rows: _Rows, step: int) -> Iterator[tuple[int, str]]:
    """Each with its number of rows. A compressed one has its numbers only as they are shown."""
    decimals, size = [cells.style(column) for column in rows.columns], 0
    points = rows.ranking[[f"points:{name}" for name in _parts(words)]]
    for start in range(0, len(rows.ranking), step):
        span, plain = slice(start, start + step), size < _PLAIN_BYTES
        whys, marks = rows.whys[span], rows.marks[span]
        sentences = {pieces: place for place, pieces in enumerate(dict.fromkeys(why.pieces for why in whys))}
        text = _json(
            {
                "cells": [
                    _values(column, span, None if plain else style, whole=place < tables.NAMING)
                    for place, (column, style) in enumerate(zip(rows.columns, decimals, strict=True))
                ],
                "points": [_numbers(own.round(_POINT_DECIMALS)) for own in points.iloc[span].to_numpy(float).T],
                "sentences": list(sentences),
                "whys": [[sentences[why.pieces], *why.values] for why in whys],
                "marks": marks,
                "lines": rows.ranking["terms"].iloc[start : start + len(marks)].tolist(),
            }
        )
        size += len(text)
        if size > _PLAIN_BYTES:
            text = _json(base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode())
        yield len(whys), text


def _parts(words: Words) -> list[str]:
    """What the score adds up from. Results of earlier releases do not say."""
    names = [name for name in words.result.ranking.columns if name.startswith("points:")]
    return [name.removeprefix("points:") for name in names if name not in words.annotations.values()]


def _part(words: Words, name: str, sources: list[str]) -> dict[str, object]:
    block = next((block for block in words.blocks if block.name == name), None)
    if block is None:
        return {"title": "like those that reviewers confirmed", "note": "", "reads": []}
    reads = dict.fromkeys(column for member in block.members if member.weight for column in member.facts.reads)
    note = block.note if len(block.members) == 1 or not block.is_hunch else ""
    return {"title": block.title, "note": note, "reads": [sources.index(own) for own in reads if own in sources]}


def _json(value: object) -> str:
    """With every < escaped, nothing in the data can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")


def _header(column: Column) -> dict[str, object]:
    searched = column.source != "terms"
    own = {"title": column.title, "parts": column.parts, "form": column.form, "choice": column.choice}
    return own | {"style": cells.style(column), "searched": searched}


def _values(column: Column, span: slice, style: cells.Style | None, *, whole: bool) -> Sequence[Cell]:
    values = column.values.iloc[span]
    if column.form == "text":
        texts = values.fillna("").astype(str).tolist()
        return texts if whole else [clipped(text, _LONGEST_CELL) for text in texts]
    numbers = values.to_numpy(float, na_value=np.nan)
    if style and (style["decimals"] is not None or column.form == "share"):
        return _numbers(numbers.round(3 if column.form == "share" else style["decimals"] or 0))
    digits = 3 if style else _DIGITS
    return _numbers(np.array([v if abs(v) >= _WHOLE and not style else float(f"{v:.{digits}g}") for v in numbers]))


def _numbers(values: np.ndarray) -> list[float | None]:
    whole = (values == values.round()) & (np.abs(values) < 2**53)
    own = values.astype(object)
    own[whole] = values[whole].astype(np.int64)
    own[~np.isfinite(values)] = None
    return list(own.tolist())
