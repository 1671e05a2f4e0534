"""What the families of an experiment have in common."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from rulemine.errors import RulemineError
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import DIRECTION, Family, Option, State


class Comparison(Family):
    """A signed statistic for each comparison of the design. The score is the largest in the direction asked for."""

    kinds = ("conditions",)
    options: ClassVar[Mapping[str, Option]] = {"direction": DIRECTION}
    manner: ClassVar[str]  # follows the verb in "change ... from A to B"
    measure: ClassVar[str] = ""

    @property
    def unsigned(self) -> bool:
        return self.settings["direction"] == "both"

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        """`[comparison, object]`, positive for a rise."""
        raise NotImplementedError

    def directed(self, signed: np.ndarray) -> np.ndarray:
        """Positive in the direction asked for."""
        return {"up": np.positive, "down": np.negative, "both": np.abs}[self.settings["direction"]](signed)

    def score(self, view: Prepared, state: State) -> np.ndarray:
        return np.fmax.reduce(self.directed(self.signed(view, state)))

    def describe(self, view: Prepared) -> str:
        design = view.design
        verb = {"up": "rise", "down": "fall", "both": "change"}[self.settings["direction"]]
        if design.question == "interaction":
            return f"{verb} {design.subject}, and {self.manner}{self.measure}"
        if design.question == "slope":
            return f"{verb} {self.manner} {design.subject}{self.measure}"
        if design.pairs:
            return f"{verb} {self.manner} in one of the contrasts{self.measure}"
        other = design.conditions[1] if design.compared == 2 else "another condition"
        return f"{verb} {self.manner} from {design.conditions[0]} to {other}{self.measure}"


class OfGroups(Family):
    """A family that compares groups of samples, and so cannot test a slope or an interaction."""

    def for_data(self, view: Prepared) -> list[dict[str, Any]]:
        if view.design.question != "groups":
            raise RulemineError(
                f"The family '{self.name}' compares groups of samples, so it cannot test "
                f"design.{view.design.question}. Use moderated_t, moderated_sam, empirical_bayes, sam, mean_diff "
                "or anova."
            )
        return [self.settings]
