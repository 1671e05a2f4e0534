"""CSV files whose text stays text in a spreadsheet.

A cell that a spreadsheet would take for a formula gets an apostrophe in front. So does a cell that would otherwise
look like the result of that, which makes the step reversible.
"""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

_FORMULA = r"'*(?![-+]?\d*\.?\d*$)\s*[-=+@\t\r]"
_GUARDED = re.compile(f"^'(?={_FORMULA})")
_UNGUARDED = re.compile(f"^(?={_FORMULA})")


def unguard(text: str) -> str:
    return _GUARDED.sub("", text)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    guarded = _with_text_changed(
        frame, [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])], _UNGUARDED, "'"
    )
    guarded.rename(columns=lambda name: _UNGUARDED.sub("'", name)).to_csv(path, index=False, lineterminator="\n")


def read_csv(path: Path, text_columns: Collection[str]) -> pd.DataFrame:
    """A file from `write_csv`. An empty cell is a gap, except in `id` and `terms`."""
    text = {_UNGUARDED.sub("'", name): str for name in text_columns}
    frame = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""], float_precision="round_trip")
    frame = frame.rename(columns=unguard).fillna({"id": "", "terms": ""})
    return _with_text_changed(frame, text_columns, _GUARDED, "")


def _with_text_changed(frame: pd.DataFrame, names: Collection[str], pattern: re.Pattern[str], new: str) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in names:
        cells = frame[name].dropna().unique().tolist()
        if changes := {cell: pattern.sub(new, cell) for cell in cells if pattern.match(cell)}:
            frame[name] = frame[name].map(changes).fillna(frame[name])
    return frame
