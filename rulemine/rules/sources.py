"""What predicates can test: scorers, or columns. The search sees both as scores."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.view import View, checkable_columns
from rulemine.pool.family import State
from rulemine.pool.plain import ColumnValue
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.predicate import Op, Predicate, shortest_between
from rulemine.stats.published import published


class _ColumnTest(ColumnValue):
    """A checkable column of any kind of data; with neither a direction nor a category, whether it has a gap."""

    def score(self, view: View, state: State) -> np.ndarray:
        table = view.shared(checkable_columns)
        if self.settings["direction"] or self.settings["category"]:
            return super().score(table, state)
        return np.isnan(table.values[table.names.index(self.settings["column"])]).astype(float)


@dataclass(frozen=True)
class Source:
    scorer: Scorer
    column: str | None = None

    @property
    def label(self) -> str:
        """The source's column in ranking.csv."""
        return f"scorer:{self.scorer.name}" if self.column is None else f"column:{self.column}"

    def values(self, view: View) -> np.ndarray:
        return scorer_values(self.scorer, view) if self.column is None else column_values(self.column, view)

    def predicate(self, view: View, inside: np.ndarray) -> Predicate:
        """The test, in raw units, that the objects in the mask meet and no others."""
        values, settings = self.values(view), self.scorer.family.settings
        op: Op = "<=" if self.column is not None and settings["direction"] == "down" else ">="
        if self.column is not None and not (settings["direction"] or settings["category"]):
            found = Predicate(self.label, "missing")
        elif values.dtype == object:
            table, present = view.shared(checkable_columns), set(values[inside])
            levels = table.columns[table.names.index(self.column)].levels
            positions = [i for i, level in enumerate(levels) if level in present]
            first, last = positions[0], positions[-1]
            # An ordered column's range includes the levels that this data happens to lack.
            span = {"up": levels[first:], "down": levels[: last + 1]}.get(settings["direction"], (levels[first],))
            found = Predicate(self.label, "in", span)
        else:
            sign = 1 if op == ">=" else -1
            kept = (sign * values[inside]).min()
            below = sign * values[sign * values < kept]
            found = Predicate(
                self.label, op, sign * float(shortest_between(below.max(), kept) if len(below) else kept) + 0.0
            )
        return replace(found, top=int(found.holds(values).sum()))


def column_sources(view: View) -> list[Source]:
    """Each column's sides or categories, as far as `suspect` allows, and its gaps."""
    table = view.shared(checkable_columns)
    tests = ColumnValue(dict.fromkeys(ColumnValue.options, "")).for_data(table)
    tests += [
        {"column": column.name, "direction": "", "category": ""}
        for column, values in zip(table.columns, table.values, strict=True)
        if column.suspect is None and table is view and np.isnan(values).any()
    ]
    return [Source(Scorer(test["column"], _ColumnTest(test)), test["column"]) for test in tests]


def scorer_values(scorer: Scorer, view: View) -> np.ndarray:
    return published(score_all([scorer], view)[0])


def column_values(name: str, view: View) -> np.ndarray:
    """Numbers, or text with None for a gap and "" for a category that the fitted data did not have."""
    table = view.shared(checkable_columns)
    values, levels = table.values[table.names.index(name)], table.columns[table.names.index(name)].levels
    return np.array([*levels, None, ""], object)[np.nan_to_num(values, nan=-2).astype(int)] if levels else values
