"""How rule.json describes the data and its columns."""

from pathlib import PureWindowsPath
from typing import Annotated, Self

import numpy as np
from pydantic import JsonValue, PlainSerializer

from rulemine.data.dataset import Column, ColumnType
from rulemine.io.stored import Stored
from rulemine.spec.data import DataSpec

# The stored columns already hold what these keys decided.
_NOT_REPLAYED = {"path", "columns", "exclude", "suspect", "levels", "categorical", "ascending", "annotation_file"}
MOST_LEVELS = 50  # of a column, in rule.json. More are the names of people or accounts


def _replayed(spec: DataSpec) -> dict[str, JsonValue]:
    """New rows come as one table, so of the run's files it is enough to know the names."""
    files = [file.model_copy(update={"path": _name(file.path)}) for file in spec.files]
    spec = spec.model_copy(update={"files": files, "samples": spec.samples and _name(spec.samples)})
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


class StoredData(Stored):
    data: Annotated[DataSpec, PlainSerializer(_replayed)]
    columns: list[StoredColumn]
