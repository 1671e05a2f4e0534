"""A fitted scorer as our JSON files hold it."""

from typing import Self

from pydantic import JsonValue

from rulemine.io.stored import Exact, Stored, encode
from rulemine.kinds.registry import family_named
from rulemine.scorers.scorer import Scorer


class StoredScorer(Stored):
    name: str
    family: str
    settings: dict[str, JsonValue]
    features: tuple[int, ...] | None
    opposite: bool
    state: Exact

    @classmethod
    def describing(cls, scorer: Scorer) -> Self:
        return cls(
            name=scorer.name,
            family=scorer.family.name,
            settings=scorer.family.settings,
            features=scorer.features,
            opposite=scorer.opposite,
            state=encode(scorer.state),  # which refuses a state that could not be saved
        )

    def scorer(self) -> Scorer:
        """It needs the family, which may have gained options since."""
        family = family_named(self.family)
        settings = {key: option.default for key, option in family.options.items()} | self.settings
        return Scorer(self.name, family(settings), self.features, self.opposite, self.state)
