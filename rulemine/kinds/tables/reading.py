"""The body of kinds `table` and `scores`."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from rulemine.data import columns
from rulemine.data.dataset import Column, Table
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid, blank
from rulemine.io.names import alphabetical, expand, find, lower_is_better, matching
from rulemine.spec.model import DataSpec

_OPERATIONS = {"product": np.multiply, "ratio": np.divide, "difference": np.subtract}


def read_table(spec: DataSpec, grid: Grid, reserved: Collection[str]) -> tuple[Table, list[str], list[str]]:
    """The table, sentences on what was left out, and warnings. `reserved` columns are never scored."""
    known = [*grid.columns, *spec.derived]
    chosen = known
    if spec.columns is not None:
        chosen = [*expand(spec.columns, known, "data.columns", grid.label), *spec.derived]
    excluded = {*reserved, *expand(spec.exclude, known, "data.exclude", grid.label)}
    declared = {*spec.categorical, *spec.levels, *spec.suspect}
    globs = {pattern: set(matching(pattern, known)) for pattern in spec.suspect if pattern not in known}

    kept: list[Column] = []
    applied: set[str] = set()
    useless: dict[str, list[str]] = {}
    for name in sorted(set(chosen) - excluded, key=alphabetical):
        column = _score(spec, grid, name) if spec.kind == "scores" else _feature(spec, grid, name)
        reason = "Text columns" if column is None else columns.why_useless(column, declared=name in declared)
        if reason is not None:
            useless.setdefault(reason, []).append(name)
        elif column is not None:
            entries = [p for p in globs if name in globs[p] and columns.fits_suspect(column, spec.suspect[p])]
            entries += [name] * (name in spec.suspect)  # a column's own entry wins
            kept.append(columns.with_suspect(column, spec.suspect[entries[-1]]) if entries else column)
            applied.update(entries)

    left_out = [f"{reason} were left out: {listing(names)}." for reason, names in sorted(useless.items())]
    if not kept:
        read_as = f"It was read with the columns {listing(grid.columns)}."
        raise RulemineError(" ".join([f"{grid.label} has no column left to score.", read_as, *left_out]))
    notes = [note for c in kept for note in (columns.spelling_warning(c), columns.numbering_warning(c)) if note]
    if unused := sorted(set(spec.suspect) - applied):
        notes.append(f"These entries of `suspect` apply to no column in use: {listing(unused)}.")
    upside_down = [column.name for column in kept if column.suspect == "high" and lower_is_better(column.name)]
    if upside_down and spec.kind == "scores":
        notes.append(
            f"Higher is taken as better in {listing(upside_down)}. If they hold p-values or ranks, list them in "
            "`ascending`."
        )
    return Table(tuple(kept)), left_out, notes


def _feature(spec: DataSpec, grid: Grid, name: str) -> Column:
    missing = spec.missing.get(name, ())
    if name in spec.derived:
        return Column(name, "numeric", numeric_values(spec, grid, name))
    if name in spec.levels:
        order = spec.levels[name]
        return columns.with_order(columns.text_column(grid, name, missing, kept=order), order, grid)
    numeric = None if name in spec.categorical else columns.numeric_column(grid, name, missing)
    return numeric or columns.boolean_if_so(columns.text_column(grid, name, missing))


def _score(spec: DataSpec, grid: Grid, name: str) -> Column | None:
    column = columns.numeric_column(grid, name, spec.missing.get(name, ()), " `exclude` leaves the column out.")
    if column is None and any(find(wanted, [name]) for wanted in spec.columns or ()):
        raise RulemineError(f"data.columns lists '{name}', which holds text; a score has to be numeric.")
    return column and replace(column, suspect="low" if name in spec.ascending else "high")


def numeric_values(spec: DataSpec, grid: Grid, name: str) -> np.ndarray:
    """A numeric or derived column, for a spec whose names are spelled as in the grid."""
    missing = spec.missing.get(name, ())
    if name not in spec.derived:
        return grid.numbers(name, missing)
    operation, operands = spec.derived[name].formula
    with np.errstate(all="ignore"):
        values = reduce(_OPERATIONS[operation], (numeric_values(spec, grid, operand) for operand in operands))
    return blank(values, missing)
