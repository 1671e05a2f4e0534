"""What the families that compare each condition with the reference have in common."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.kinds.conditions.view import ConditionsView
from rulemine.pool.family import DIRECTION, Family, Option, State


class Comparison(Family):
    """A signed statistic per condition. The score is the largest one in the direction asked for."""

    kinds = ("conditions",)
    options: ClassVar[Mapping[str, Option]] = {"direction": DIRECTION}
    manner: ClassVar[str]  # completes "differ ... between A and B"
    measure: ClassVar[str] = ""

    @property
    def unsigned(self) -> bool:
        return self.settings["direction"] == "both"

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        """`[condition - 1, object]`, positive where the condition is above the reference."""
        raise NotImplementedError

    def score(self, view: ConditionsView, state: State) -> np.ndarray:
        signed = self.signed(view, state)
        return np.fmax.reduce(
            {"up": np.positive, "down": np.negative, "both": np.abs}[self.settings["direction"]](signed)
        )

    def describe(self, view: ConditionsView) -> str:
        verb = {"up": "rise", "down": "fall", "both": "change"}[self.settings["direction"]]
        return f"{verb} {self.manner} from {view.conditions[0]} to {compared(view)}{self.measure}"


def compared(view: ConditionsView) -> str:
    """What the reference is compared with, in words."""
    return view.conditions[1] if len(view.conditions) == 2 else "another condition"


def all_conditions(view: ConditionsView) -> str:
    return " and ".join(view.conditions) if len(view.conditions) == 2 else f"the {len(view.conditions)} conditions"
