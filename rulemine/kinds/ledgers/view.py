"""What scorers and rules see of a ledger: each test's value, and the points that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError, listing
from rulemine.kinds.ledgers.catalogue import TESTS
from rulemine.scorers.family import Family, Option, State

MONEY = "money"  # it gives points as the tests do


@dataclass(frozen=True, eq=False)
class LedgerView(TableView):
    """The columns are the amount and the tests' values."""

    points: Mapping[str, np.ndarray]  # by test; NaN for a row that passes

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(super().take(rows), points={name: points[rows] for name, points in self.points.items()})

    def measures(self) -> dict[str, np.ndarray]:
        """The tests' values. One that is a word is its position: 0 for the first, which is "no" or "none"."""
        return dict(zip(self.names[1:], self.values[1:], strict=True))

    def checkable_columns(self) -> TableView:  # type: ignore[override]
        """As a table of its own, so that no rule asks whether a test could be taken."""
        return TableView(self.values, self.names, self.columns)


class AuditPoints(Family):
    """The points of one audit test, or of the money at stake. An empty `test` stands for all that are in use."""

    name = "audit"
    kinds = ("table",)
    options: ClassVar[Mapping[str, Option]] = {"test": Option("", ("", *(test.name for test in TESTS), MONEY))}
    checkable = True
    gives_points = True
    pass_fail = True

    @property
    def part(self) -> str:
        return str(self.settings["test"])

    def for_data(self, view: View) -> list[State]:
        if not isinstance(view, LedgerView):
            raise RulemineError("The family 'audit' needs a [ledger] section.")
        if self.settings["test"] not in ("", *view.points):
            raise RulemineError(f"The test '{self.settings['test']}' is not in use; these are: {listing(view.points)}.")
        return [{"test": name} for name in view.points if self.settings["test"] in ("", name)]

    def score(self, view: LedgerView, state: State) -> np.ndarray:
        return view.points[self.settings["test"]]

    def describe(self, view: View) -> str:
        descriptions = {test.name: test.description for test in TESTS}
        return descriptions.get(self.settings["test"], "fail a test, with at least the median amount at stake")
