"""What the readers share that give each sample a column, whatever the file does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.frames import as_cells, sample_sheet
from rulemine.io.grid import ROW_NAMES, Grid, check_size
from rulemine.io.names import find, require
from rulemine.spec.data import DataSpec

NUMBERED = "(row)"  # a last column of details, which names the samples if no other can


def from_samples(label: str, ids: Sequence[str], values: Sequence[np.ndarray], details: Grid, spec: DataSpec) -> Grid:
    """`values` has the cells of each sample, and `details` a row for each. `drop` may name rows of `details`."""
    key = _sample_column(details, spec)
    kept, spent = kept_rows(details, spec)
    names = details.trimmed(key)[kept]
    if not all(names):
        raise RulemineError(f"{label} has no sample name in column '{key}' on {details.places(kept[names == ''])}.")
    if repeated := list(pd.unique(names[pd.Index(names).duplicated()])):
        raise RulemineError(f"{label} repeats the sample {listing(repeated)} in '{key}'. Set `sample_column`.")
    check_size(label, rows=len(ids), columns=len(names))
    described = {name: details.trimmed(name)[kept] for name in details.columns if name not in (key, NUMBERED)}
    id_name = spec.id or ROW_NAMES
    columns = {id_name: np.array(ids, dtype=object)} | {
        name: values[row] for name, row in zip(names, kept, strict=True)
    }
    return Grid(
        label,
        columns,
        np.arange(1, len(ids) + 1),
        reread=lambda name: as_cells(pd.Series(columns[name]), "."),
        unit="object",
        row_names=id_name,
        decimal=spec.decimal or ".",
        sheet=sample_sheet(pd.DataFrame(described, index=pd.Index(names, name=key)), label),
        spent=spent,
    )


def kept_rows(grid: Grid, spec: DataSpec, but: Sequence[str] = ()) -> tuple[np.ndarray, frozenset[str]]:
    """The rows that `drop` leaves, and the columns of the rules that were applied. Those `but` wait till later."""
    dropped, spent = np.zeros(len(grid), dtype=bool), set()
    for rule in spec.drop:
        if (name := find(rule.column, grid.columns)) and name not in but:
            dropped |= grid.holds(name, rule.values)
            spent.add(rule.column)
    if dropped.all():
        raise RulemineError(f"`drop` leaves no sample of {grid.label}.")
    return np.flatnonzero(~dropped), frozenset(spent)


def _sample_column(details: Grid, spec: DataSpec) -> str:
    if spec.sample_column is not None:
        return require(spec.sample_column, details.columns, "data.sample_column", details.label)
    unique = (name for name in details.columns if len(set(details.trimmed(name)) - {""}) == len(details))
    return next(unique)


def per_group(grid: Grid, names: Sequence[str], groups: np.ndarray) -> dict[str, np.ndarray]:
    """Of the columns that have one value within each of the numbered groups, those values."""
    first = np.unique(groups, return_index=True)[1]
    codes = {name: pd.factorize(grid.columns[name])[0] for name in names}
    return {name: grid.take(first).trimmed(name) for name in names if (codes[name][first][groups] == codes[name]).all()}
