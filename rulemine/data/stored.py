"""How rule.json describes the data and its columns."""

from typing import Annotated, Self

import numpy as np
from pydantic import JsonValue, PlainSerializer

from rulemine.data.dataset import Column, ColumnType
from rulemine.io.stored import Stored
from rulemine.spec.data import DataSpec

# The stored columns already hold what these keys decided.
_NOT_REPLAYED = {"path", "columns", "exclude", "suspect", "levels", "categorical", "ascending", "annotation_file"}
# What a reader of format 1 knows. It refuses any other key, as if the file were damaged.
_FIRST_FORMAT_KEYS = {"separator", "decimal", "encoding", "sheet", "header_row"}
_FIRST_FILE_KEYS = {"name", "path", "id", "column", *_FIRST_FORMAT_KEYS}
_FIRST_DATA_KEYS = {
    *("kind", "id", "annotations", "drop", "missing", "duplicates", "derived", "files"),
    *("samples", "conditions", "blocks", "reference", "values"),
    *_FIRST_FORMAT_KEYS,
}


def _replayed(spec: DataSpec) -> dict[str, JsonValue]:
    return spec.model_dump(by_alias=True, exclude_defaults=True, exclude=_NOT_REPLAYED)


def data_format(spec: DataSpec) -> int:
    """The oldest format of rule.json whose `data` can hold this spec."""
    files = [set(file.model_dump(exclude_defaults=True)) for file in spec.files]
    known_files = all("column" in keys and keys <= _FIRST_FILE_KEYS for keys in files)
    own_sheet = spec.kind == "conditions" and spec.samples is None and spec.conditions is None
    return 1 if set(_replayed(spec)) <= _FIRST_DATA_KEYS and known_files and not own_sheet else 2


class StoredColumn(Stored):
    """A Column without its values."""

    name: str
    type: ColumnType
    levels: tuple[str, ...] = ()
    suspect: str | tuple[str, ...] | None = None
    gap_words: tuple[str, ...] = ()
    padded: bool = False

    @classmethod
    def describing(cls, column: Column) -> Self:
        return cls(**{name: getattr(column, name) for name in cls.model_fields})

    def column(self) -> Column:
        return Column(values=np.empty(0), **dict(self))


class StoredData(Stored):
    data: Annotated[DataSpec, PlainSerializer(_replayed)]
    columns: list[StoredColumn]
