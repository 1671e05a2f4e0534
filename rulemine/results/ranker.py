"""ranker.json: the whole ranking, frozen so that new rows can be put on the run's scale.

It is apart from rule.json because it needs every column, which a rule over columns does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import JsonValue

from rulemine.data.view import View, checkable_columns
from rulemine.errors import RulemineError
from rulemine.io.stored import Exact, Stored, checking, encode
from rulemine.kinds.contract import Recipe
from rulemine.results.drift import Shape
from rulemine.results.rule import Rule, stored_recipe
from rulemine.results.scorers import StoredScorer
from rulemine.results.sharing import Parted
from rulemine.review.coordinates import Coding, Standing
from rulemine.review.feedback import Feedback
from rulemine.selection.combine import combined_score
from rulemine.selection.evidence import Voice

FILE = "ranker.json"
FORMAT = 2
_PRIVATE = ("recipe", "parts", "feedback", "shapes")  # the keys that hold rows, or their values
_PART = "(part)"  # the one key of a reference to a shared part


class _StoredVoice(Stored):
    scorer: StoredScorer
    knots: Exact
    points: Exact
    gap: Exact
    side: int


class _StoredStanding(Stored):
    knots: Exact
    quantiles: Exact


class _StoredCoding(Stored):
    position: int
    levels: Exact
    standing: _StoredStanding | None
    centre: float
    spread: float

    def coding(self) -> Coding:
        standing = Standing(**dict(self.standing)) if self.standing else None
        return Coding(self.position, self.levels, standing, self.centre, self.spread)


class _StoredFeedback(Stored):
    codings: list[_StoredCoding]
    prior: _StoredStanding
    stretch: Exact
    anchors: Exact
    pulls: Exact

    def feedback(self) -> Feedback:
        codings = [coding.coding() for coding in self.codings]
        return Feedback(codings, Standing(**dict(self.prior)), self.stretch, self.anchors, self.pulls)


class _StoredRanker(Stored):
    format: int
    recipe: dict[str, JsonValue] | None  # None where it is that of rule.json
    parts: Exact  # of the scorers' states. Scorers share them, which saves most of the file and of the scoring
    voices: list[_StoredVoice]
    feedback: _StoredFeedback | None
    shapes: list[Shape]


@dataclass(frozen=True)
class Ranker:
    recipe: Recipe
    voices: Sequence[Voice]
    feedback: Feedback | None
    shapes: list[Shape]

    def score(self, view: View) -> np.ndarray:
        combined, _ = combined_score(self.voices, view)
        return self.feedback.log_odds(view.shared(checkable_columns), combined) if self.feedback else combined

    def stored(self, *, rule_has_recipe: bool) -> Parted:
        parts = _Parts()
        voices = [
            _StoredVoice(
                scorer=StoredScorer.describing(replace(voice.scorer, state=parts.share(voice.scorer.state))),
                knots=voice.knots,
                points=voice.points,
                gap=voice.gap,
                side=voice.side,
            )
            for voice in self.voices
        ]
        stored = _StoredRanker(
            format=FORMAT,
            recipe=None if rule_has_recipe else self.recipe.stored().content(),
            parts=encode(parts.parts),
            voices=voices,
            feedback=_StoredFeedback(**asdict(self.feedback)) if self.feedback else None,
            shapes=self.shapes,
        )
        return Parted.of(stored.content(), _PRIVATE)

    @classmethod
    def from_stored(cls, file: Parted, rule: Rule) -> Self:
        path = Path(FILE)
        with checking(path):
            stored = _StoredRanker.model_validate(file.whole(FILE))
            recipe = rule._recipe if stored.recipe is None else stored_recipe(stored.recipe)
        parts: list[Any] = []
        try:
            for part in stored.parts:
                parts.append({key: _resolved(value, parts) for key, value in part.items()})
            scorers = [voice.scorer.scorer() for voice in stored.voices]
            scorers = [replace(scorer, state=_resolved(scorer.state, parts)) for scorer in scorers]
        except (LookupError, TypeError, AttributeError):
            raise RulemineError(f"{FILE} was edited or damaged: a scorer's state is not among its 'parts'.") from None
        voices = [
            Voice(scorer, voice.knots, voice.points, voice.gap, voice.side)
            for voice, scorer in zip(stored.voices, scorers, strict=True)
        ]
        return cls(recipe, voices, stored.feedback.feedback() if stored.feedback else None, stored.shapes)


class _Parts:
    """The dicts within states, each once, inner ones first."""

    def __init__(self) -> None:
        self.parts: list[Mapping[str, object]] = []
        self._places: dict[int, int] = {}

    def share(self, state: Mapping[str, object]) -> dict[str, int]:
        if id(state) not in self._places:
            self.parts.append({key: self.share(v) if isinstance(v, Mapping) else v for key, v in state.items()})
            self._places[id(state)] = len(self.parts) - 1
        return {_PART: self._places[id(state)]}


def _resolved(value: Any, parts: Sequence[Any]) -> Any:
    return parts[value[_PART]] if isinstance(value, dict) else value
