"""From an experiment's samples to its view, for the data and for new rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd

from rulemine.data.again import load_again
from rulemine.data.dataset import Column
from rulemine.data.stored import StoredColumn, StoredData
from rulemine.io.stored import Content, Exact, Stored
from rulemine.kinds.conditions.measurements import Measurements, detected
from rulemine.kinds.conditions.prepare import Preparation
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.kinds.contract import Batch
from rulemine.rules.sql import SqlTable
from rulemine.spec.data import DataSpec


class StoredDesign(Stored):
    samples: tuple[str, ...]
    conditions: tuple[str, ...]
    labels: Exact
    blocks: Exact
    block_names: tuple[str, ...]
    scale: Literal["log", "counts", "intensity"]


class StoredPreparation(Stored):
    scale: str
    offsets: Exact
    least_total: float
    floor: Exact
    trend: bool


class StoredConditions(StoredData):
    design: StoredDesign
    preparation: StoredPreparation


@dataclass(frozen=True)
class ConditionsRecipe:
    spec: DataSpec
    design: Measurements  # without objects
    preparation: Preparation
    format: int = 1

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredConditions.model_validate(content)
        design = Measurements(np.empty((len(stored.design.samples), 0)), **dict(stored.design))
        return cls(stored.data, design, Preparation(**dict(stored.preparation)))

    def stored(self) -> StoredConditions:
        return StoredConditions(
            data=self.spec,
            columns=[StoredColumn.describing(column) for column in self._samples()],
            design=StoredDesign(**{name: getattr(self.design, name) for name in StoredDesign.model_fields}),
            preparation=StoredPreparation(**asdict(self.preparation)),
        )

    def view(self, raw: Sequence[Column]) -> ConditionsView:
        values = np.array([column.values for column in raw])
        if self.design.scale == "intensity":
            values = detected(values)
        return self.preparation.view(replace(self.design, values=values))

    def load(self, source: Path | pd.DataFrame) -> Batch:
        rows = load_again(self.spec, source, self._samples())
        return Batch(rows.ids, rows.dropped, self.view(rows.columns), rows.warnings)

    def narrowed(self, names: Collection[str]) -> Self:
        return self  # a change needs every sample

    def is_text(self, name: str) -> bool | None:
        return False if name.partition(":")[0] == "log2_change" else None

    def sql_table(self, names: Collection[str]) -> SqlTable:
        """The changes are columns of ranking.csv, not of the data's file."""
        return SqlTable(DataSpec(kind="table"), {name: Column(name, "numeric", np.empty(0)) for name in names})

    def _samples(self) -> list[Column]:
        return [Column(sample, "numeric", np.empty(0)) for sample in self.design.samples]
