"""CSV files whose text stays text in a spreadsheet.

A cell that a spreadsheet would take for a formula gets an apostrophe in front. So does a cell that would otherwise
look like the result of that, which makes the step reversible.
"""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.io.delimited import EXACT_FLOATS

_FORMULA = r"'*(?![-+]?\d*\.?\d*$)\s*[-=+@\t\r]"
_GUARDED = re.compile(f"'(?={_FORMULA})")
_UNGUARDED = re.compile(_FORMULA)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_BATCH_CELLS = 200_000


def unguard(text: str) -> str:
    return text[1:] if _GUARDED.match(text) else text


def _guard(text: str) -> str:
    return f"'{text}" if _UNGUARDED.match(text) else text


def write_csv(frame: pd.DataFrame, path: Path, encoding: str = "utf-8") -> None:
    """`DataFrame.to_csv` takes twice as long, and leaves a carriage return unquoted."""
    columns, step = [_array(frame[name]) for name in frame], 1 + _BATCH_CELLS // frame.shape[1]
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        file.write(",".join(map(_text_cell, frame.columns)) + "\n")
        for start in range(0, len(frame), step):
            rows = zip(*(_cells(values[start : start + step]) for values in columns), strict=True)
            file.write("\n".join(map(",".join, rows)) + "\n")


def _array(column: pd.Series) -> np.ndarray | pd.arrays.IntegerArray:
    """Whole numbers with gaps stay whole."""
    return column.array if isinstance(column.array, pd.arrays.IntegerArray) else column.to_numpy()


def _cells(values: np.ndarray | pd.arrays.IntegerArray) -> list[str]:
    codes, distinct = pd.factorize(values)  # type: ignore[arg-type]  # a gap has the code -1
    spelled = map(_text_cell if values.dtype == object else repr, distinct.tolist())
    return np.array([*spelled, ""], object)[codes].tolist()


def _text_cell(text: str) -> str:
    text = _guard(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def read_csv(path: Path, text_columns: Collection[str]) -> pd.DataFrame:
    """A file from `write_csv`. An empty cell is a gap, except in `id` and `terms`."""
    text = {_guard(name): str for name in text_columns}
    frame = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""], **EXACT_FLOATS)
    frame = frame.rename(columns=unguard).fillna({"id": "", "terms": ""})
    for name in frame.columns.intersection(list(text_columns)):
        guarded = frame[name].str.startswith("'", na=False)
        frame.loc[guarded, name] = frame.loc[guarded, name].map(unguard)
    return frame
