"""The body of kind `scores`: one numeric column for each expert."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from rulemine.data import columns
from rulemine.data.dataset import Column, Table
from rulemine.data.load import Account, Objects
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, expand, find, lower_is_better
from rulemine.spec.data import DataSpec

SIGNED_NAME = re.compile(r"(?i)log[-_. ]?2?[-_. ]?(fc|fold|ratio)|(?<![a-z])(lfc|stat|[tz]|nes|beta|effect)(?![a-z])")
# A tail below zero: this share of a score lies this many robust deviations under its middle. Normal scores have a
# hundredth of that.
_TAIL_SHARE, _TAIL_DEVIATIONS = 0.005, 4.0


@dataclass(frozen=True)
class Experts(Table):
    p_values: tuple[str, ...] = ()  # the scores that are p-values, or if they are signed -log10 of one
    effects: dict[str, np.ndarray] = field(default_factory=dict)  # by study: [object, (effect, standard error)]

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), effects={name: own[rows] for name, own in self.effects.items()})


def with_names_spelled(objects: Objects) -> Objects:
    """The keys that describe experts, as the file's own names. No expert may be in two that contradict each other."""
    spec, grid = objects.spec, objects.grid
    named = {
        key: expand(getattr(spec, key), list(grid.columns), f"data.{key}", grid.label)
        for key in ("ascending", "signed", "top_lists", "complete")
    }
    for one, other in (("ascending", "signed"), ("top_lists", "complete")):
        if both := sorted(set(named[one]) & set(named[other])):
            raise RulemineError(f"{listing(both)} cannot be in both data.{one} and data.{other}. Keep one of the two.")
    p_values = [name for name in grid.columns if name not in named["signed"] and holds_p_values(grid, name)]
    named["ascending"] = list(dict.fromkeys([*named["ascending"], *p_values]))
    return replace(objects, spec=spec.model_copy(update=named))


def holds_p_values(grid: Grid, name: str) -> bool:
    """Whether a column is named like a p-value and lies between 0 and 1, so that lower is better."""
    if not lower_is_better(name) or "rank" in name.casefold() or not grid.is_numeric(name):
        return False
    values = grid.parse(name)[0]
    return not ((values < 0) | (values > 1)).any()


def read_experts(objects: Objects, account: Account) -> Experts:
    """The scores, in the file's order of rows."""
    spec, grid = objects.spec, objects.grid
    if spec.universe is not None and spec.universe < len(grid):
        raise RulemineError(
            f"data.universe is {spec.universe:,}, but {grid.label} has {len(grid):,} objects. The universe is the "
            "number of all objects that could have been listed."
        )
    known = list(grid.columns)
    chosen = known if spec.columns is None else expand(spec.columns, known, "data.columns", grid.label)
    excluded = {*objects.reserved, *expand(spec.exclude, known, "data.exclude", grid.label)}
    kept: list[Column] = []
    useless: dict[str, list[str]] = {}
    for name in sorted(set(chosen) - excluded, key=alphabetical):
        column = _score(objects, name)
        reason = "Text columns" if column is None else _why_useless(column, spec)
        if reason is not None:
            useless.setdefault(reason, []).append(name)
            if columns.holds_numbers(column or columns.text_column(grid, name, ())):
                account.warnings.append(f"Column '{name}' holds numbers but is not scored. {reason} are left out.")
        elif column is not None:
            kept.append(column)

    left_out = [f"{reason} were left out: {listing(names)}." for reason, names in sorted(useless.items())]
    if not kept:
        read_as = f"It was read with the columns {listing(grid.columns)}."
        raise RulemineError(" ".join([f"{grid.label} has no column left to score.", read_as, *left_out]))
    account.left_out += left_out
    account.warnings += _doubts(kept, spec)
    account.understood["numeric columns"] = f"{len(kept):,}: {listing(column.name for column in kept)}"
    return Experts(tuple(kept), p_values=tuple(c.name for c in kept if _are_p_values(objects, c.name)))


def _are_p_values(objects: Objects, name: str) -> bool:
    return name not in objects.spec.signed and holds_p_values(objects.grid, name)


def _score(objects: Objects, name: str) -> Column | None:
    spec = objects.spec
    column = columns.numeric_column(objects.grid, name, spec.missing.get(name, ()), " `exclude` leaves the column out.")
    if column is None and any(find(wanted, [name]) for wanted in spec.columns or ()):
        raise RulemineError(f"data.columns lists '{name}', which holds text; a score has to be numeric.")
    return column and replace(column, suspect="low" if name in spec.ascending else "high")


def _why_useless(column: Column, spec: DataSpec) -> str | None:
    """A column with one value and gaps is a set: it tells its members from the others."""
    gaps = np.isnan(column.values)
    leaves_out = gaps.any() or (spec.universe or 0) > len(gaps)
    speaks = column.values[~gaps].any() if column.name in spec.signed else not gaps.all()
    if leaves_out and speaks and column.name not in spec.complete:
        return None
    return columns.why_useless(column, declared=True)


def _doubts(kept: Sequence[Column], spec: DataSpec) -> list[str]:
    """Warnings for columns that may not mean what the spec says."""
    found = []
    plain = [column for column in kept if column.suspect == "high" and column.name not in spec.signed]
    if upside_down := [column.name for column in plain if lower_is_better(column.name)]:
        found.append(
            f"Higher is taken as better in {listing(upside_down)}. If they hold p-values or ranks, list them in "
            "`ascending`; otherwise they are turned round only where other scores clearly call for it."
        )
    if two_sided := [column.name for column in plain if _looks_signed(column)]:
        found.append(
            f"These scores look signed, but only one side of them is read: {listing(two_sided)}. To find what goes "
            "down as well as what goes up, list them in `signed`."
        )
    return found


def _looks_signed(column: Column) -> bool:
    values = column.values[~np.isnan(column.values)]
    if not values.min() < 0 < values.max():
        return False
    middle = np.median(values)
    spread = np.median(np.abs(values - middle)) / ndtri(0.75)  # for normal values, their standard deviation
    has_tail = abs(middle) < spread and (values < middle - _TAIL_DEVIATIONS * spread).mean() > _TAIL_SHARE
    return bool(SIGNED_NAME.search(column.name) or has_tail)
