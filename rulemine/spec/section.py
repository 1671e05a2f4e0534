"""What the sections of a spec are made of. The descriptions become the JSON Schema that editors show."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

KindName = Literal["conditions", "table", "scores"]
Cell = bool | int | float | str
Patterns = Annotated[list[str], Field(min_length=1)]
Pair = Annotated[list[str], Field(min_length=2, max_length=2)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class FileFormat(Section):
    """How to read a file, for when the file itself is ambiguous."""

    separator: str | None = Field(default=None, min_length=1, max_length=1, description="The character between cells.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str | None = Field(default=None, description="The text encoding, such as 'cp1250'.")
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    header_row: int | None = Field(
        default=None, ge=1, description="The line that holds the column names, counted from 1."
    )
    column_names: Patterns | None = Field(default=None, description="The names, for a file without a line of them.")

    @field_validator("separator", mode="before")
    @classmethod
    def _usable_separator(cls, separator: object) -> object:
        if separator in ("tab", "\\t"):
            return "\t"
        if isinstance(separator, str) and not re.fullmatch(r"[\t !#-/:-@\[-`{-~]", separator):
            raise ValueError(f'give one punctuation mark, a space or "\\t", not {separator!r}')
        return separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "x".encode(encoding or "ascii")
        except LookupError:
            raise ValueError(f"'{encoding}' is not an encoding; examples are 'utf-8' and 'cp1250'") from None
        return encoding
