"""What the scorers of an experiment see."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.dataset import Column, Table
from rulemine.data.view import TableView, View
from rulemine.kinds.conditions.moments import contrasts
from rulemine.stats.published import published


@dataclass(frozen=True, eq=False)
class ConditionsView(View):
    """Prepared log2 measurements, in float32. `labels` gives each sample's condition; 0 is the reference."""

    labels: np.ndarray
    conditions: tuple[str, ...]
    blocks: np.ndarray | None = None
    floor: float = np.nan  # the level that stands for "below detection"; NaN when gaps say nothing
    trend: bool = False  # whether the expected noise of a row depends on its level

    def select(self, features: tuple[int, ...]) -> Self:
        blocks = None if self.blocks is None else self.blocks[list(features)]
        return replace(super().select(features), labels=self.labels[list(features)], blocks=blocks)

    def checkable_columns(self) -> TableView:
        """Each condition's log2 change from the reference."""
        others = self.conditions[1:]
        names = ["log2_change"] if len(others) == 1 else [f"log2_change:{name}" for name in others]
        changes = published(self.shared(contrasts)[0])
        return TableView.of(
            Table(tuple(Column(name, "numeric", row) for name, row in zip(names, changes, strict=True)))
        )

    def strata(self) -> tuple[np.ndarray, int]:
        return self.labels, 2  # a variance needs two samples

    def lacking(self, features: tuple[int, ...]) -> str | None:
        seen = set(self.labels[list(features)])
        return None if 0 in seen and len(seen) > 1 else f"samples of '{self.conditions[0]}' and of another condition"
