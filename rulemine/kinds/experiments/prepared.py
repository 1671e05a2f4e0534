"""An experiment's prepared values with their design: what the model is fitted to."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.view import View
from rulemine.errors import RulemineError
from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.detection import Detection


@dataclass(frozen=True, eq=False)
class Prepared(View):
    """Prepared log2 measurements in float32, and their design."""

    gaps_rank_last = True
    design: Design
    detection: Detection | None = None  # why values are missing; None where gaps are skipped
    trend: bool = False  # whether the expected noise of a row depends on its level
    floor: float | None = None  # only of rules that releases stored, in place of `detection`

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
        chosen = np.array(features)
        detection = self.detection and self.detection.take(chosen)
        return replace(super().select(features), design=self.design.take(chosen), detection=detection)

    def _grouped(self) -> Design:
        if not self.design.conditions:
            raise RulemineError(
                "A scorer of the pool compares groups of samples, but under design.slope there are none. "
                "Remove its family from [[scorers]]."
            )
        return self.design
