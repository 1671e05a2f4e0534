"""From a table's raw columns to its view, for the data, a drawn table and new rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.again import load_again, with_only_levels
from rulemine.data.dataset import Column, Dataset, Table
from rulemine.data.derived import derive, operands_of
from rulemine.data.lookup import LookupTable
from rulemine.data.source import Source
from rulemine.data.stored import MOST_LEVELS, StoredColumn, StoredData
from rulemine.data.view import TableView
from rulemine.io.stored import Content
from rulemine.kinds.contract import Batch
from rulemine.rules.predicate import Predicate
from rulemine.rules.sql import SqlTable
from rulemine.spec.data import DataSpec


@dataclass(frozen=True)
class TableRecipe:
    spec: DataSpec
    columns: tuple[Column, ...]  # of the view, without values
    lookups: Sequence[LookupTable] = ()

    @classmethod
    def of(cls, data: Dataset[Table]) -> Self:
        return cls(data.spec, data.body.take(np.arange(0)).columns, data.lookups)

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredData.model_validate(content)
        lookups = [lookup.table() for lookup in stored.lookup_rows]
        return cls(stored.data, tuple(column.column() for column in stored.columns), lookups)

    def stored(self) -> StoredData:
        stored = StoredData(data=self.spec, columns=[StoredColumn.describing(column) for column in self.columns])
        return stored.with_lookups(self.lookups)

    def raw_columns(self, table: Table) -> tuple[Column, ...]:
        """The columns of a table that `view` starts from: those that are not derived, and the operands."""
        own = [column for column in table.columns if column.name not in self.spec.operations]
        numeric = {column.name for column in own if column.type == "numeric"}
        return (*own, *(operand for operand in table.operands if operand.name not in numeric))

    def view(self, raw: Sequence[Column], size: int) -> TableView:
        numbers = {column.name: column.values for column in raw if column.type == "numeric"}
        codes = {column.name: column.values for column in raw if column.type != "numeric"}
        values = [
            derive(self.spec, column.name, numbers.__getitem__) if column.type == "numeric" else codes[column.name]
            for column in self.columns
        ]
        return TableView(
            np.array(values).reshape(len(values), size), tuple(column.name for column in self.columns), self.columns
        )

    def load(self, source: Source) -> Batch:
        names = operands_of(self.spec, (column.name for column in self.columns))
        operands = tuple(Column(name, "numeric", np.empty(0)) for name in names)
        rows = load_again(self.spec, source, self.raw_columns(Table(self.columns, operands)))
        grid = rows.grid if self.spec.kind == "table" else None
        return Batch(rows.ids, rows.dropped, self.view(rows.columns, len(rows.ids)), rows.warnings, grid)

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        columns = []
        for column in self.columns:
            own = [test for test in tests if test.name == column.name]
            if own and column.type == "categorical" and (column.partial or len(column.levels) > MOST_LEVELS):
                named = [level for test in own if isinstance(test.value, tuple) for level in test.value]
                columns.append(replace(with_only_levels(column, named), suspect=None))
            elif own:
                columns.append(column)
        return replace(self, columns=tuple(columns))

    def is_text(self, name: str) -> bool | None:
        return next((column.type != "numeric" for column in self.columns if column.name == name), None)

    def sql_table(self, names: Collection[str]) -> SqlTable:
        return SqlTable(self.spec, {column.name: column for column in self.columns})
