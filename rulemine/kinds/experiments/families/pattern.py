"""The scorer of one pattern, and the lines of a rule that tells the patterns apart."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from rulemine.errors import RulemineError
from rulemine.kinds.experiments.families.means import ModeratedSam
from rulemine.kinds.experiments.patterns import SIGNS, as_text, commonest, from_text, in_words, sign_cuts, signs
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import Family, Option, State
from rulemine.scorers.scorer import Scorer

OTHER = "pattern(other)"
# Of the list, and rows. A rarer pattern is often a common one with a sign lost or gained by chance.
_LEAST_SHARE, _FEWEST_ROWS = 0.02, 3
_STRENGTH = ModeratedSam({"direction": "both", "excess": True})


class Pattern(Family):
    """`moderated_sam` of the rows whose pattern is `signs`, or is none of those in `but`; no score for the others."""

    name = "pattern"
    kinds = ("conditions",)
    unsigned = True
    options: ClassVar[Mapping[str, Option]] = {"signs": Option(""), "but": Option("")}

    def for_data(self, view: Prepared) -> list[dict[str, Any]]:
        comparisons = view.design.comparisons
        for pattern in filter(None, [self.settings["signs"], *self.settings["but"].split(",")]):
            own = pattern.split()
            if len(own) != len(comparisons) or not set(own) <= set(SIGNS) or set(own) == {"0"}:
                raise RulemineError(
                    f"The pattern '{pattern}' needs one of +, - and 0 for each of {', '.join(comparisons)}, with "
                    "spaces between them, and not only zeros."
                )
        return [self.settings]

    def fit(self, view: Prepared, seed: int) -> State:
        return {"signs": view.shared(sign_cuts), "strength": _STRENGTH.fit(view, seed)}

    def score(self, view: Prepared, state: State) -> np.ndarray:
        found = view.shared(signs, state["signs"])

        def has(pattern: str) -> np.ndarray:
            return np.asarray((found == from_text(pattern)[:, None]).all(0))

        own = has(self.settings["signs"]) if self.settings["signs"] else np.ones(view.size, bool)
        for pattern in filter(None, self.settings["but"].split(",")):
            own &= ~has(pattern)
        return np.where(own, _STRENGTH.score(view, state["strength"]), np.nan)

    def describe(self, view: Prepared) -> str:
        if self.settings["signs"]:
            return f"are most clearly {in_words(self.settings['signs'], view.design)}"
        return (
            "change most clearly in any other pattern" if self.settings["but"] else "change most clearly in any pattern"
        )


def pattern_lines(view: Prepared, worth: np.ndarray, most: int) -> list[Scorer]:
    """A scorer for each of the patterns whose rows are worth most, and last one for the rest: at most `most` in all."""
    own = view.shared(signs, view.shared(sign_cuts))
    rows = own.any(0) & (worth > 0)
    texts, worth = as_text(own[:, rows]), worth[rows]
    counts = commonest(texts)
    common = [pattern for pattern, size in counts if size >= max(_FEWEST_ROWS, _LEAST_SHARE * len(texts))]
    common.sort(key=lambda pattern: -worth[texts == pattern].sum())
    common = common[: most if len(counts) == len(common) == most else most - 1]
    if not common:
        return []
    rest = Scorer(OTHER, Pattern({"signs": "", "but": ",".join(common)}), rule_only=True).fitted(view, 0)
    named = [replace(rest, name=f"pattern(signs={own})", family=Pattern({"signs": own, "but": ""})) for own in common]
    return [*named, rest] if len(common) < len(counts) else named
