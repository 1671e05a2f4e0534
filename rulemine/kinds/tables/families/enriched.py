"""The family that ranks the groups of rows that a table's null cannot explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.rules.predicate import Predicate
from rulemine.rules.sources import column_values
from rulemine.scorers.family import Family, State

# A sure member gets so many times the surprise of its group, which is more than the detectors give a row by chance.
_SAY = 3.0


class Shell(NamedTuple):
    """The rows that meet the tests, and no tighter ones of the same group."""

    tests: Sequence[Predicate]
    real: float  # the share of them that chance does not explain
    share: float  # of all rows, that the group holds

    @property
    def points(self) -> float:
        return _SAY * self.real * -float(np.log(self.share))


@dataclass(frozen=True, eq=False)
class GroupedView(TableView):
    """The run's own table."""

    shells: Sequence[Shell]


class EnrichedRules(Family):
    """A row gets the points of the best shell that it lies in."""

    name = "enriched_rules"
    kinds = ("table",)
    gives_points = True

    def fit(self, view: TableView, seed: int) -> State:
        shells = view.shells if isinstance(view, GroupedView) else []
        seen = [shell for shell in shells if all(test.name in view.names for test in shell.tests)]
        return {"shells": [{"tests": [t.as_dict() for t in shell.tests], "points": shell.points} for shell in seen]}

    def score(self, view: TableView, state: State) -> np.ndarray:
        points = np.zeros(view.size)
        for shell in state["shells"]:
            tests = map(Predicate.from_dict, shell["tests"])
            inside = np.all([test.holds(column_values(test.name, view)) for test in tests], axis=0)
            points[inside] = np.maximum(points[inside], shell["points"])
        return points

    def describe(self, view: View) -> str:
        return "share a combination of values that is far commoner than chance gives"
