"""CSV files whose text stays text in a spreadsheet.

A cell that a spreadsheet would take for a formula gets an apostrophe in front. So does a cell that would otherwise
look like the result of that, which makes the step reversible.
"""

import os
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rulemine.io.delimited import EXACT_FLOATS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FORMULA = r"'*(?![-+]?\d*\.?\d*$)\s*[-=+@\t\r]"
_GUARDED = re.compile(f"'(?={_FORMULA})")
_UNGUARDED = re.compile(_FORMULA)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def unguard(text: str) -> str:
    return text[1:] if _GUARDED.match(text) else text


def _guard(text: str) -> str:
    return f"'{text}" if not text[:1].isalnum() and _UNGUARDED.match(text) else text


def write_csv(frame: pd.DataFrame, path: Path, *, marked: bool = False) -> None:
    """DuckDB spells the numbers, on several threads. `marked` starts the file with a byte order mark."""
    import duckdb

    header = "\ufeff" * marked + ",".join(map(_header_cell, frame.columns))
    cells = {f"c{i}": _guarded(frame[name]) for i, name in enumerate(frame)}
    around = "PREFIX {}, SUFFIX '\n'".format(_literal(header + "\n" * bool(len(frame))))
    options = f"FORMAT csv, HEADER false, {around}, COMPRESSION none, USE_TMP_FILE false"
    with _writer(os.getpid()).cursor() as connection:
        connection.register("cells", pd.DataFrame(cells, copy=False))
        try:
            connection.execute(f"COPY cells TO {_literal(str(path.absolute()))} ({options})")
        except duckdb.IOException as fault:
            number = re.search(r'"errno":"(\d+)"', str(fault))
            raise OSError(os.strerror(int(number[1])) if number else str(fault).rpartition(": ")[2]) from None


@cache
def _writer(process: int) -> "DuckDBPyConnection":
    """Opening one takes longer than writing most files."""
    import duckdb

    return duckdb.connect(config={"temp_directory": ""})


def _guarded(column: pd.Series) -> pd.Series:
    """Empty text is a gap, which needs no quotes."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    codes, distinct = pd.factorize(column)  # a gap has the code -1
    cells = [_guard(_encodable(text)) or None for text in distinct.tolist()]
    return pd.Series(np.array([*cells, None], object)[codes], column.index, object, copy=False)


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _header_cell(name: str) -> str:
    name = _guard(_encodable(name))
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def read_csv(path: Path, text_columns: Collection[str]) -> pd.DataFrame:
    """A file from `write_csv`. An empty cell is a gap, except in `id` and `terms`."""
    text = {_guard(name): str for name in text_columns}
    frame = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""], **EXACT_FLOATS)
    frame = frame.rename(columns=unguard).fillna({"id": "", "terms": ""})
    for name in frame.columns.intersection(list(text_columns)):
        guarded = frame[name].str.startswith("'", na=False)
        frame.loc[guarded, name] = frame.loc[guarded, name].map(unguard)
    return frame
