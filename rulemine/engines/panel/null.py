"""A panel's null as the rest of the program knows nulls."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import TableView
from rulemine.engines.panel.chance import Chance

# More samples than this many scores in all would not sharpen a count of false objects, but a spread needs a few.
_SCORES, _FEWEST_SAMPLES = 5_000_000, 5
_MOST_OBJECTS = 200_000  # in one sample


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelNull(Null):
    view: TableView
    chance: Chance

    @property
    def size(self) -> int:
        return min(self.chance.unmeasured.shape[1], _MOST_OBJECTS)

    def borrow(self, index: int, size: int | None = None) -> np.ndarray:
        """Sample 0 of the chance has shaped the rule, so the samples that judge it start after that."""
        return self.chance.borrow(index + 1, size or self.size)

    def sample(self, index: int, size: int) -> TableView:
        borrowed = self.borrow(index, size)
        values = np.take_along_axis(self.view.values, np.minimum(borrowed, self.view.size - 1), axis=1)
        return replace(self.view, values=np.where(borrowed < self.view.size, values, np.nan))


def panel_null(view: TableView, chance: Chance, samples: int) -> PanelNull:
    experts, objects = chance.unmeasured.shape
    count = min(samples, max(_FEWEST_SAMPLES, _SCORES // (experts * min(objects, _MOST_OBJECTS))))
    related = np.count_nonzero(chance.correlation) > experts
    kept = "and the noise that it shares with others" if related else "but no relation to the others"
    description = f"{count} artificial panels were drawn, in which each expert keeps its own scores {kept}."
    if aside := objects - len(chance.negatives):
        description += f" They leave out {aside:,} objects that stand apart from the rest."
    return PanelNull(count=count, description=description, view=view, chance=chance)
