"""How rule.json describes the data and its columns."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue, PlainSerializer

from rulemine.data.dataset import Column, ColumnType
from rulemine.data.lookup import LookupTable
from rulemine.io.grid import Grid
from rulemine.io.stored import Exact, Stored
from rulemine.spec.data import DataSpec

# The stored columns already hold what these keys decided.
_NOT_REPLAYED = {"path", "columns", "exclude", "suspect", "levels", "categorical", "ascending", "annotation_file"}
MOST_LEVELS = 50  # of a column, in rule.json. More are the names of people or accounts


def _replayed(spec: DataSpec) -> dict[str, JsonValue]:
    """New rows come as one table, so of the run's files it is enough to know the names."""
    files = [file.model_copy(update={"path": _name(file.path)}) for file in spec.files]
    lookups = [lookup.model_copy(update={"path": _name(lookup.path)}) for lookup in spec.lookups]
    spec = spec.model_copy(update={"files": files, "lookups": lookups, "samples": spec.samples and _name(spec.samples)})
    return spec.model_dump(by_alias=True, exclude_defaults=True, exclude=_NOT_REPLAYED)


def _name(path: str) -> str:
    return PureWindowsPath(path).name  # which knows both kinds of slash


class StoredColumn(Stored):
    """A Column without its values."""

    name: str
    type: ColumnType
    levels: tuple[str, ...] = ()
    suspect: str | tuple[str, ...] | None = None
    gap_words: tuple[str, ...] = ()
    padded: bool = False
    partial: bool = False

    @classmethod
    def describing(cls, column: Column) -> Self:
        return cls(**{name: getattr(column, name) for name in cls.model_fields})

    def column(self) -> Column:
        return Column(values=np.empty(0), **dict(self))


class StoredGrid(Stored):
    """A file's rows, as they were read."""

    label: str
    lines: list[int]
    unit: str
    decimal: str | None
    text: dict[str, list[str]]
    numbers: dict[str, Exact]  # of the columns that hold nothing else

    @classmethod
    def describing(cls, grid: Grid) -> Self:
        return cls(
            label=grid.label,
            lines=grid.lines.tolist(),
            unit=grid.unit,
            decimal=grid.decimal,
            text={name: grid.text(name).tolist() for name in grid.columns},
            numbers={name: cells for name, cells in grid.columns.items() if cells.dtype != object},
        )

    def grid(self) -> Grid:
        text = {name: np.array(cells, object) for name, cells in self.text.items()}
        if any(np.shape(cells) != (len(self.lines),) for cells in (*text.values(), *self.numbers.values())):
            raise ValueError(f"the columns of {self.label} differ in length.")
        lines = np.array(self.lines, int)
        return Grid(self.label, text | self.numbers, lines, text.__getitem__, self.unit, decimal=self.decimal)


class StoredLookup(Stored):
    rows: StoredGrid
    on: dict[str, str]
    names: dict[str, str]

    @classmethod
    def describing(cls, table: LookupTable) -> Self:
        return cls(rows=StoredGrid.describing(table.grid), on=dict(table.on), names=dict(table.names))

    def table(self) -> LookupTable:
        return LookupTable(self.rows.grid(), self.on, self.names)


class StoredData(Stored):
    data: Annotated[DataSpec, PlainSerializer(_replayed)]
    columns: list[StoredColumn]
    lookup_rows: list[StoredLookup] = Field(default=[])  # for when the files of `data.lookups` are out of reach

    def with_lookups(self, tables: Sequence[LookupTable]) -> Self:
        return self.model_copy(update={"lookup_rows": list(map(StoredLookup.describing, tables))}) if tables else self
