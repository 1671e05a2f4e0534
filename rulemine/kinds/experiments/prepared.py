"""An experiment's prepared values with their design: what the model is fitted to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.view import View
from rulemine.errors import RulemineError
from rulemine.kinds.experiments.design import Design


@dataclass(frozen=True, eq=False)
class Prepared(View):
    """Prepared log2 measurements in float32, and their design."""

    gaps_rank_last = True
    design: Design
    floor: float = np.nan  # the level that stands for "below detection"; NaN when gaps say nothing
    trend: bool = False  # whether the expected noise of a row depends on its level

    @property
    def conditions(self) -> tuple[str, ...]:
        """The reference first."""
        return self._grouped().conditions

    @property
    def labels(self) -> np.ndarray:
        """Each sample's position in `conditions`."""
        return self._grouped().labels

    @property
    def blocks(self) -> np.ndarray | None:
        return self.design.blocks if self.design.blocks.any() else None

    def select(self, features: tuple[int, ...]) -> Self:
        return replace(super().select(features), design=self.design.take(np.array(features)))

    def _grouped(self) -> Design:
        if not self.design.conditions:
            raise RulemineError(
                "A scorer of the pool compares groups of samples, but under design.slope there are none. "
                "Remove its family from [[scorers]]."
            )
        return self.design
