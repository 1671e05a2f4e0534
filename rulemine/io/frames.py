"""A DataFrame to a Grid."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io.cells import as_text
from rulemine.io.grid import ROW_NAMES, Grid, check_names, check_size

_SINGLE_DIGITS = 7  # which single precision holds


def read_frame(frame: pd.DataFrame, label: str, decimal: str | None = None) -> Grid:
    if not isinstance(frame, pd.DataFrame):
        raise RulemineError(f"The data must be a pandas DataFrame or an AnnData object, not {type(frame).__name__}.")
    check_size(label, rows=len(frame), columns=frame.shape[1])
    if frame.empty:
        raise RulemineError(f"{label} has no {'columns' if len(frame) else 'rows'}.")
    names = [_name(name) or f"column {position}" for position, name in enumerate(frame.columns, 1)]
    check_names(names, label)
    series = {name: frame.iloc[:, position] for position, name in enumerate(names)}

    row_names = None
    if frame.index.nlevels > 1:
        levels = {_name(name): pd.Series(frame.index.get_level_values(i)) for i, name in enumerate(frame.index.names)}
        series = {name: level for name, level in levels.items() if name} | series
    elif frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        row_names = _name(frame.index.name) or ROW_NAMES
        series = {row_names: pd.Series(frame.index)} | series
    elif names[0] == "Unnamed: 0":
        row_names = names[0]

    columns = {name: _cells(column, decimal or ".") for name, column in series.items()}
    typed = zip(names, frame.columns, strict=True)
    grid = Grid(
        label,
        columns,
        np.arange(1, len(frame) + 1),
        reread=lambda name: as_cells(series[name], decimal or "."),
        unit="row",
        row_names=row_names,
        decimal=decimal,
        understood={"format": "DataFrame"},
        typed_names={name: own for name, own in typed if isinstance(own, str) and own.strip() and own != name},
        categories={
            name: _order(column, decimal or ".") for name, column in series.items() if column.dtype == "category"
        },
    )
    return replace(grid, sha256=grid.digest())


def sample_sheet(details: pd.DataFrame, label: str) -> Grid:
    """What the file `label` says of the samples that the index names."""
    key = _name(details.index.name) or ROW_NAMES
    details = details.reset_index(names=key, allow_duplicates=True)
    return replace(read_frame(details, label), row_names=key, unit="sample")


def _order(column: pd.Series, mark: str) -> tuple[str, ...]:
    return tuple(as_text(value, mark).strip(" ") for value in column.cat.categories) if column.cat.ordered else ()


def _name(name: object) -> str:
    parts = name if isinstance(name, tuple) else () if name is None else (name,)
    return "_".join(filter(None, (str(part).strip() for part in parts)))


def _cells(column: pd.Series, mark: str) -> np.ndarray:
    if str(column.dtype).lower() == "float32":
        return _as_shown(column.to_numpy(dtype=np.float32, na_value=np.nan))
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    return as_cells(column, mark)


def _as_shown(single: np.ndarray) -> np.ndarray:
    """Single-precision numbers as the decimals that they stand for: 0.7, where widening gives 0.699999988."""
    values = single.astype(float)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (_SINGLE_DIGITS - 1 - np.floor(np.log10(np.abs(values))))
        rounded = np.round(values * scale) / scale
        return np.where((scale >= 1) & (rounded.astype(np.float32) == single), rounded, values)


def as_cells(column: pd.Series, mark: str) -> np.ndarray:
    present = zip(column.tolist(), column.notna().tolist(), strict=True)
    return np.array([as_text(value, mark) if known else "" for value, known in present], dtype=object)
