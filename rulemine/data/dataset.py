"""The data as read: what every later stage starts from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, Protocol, Self, TypeVar

import numpy as np

from rulemine.data.lookup import LookupTable
from rulemine.io.grid import Grid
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
    # Whether `levels` holds only those that a rule names, so that any other is no news.
    partial: bool = False
    # False for a value that a model works out, which a rule tests only where the others do not describe the list.
    by_hand: bool = True
    # Of a study: both ends are of interest; a gap means "not listed"; the first of a group of copies.
    signed: bool = False
    top_list: bool = False
    copy_of: str = ""

    @property
    def nominal(self) -> bool:
        """Whether the values have no order."""
        return self.type in ("categorical", "boolean")

    def cells(self) -> np.ndarray:
        """Numbers, or text with None for a gap and "" for a category that the fitted data did not have."""
        if not self.levels:
            return self.values
        codes = np.nan_to_num(self.values, nan=len(self.levels)).astype(int)
        return np.array([*self.levels, None, ""], object)[codes]  # an unknown category has the code -1


class Body(Protocol):
    """The values of the objects, in the form that their kind holds them."""

    @property
    def content(self) -> list[np.ndarray]:
        """An array of numbers for each feature."""

    def take(self, rows: np.ndarray) -> Self:
        """Some of the objects."""

    def cells(self) -> dict[str, np.ndarray]:
        """The values that a worksheet shows, by column."""


B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Table:
    """The columns of kind `table` or `scores`, sorted by name."""

    columns: tuple[Column, ...]
    operands: tuple[Column, ...] = ()  # the file's columns that derived ones are computed from

    @property
    def content(self) -> list[np.ndarray]:
        return [column.values for column in self.columns]

    def cells(self) -> dict[str, np.ndarray]:
        return {column.name: column.cells() for column in self.columns}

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
    keys: np.ndarray | None = None  # from the rows' content, where the ids do not identify them all
    cells: Callable[[], Grid] | None = None  # gives all the file's columns, until the job is set up
    dropped: int = 0  # rows left out by `drop`
    understood: dict[str, str] = field(default_factory=dict)  # how each file was read, for `check` and the report
    left_out: tuple[str, ...] = ()  # a sentence for each group of rows or columns that was not used
    warnings: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)  # each file's path in the spec, to its SHA-256
    lookups: tuple[LookupTable, ...] = ()

    @property
    def identities(self) -> np.ndarray:
        """What tells each object from the others, in this file and in any other export of it."""
        return self.ids if self.keys is None else self.keys
