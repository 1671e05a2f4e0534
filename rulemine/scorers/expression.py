"""The user's own hunch, as one SQL expression."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from rulemine.data.view import View
from rulemine.errors import RulemineError, suggest
from rulemine.scorers.family import Family, Option, State

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_NOT_VARIATIONS = ("family", "features", "opposite", "rule_only", "weight")


class Hunch(Family):
    """Its values are computed with the view, since a window needs all rows at once."""

    name = "expression"
    options: ClassVar[Mapping[str, Option]] = {"score": Option(""), "name": Option(""), "says": Option("")}
    checkable = True
    declared = True

    @classmethod
    def options_of(cls, block: Mapping[str, Any]) -> Mapping[str, Option]:
        """Any other key is a variation, and fills its placeholder."""
        if not block.get("score"):
            raise RulemineError("The family 'expression' needs `score`, such as score = \"amount > 1000\".")
        if block.get("features", "all") != "all":
            raise RulemineError("An expression names its own columns, so it takes no `features`.")
        if lists := [key for key in cls.options if isinstance(block.get(key), list)]:
            raise RulemineError(f"'{lists[0]}' takes one text. For variations, put a {{placeholder}} into it.")
        variations = [key for key in block if key not in (*cls.options, *_NOT_VARIATIONS)]
        for key in variations:
            if key not in _PLACEHOLDER.findall(str(block["score"])):
                known = suggest(key, [*cls.options, *_NOT_VARIATIONS])
                raise RulemineError(f"The key '{key}' is a variation, but `score` has no {{{key}}} to fill.{known}")
        return {**cls.options, **dict.fromkeys(variations, Option(None))}

    @property
    def text(self) -> str:
        """The expression."""
        return self._filled("score")

    @property
    def says(self) -> str:
        return self._filled("says") or self.label

    @property
    def part(self) -> str:
        return str(self.settings["name"] or self.settings["score"])

    @property
    def label(self) -> str:
        varied = ", ".join(f"{key}={_written(value)}" for key, value in self._variations.items())
        return f"{self.part}({varied})" if varied else self.part

    def fit(self, view: View, seed: int) -> State:
        assert view.computed is not None
        scores = view.computed.scores[self.text]
        known = scores[~np.isnan(scores)]
        return {"flag": self.text in view.computed.flags, "varies": bool(len(known) and np.ptp(known))}

    def score(self, view: View, state: State) -> np.ndarray:
        assert view.computed is not None
        return view.computed.scores[self.text]

    def describe(self, view: View) -> str:
        return f"best fit “{self.says}”"

    def warnings(self, state: State) -> list[str]:
        return (
            [] if state["varies"] else [f"The hunch '{self.label}' says the same of every row that it has a value for."]
        )

    @property
    def _variations(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key not in self.options}

    def _filled(self, key: str) -> str:
        values = self._variations
        return _PLACEHOLDER.sub(lambda found: _written(values.get(found[1], found[0])), self.settings[key])


def _written(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
