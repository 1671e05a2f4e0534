"""A spec's column names and globs, respelled as the file has them."""

from collections.abc import Collection, Mapping
from typing import TypeVar

from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.names import expand, find, matching, require
from rulemine.spec.data import DataSpec, Derived, Drop
from rulemine.spec.section import Cell

T = TypeVar("T")


def respell(spec: DataSpec, grid: Grid) -> DataSpec:
    """The spec with the file's own names in every key that describes columns; each has to exist.

    Globs in `suspect` stay, because what they cover depends on each column's type.
    """
    label, names = grid.label, list(grid.columns)
    for name in spec.derived:
        if name in names:
            raise RulemineError(f"data.derived.{name} has the name of a column of {label}. Give it another.")
    known = [*names, *spec.derived]
    expand(spec.missing, [*known, *grid.spent], "data.missing", label)
    expand(spec.suspect, known, "data.suspect", label)
    update = {
        "annotations": expand(spec.annotations, names, "data.annotations", label),
        "drop": [_respell_drop(rule, grid) for rule in spec.drop],
        "missing": respell_missing(spec, [*known, *grid.spent]),
        "derived": spec.derived | respell_derived(spec, grid, spec.operations),
        "dates": _per_column(spec.dates, names, "data.dates", label),
        "suspect": {find(pattern, known) or pattern: side for pattern, side in spec.suspect.items()},
        "levels": _per_column(spec.levels, [*names, *spec.expressions], "data.levels", label),
        "categorical": expand(spec.categorical, [*names, *spec.expressions], "data.categorical", label),
        "ascending": expand(spec.ascending, names, "data.ascending", label),
    }
    return spec.model_copy(update=update)


def _respell_drop(rule: Drop, grid: Grid) -> Drop:
    if rule.column in grid.spent:
        return rule
    return rule.model_copy(update={"column": require(rule.column, grid.columns, "data.drop", grid.label)})


def respell_missing(spec: DataSpec, known: Collection[str]) -> dict[str, list[Cell]]:
    missing: dict[str, list[Cell]] = {}
    for pattern, values in spec.missing.items():
        for name in matching(pattern, known):
            missing.setdefault(name, []).extend(values)
    return dict(sorted(missing.items()))


def respell_derived(spec: DataSpec, grid: Grid, wanted: Collection[str]) -> dict[str, Derived]:
    """The `wanted` derived columns and those that they are computed from, in the spec's order."""
    order, needed, found = list(spec.derived), set(wanted), {}
    for position, name in reversed(list(enumerate(order))):
        if name not in needed or name not in spec.operations:
            continue
        operation, operands = spec.operations[name].formula
        known = dict.fromkeys([*(column for column in grid.columns if column not in order), *order[:position]])
        for operand in operands:
            if find(operand, known) is None and find(operand, order):
                raise RulemineError(f"data.derived.{name} uses '{operand}', which has to be defined before it.")
        operands = [require(operand, known, f"data.derived.{name}", grid.label) for operand in operands]
        needed.update(operands)
        found[name] = Derived.model_validate({operation: operands})
    return dict(reversed(found.items()))


def _per_column(values: Mapping[str, T], known: Collection[str], key: str, label: str) -> dict[str, T]:
    """A column's own entry wins over a glob's."""
    by_glob_first = sorted(values, key=lambda pattern: find(pattern, known) is not None)
    found = {name: values[pattern] for pattern in by_glob_first for name in expand([pattern], known, key, label)}
    return dict(sorted(found.items()))
