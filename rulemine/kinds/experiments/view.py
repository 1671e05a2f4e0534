"""What the pool and the rule see of an experiment."""

from dataclasses import dataclass

import numpy as np

from rulemine.data.dataset import Column, Table
from rulemine.data.view import TableView
from rulemine.kinds.experiments.changes import changes
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.stats.published import published


@dataclass(frozen=True, eq=False)
class ConditionsView(Prepared):
    def checkable_columns(self) -> TableView:
        """The log2 change in each comparison."""
        comparisons = self.design.comparisons
        names = ["log2_change"] if len(comparisons) == 1 else [f"log2_change:{name}" for name in comparisons]
        columns = zip(names, published(self.shared(changes).change), strict=True)
        return TableView.of(Table(tuple(Column(name, "numeric", values) for name, values in columns)))

    def measures(self) -> dict[str, np.ndarray]:
        """Each sample's prepared values, and each condition's mean of them."""
        found = dict(zip(self.names, self.values.astype(float), strict=True))
        for label, name in enumerate(self.design.conditions):
            own = self.values[self.design.labels == label]
            with np.errstate(invalid="ignore"):
                found[name] = np.nansum(own, 0, float) / np.isfinite(own).sum(0)
        return found

    def strata(self) -> tuple[np.ndarray, int]:
        return self.design.labels, 2  # a variance needs two samples

    def lacking(self, features: tuple[int, ...]) -> str | None:
        design = self.design.take(np.array(features))
        if design.question != "groups":
            return None if design.testable() else f"samples that can show a change {design.subject}"
        seen = set(design.labels[design.in_question])
        return None if 0 in seen and len(seen) > 1 else f"samples of '{self.conditions[0]}' and of another condition"
