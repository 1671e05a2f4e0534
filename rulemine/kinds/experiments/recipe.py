"""From an experiment's samples to its view, for the data and for new rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal, Self

import numpy as np

from rulemine.data.again import load_again
from rulemine.data.dataset import Column
from rulemine.data.source import Source
from rulemine.data.stored import StoredColumn, StoredData
from rulemine.io.stored import Content, Exact, Stored
from rulemine.kinds.contract import Batch
from rulemine.kinds.experiments.design import Design, Question
from rulemine.kinds.experiments.detection import Detection
from rulemine.kinds.experiments.measurements import Measurements, detected
from rulemine.kinds.experiments.prepare import Preparation
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.rules.predicate import Predicate
from rulemine.rules.sql import SqlTable
from rulemine.spec.data import DataSpec


class StoredModel(Stored):
    """The rest of a design that is more than its conditions' means. Format 1 has none."""

    question: Question
    compared: int
    comparisons: tuple[str, ...]
    tested: Exact
    covariates: Exact
    subject: str
    repeated: bool
    pairs: tuple[tuple[int, int], ...] = ()
    runs: Exact = None
    run_names: tuple[str, ...] = ()


class StoredDesign(Stored):
    samples: tuple[str, ...]
    conditions: tuple[str, ...]
    labels: Exact
    blocks: Exact
    block_names: tuple[str, ...]
    scale: Literal["log", "counts", "intensity"]
    model: StoredModel | None = None


class StoredPreparation(Stored):
    scale: str
    offsets: Exact
    least_total: float
    floor: Exact
    detection: Exact = None
    trend: bool
    ceiling: Exact = np.inf


class StoredConditions(StoredData):
    design: StoredDesign
    preparation: StoredPreparation


@dataclass(frozen=True)
class ConditionsRecipe:
    spec: DataSpec
    empty: Measurements  # without objects
    preparation: Preparation

    @property
    def _needs_model(self) -> bool:
        design = self.empty.design
        return not (design.plain or design.errors_ignore_blocks) or bool(design.pairs) or design.runs is not None

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredConditions.model_validate(content)
        saved = stored.design
        design = Design.of_groups(saved.conditions, saved.labels, saved.blocks)
        design = replace(design, block_names=saved.block_names, errors_ignore_blocks=saved.model is None)
        if saved.model is not None:
            design = replace(design, **dict(saved.model))
        empty = Measurements(np.empty((len(saved.samples), 0)), saved.samples, design, saved.scale)
        fields = dict(stored.preparation)
        fields["detection"] = fields["detection"] and Detection(**fields["detection"])
        return cls(stored.data, empty, Preparation(**fields))

    def stored(self) -> StoredConditions:
        """Keys that the first release did not have are written only where they are needed."""
        design, preparation = self.empty.design, asdict(self.preparation)
        saved = StoredDesign(
            samples=self.empty.samples,
            conditions=design.conditions,
            labels=design.labels,
            blocks=design.blocks if design.block_names else None,
            block_names=design.block_names,
            scale=self.empty.scale,
        )
        if self._needs_model:
            model = StoredModel(**{name: getattr(design, name) for name in StoredModel.model_fields})
            saved = saved.model_copy(update={"model": model})
        if np.isinf(self.preparation.ceiling):
            del preparation["ceiling"]
        if self.preparation.detection is None:
            del preparation["detection"]
        return StoredConditions(
            data=self.spec,
            columns=[StoredColumn.describing(column) for column in self._samples()],
            design=saved,
            preparation=StoredPreparation(**preparation),
        )

    def view(self, raw: Sequence[Column]) -> ConditionsView:
        values = np.array([column.values for column in raw])
        if self.empty.scale == "intensity":
            values = detected(values)
        return self.preparation.view(replace(self.empty, values=values))

    def load(self, source: Source) -> Batch:
        rows = load_again(self.spec, source, self._samples())
        return Batch(rows.ids, rows.dropped, self.view(rows.columns), rows.warnings)

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        return self  # a change needs every sample

    def is_text(self, name: str) -> bool | None:
        return False if name.partition(":")[0] == "log2_change" else None

    def sql_table(self, names: Collection[str]) -> SqlTable:
        """The changes are columns of ranking.csv, not of the data's file."""
        return SqlTable(DataSpec(kind="table"), {name: Column(name, "numeric", np.empty(0)) for name in names})

    def _samples(self) -> list[Column]:
        return [Column(sample, "numeric", np.empty(0)) for sample in self.empty.samples]
