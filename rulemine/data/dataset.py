"""The data as read: what every later stage starts from."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from rulemine.spec.model import DataSpec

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


@dataclass(frozen=True)
class Table:
    """The columns of kind `table` or `scores`, sorted by name."""

    columns: tuple[Column, ...]

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, columns=tuple(replace(c, values=c.values[rows]) for c in self.columns))


@dataclass(frozen=True)
class Measurements:
    """Kind `conditions`: `values[sample, object]` in the file's own units, with samples sorted by name."""

    values: np.ndarray
    samples: tuple[str, ...]
    conditions: tuple[str, ...]  # the reference first
    labels: np.ndarray  # each sample's position in `conditions`
    blocks: np.ndarray | None  # each sample's position in `block_names`
    block_names: tuple[str, ...]
    scale: Literal["log", "counts", "intensity"]

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=np.ascontiguousarray(self.values[:, rows]))


@dataclass(frozen=True)
class Dataset:
    """The objects of one run, in an order that does not depend on the file's."""

    ids: np.ndarray
    annotations: dict[str, np.ndarray]
    body: Measurements | Table
    dropped: int = 0  # rows left out by `drop`
    understood: dict[str, str] = field(default_factory=dict)  # how each file was read, for `check` and the report
    left_out: tuple[str, ...] = ()  # a sentence for each group of rows or columns that was not used
    warnings: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict)  # each file's path in the spec, to its SHA-256
    # The spec with `id` filled in, and the names and globs of its per-column keys spelled as the file has them.
    spec: DataSpec | None = None
