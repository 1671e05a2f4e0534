"""The data as read: what every later stage starts from."""

from dataclasses import dataclass, field, replace
from typing import Generic, Literal, Protocol, Self, TypeVar

import numpy as np

from rulemine.spec.data import DataSpec

ColumnType = Literal["numeric", "categorical", "ordered", "boolean"]


@dataclass(frozen=True)
class Column:
    """One column of a table. Text is held as positions in `levels`; a gap is NaN."""

    name: str
    type: ColumnType
    values: np.ndarray
    levels: tuple[str, ...] = ()
    # Set from `suspect` or `ascending`: "high", "low", or the suspect levels.
    suspect: str | tuple[str, ...] | None = None
    # Cells of a text column that count as a gap though a database would hold them as text.
    gap_words: tuple[str, ...] = ()
    # Whether spaces were trimmed from around a text cell, which SQL then has to do too.
    padded: bool = False

    @property
    def nominal(self) -> bool:
        """Whether the values have no order."""
        return self.type in ("categorical", "boolean")


class Body(Protocol):
    """The values of the objects, in the form that their kind holds them."""

    @property
    def content(self) -> list[np.ndarray]:
        """An array of numbers for each feature."""

    def take(self, rows: np.ndarray) -> Self:
        """Some of the objects."""


B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Table:
    """The columns of kind `table` or `scores`, sorted by name."""

    columns: tuple[Column, ...]
    operands: tuple[Column, ...] = ()  # the file's columns that derived ones are computed from

    @property
    def content(self) -> list[np.ndarray]:
        return [column.values for column in self.columns]

    def take(self, rows: np.ndarray) -> Self:
        def taken(columns: tuple[Column, ...]) -> tuple[Column, ...]:
            return tuple(replace(column, values=column.values[rows]) for column in columns)

        return replace(self, columns=taken(self.columns), operands=taken(self.operands))


@dataclass(frozen=True)
class Dataset(Generic[B]):
    """The objects of one run, in an order that does not depend on the file's."""

    ids: np.ndarray
    annotations: dict[str, np.ndarray]
    body: B
    # The spec with `id` filled in, and the names and globs of its per-column keys spelled as the file has them.
    spec: DataSpec
    dropped: int = 0  # rows left out by `drop`
    understood: dict[str, str] = field(default_factory=dict)  # how each file was read, for `check` and the report
    left_out: tuple[str, ...] = ()  # a sentence for each group of rows or columns that was not used
    warnings: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)  # each file's path in the spec, to its SHA-256
