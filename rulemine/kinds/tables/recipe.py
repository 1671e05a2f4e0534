"""From a table's raw columns to its view, for the data, a drawn table and new rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from rulemine.data.again import load_again
from rulemine.data.dataset import Column, Dataset, Table
from rulemine.data.stored import StoredColumn, StoredData, data_format
from rulemine.data.view import TableView
from rulemine.io.stored import Content
from rulemine.kinds.contract import Batch
from rulemine.kinds.tables.derived import derive, operands_of
from rulemine.rules.sql import SqlTable
from rulemine.spec.data import DataSpec


@dataclass(frozen=True)
class TableRecipe:
    spec: DataSpec
    columns: tuple[Column, ...]  # of the view, without values

    @classmethod
    def of(cls, data: Dataset[Table]) -> Self:
        return cls(data.spec, data.body.take(np.arange(0)).columns)

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredData.model_validate(content)
        return cls(stored.data, tuple(column.column() for column in stored.columns))

    @property
    def format(self) -> int:
        return data_format(self.spec)

    def stored(self) -> StoredData:
        return StoredData(data=self.spec, columns=[StoredColumn.describing(column) for column in self.columns])

    def raw_columns(self, table: Table) -> tuple[Column, ...]:
        """The columns of a table that `view` starts from: those that are not derived, and the operands."""
        own = [column for column in table.columns if column.name not in self.spec.derived]
        numeric = {column.name for column in own if column.type == "numeric"}
        return (*own, *(operand for operand in table.operands if operand.name not in numeric))

    def view(self, raw: Sequence[Column]) -> TableView:
        numbers = {column.name: column.values for column in raw if column.type == "numeric"}
        codes = {column.name: column.values for column in raw if column.type != "numeric"}
        values = [
            derive(self.spec, column.name, numbers.__getitem__) if column.type == "numeric" else codes[column.name]
            for column in self.columns
        ]
        return TableView(np.array(values), tuple(column.name for column in self.columns), self.columns)

    def load(self, source: Path | pd.DataFrame) -> Batch:
        names = operands_of(self.spec, (column.name for column in self.columns))
        operands = tuple(Column(name, "numeric", np.empty(0)) for name in names)
        rows = load_again(self.spec, source, self.raw_columns(Table(self.columns, operands)))
        return Batch(rows.ids, rows.dropped, self.view(rows.columns), rows.warnings)

    def narrowed(self, names: Collection[str]) -> Self:
        return replace(self, columns=tuple(column for column in self.columns if column.name in names))

    def is_text(self, name: str) -> bool | None:
        return next((column.type != "numeric" for column in self.columns if column.name == name), None)

    def sql_table(self, names: Collection[str]) -> SqlTable:
        return SqlTable(self.spec, {column.name: column for column in self.columns})
