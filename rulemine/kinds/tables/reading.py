"""The body of kind `table`."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from rulemine.data import columns
from rulemine.data.codes import codes_warning
from rulemine.data.dataset import Column, Table
from rulemine.data.derived import derive, operands_of
from rulemine.data.load import Account, Objects
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, expand, matching
from rulemine.spec.data import DataSpec

_MOST_NOTES = 3  # of one kind; more would bury the other warnings
_MOST_SAMPLES = 200  # few experiments have more


def read_body(objects: Objects, account: Account, in_hunches: Callable[[str], bool]) -> Table:
    """The columns to score, in the file's order of rows."""
    table, left_out, notes = read_table(objects.spec, objects.grid, objects.reserved, in_hunches)
    account.left_out += left_out
    account.warnings += notes
    for kind, count in sorted(Counter(column.type for column in table.columns).items()):
        names = listing(column.name for column in table.columns if column.type == kind)
        account.understood[f"{kind} columns"] = f"{count:,}: {names}"
    return table


def read_table(
    spec: DataSpec, grid: Grid, reserved: Collection[str], in_hunches: Callable[[str], bool]
) -> tuple[Table, list[str], list[str]]:
    """The table, sentences on what was left out, and warnings. `reserved` columns are never scored."""
    known = [*grid.columns, *spec.operations]
    chosen = known
    if spec.columns is not None:
        chosen = [*expand(spec.columns, known, "data.columns", grid.label), *spec.derived]
    excluded = {*reserved, *expand(spec.exclude, known, "data.exclude", grid.label)}
    declared = {*spec.categorical, *spec.levels, *spec.suspect}
    named = {*(spec.columns or ()), *spec.derived}
    globs = {pattern: set(matching(pattern, known)) for pattern in spec.suspect if pattern not in known}

    kept: list[Column] = []
    applied: set[str] = set()
    useless: dict[str, list[str]] = {}
    lost_numbers: list[str] = []
    for_hunches: list[Column] = []  # such as dates and free text, which tell the built-in scorers nothing
    for name in sorted(set(chosen) - excluded, key=alphabetical):
        column = _feature(spec, grid, name)
        reason = columns.why_useless(column, declared=name in declared or (column.type == "numeric" and name in named))
        if reason and in_hunches(name) and not columns.why_useless(column, declared=True):
            for_hunches.append(column)
        elif reason:
            useless.setdefault(reason, []).append(name)
            if columns.holds_numbers(column):
                lost_numbers.append(f"Column '{name}' holds numbers but is not scored. {reason} are left out.")
        else:
            entries = [p for p in globs if name in globs[p] and columns.fits_suspect(column, spec.suspect[p])]
            if name in spec.suspect:  # a column's own entry wins
                entries.append(name)
            kept.append(columns.with_suspect(column, spec.suspect[entries[-1]]) if entries else column)
            applied.update(entries)

    left_out = [f"{reason} were left out: {listing(names)}." for reason, names in sorted(useless.items())]
    if not (kept := kept or for_hunches):
        read_as = f"It was read with the columns {listing(grid.columns)}."
        raise RulemineError(" ".join([f"{grid.label} has no column left to score.", read_as, *left_out]))
    notes = list(filter(None, map(columns.spelling_warning, kept)))
    if of_codes := codes_warning(kept):
        notes.append(of_codes)
    notes += _few_of(lost_numbers)
    notes += _layout_warnings(kept, len(grid))
    if unused := sorted(set(spec.suspect) - applied):
        notes.append(f"These entries of `suspect` apply to no column in use: {listing(unused)}.")
    operands = operands_of(spec, (column.name for column in kept))
    table = Table(tuple(kept), tuple(Column(name, "numeric", _numbers(spec, grid, name)) for name in operands))
    return table, left_out, notes


def _few_of(notes: list[str]) -> list[str]:
    if len(notes) <= _MOST_NOTES:
        return notes
    return [*notes[:_MOST_NOTES], f"So are {len(notes) - _MOST_NOTES:,} more columns of numbers, which `check` lists."]


def _layout_warnings(kept: list[Column], rows: int) -> list[str]:
    numeric = sum(column.type == "numeric" for column in kept)
    if rows > _MOST_SAMPLES or numeric <= 2 * rows:
        return []
    return [
        f"The table has {rows:,} rows and {numeric:,} columns of numbers, and the rows are ranked. If they are samples "
        'and the columns should be ranked, set kind = "conditions" and layout = "samples_in_rows".'
    ]


def _feature(spec: DataSpec, grid: Grid, name: str) -> Column:
    missing = spec.missing.get(name, ())
    if name in spec.operations:
        return Column(name, "numeric", derive(spec, name, partial(_numbers, spec, grid)))
    if name in spec.levels:
        order = spec.levels[name]
        return columns.with_order(columns.text_column(grid, name, missing, kept=order), order, grid)
    if order_of_dtype := grid.categories.get(name):
        column = columns.text_column(grid, name, missing, kept=order_of_dtype)
        return columns.with_order(column, [level for level in order_of_dtype if level not in column.gap_words], grid)
    side = spec.suspect.get(name, [])
    of_codes = name in spec.categorical or (name in grid.categories and not isinstance(side, str))
    names_words = not isinstance(side, str) and any(isinstance(value, str) for value in side)  # such as "$5"
    is_text = of_codes or (names_words and grid.columns[name].dtype == object)
    numeric = None if is_text else columns.numeric_column(grid, name, missing)
    return numeric or columns.boolean_if_so(columns.text_column(grid, name, missing))


def _numbers(spec: DataSpec, grid: Grid, name: str) -> np.ndarray:
    return grid.numbers(name, spec.missing.get(name, ()))
