"""`[data]`: the file, and what its columns mean."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from rulemine.limits import MAX_FILES, MAX_LOOKUPS
from rulemine.spec.layout import LayoutKeys
from rulemine.spec.scores import ScoreKeys
from rulemine.spec.section import Cell, FileFormat, KindName, Pair, Patterns, Section

ID_JOIN = "|"


class Drop(Section):
    """Rows to leave out before anything else."""

    column: str
    values: list[Cell] = Field(alias="in", min_length=1)


class Derived(Section):
    """A new column computed from numeric ones."""

    product: list[str] | None = Field(default=None, min_length=2)
    ratio: Pair | None = None
    difference: Pair | None = None

    @model_validator(mode="after")
    def _one_operation(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("give exactly one of product, ratio and difference")
        return self

    @property
    def formula(self) -> tuple[str, list[str]]:
        """The operation's name and its operands."""
        return next(iter(self.model_dump(exclude_none=True).items()))


class Lookup(FileFormat):
    """Another file, whose columns each row gains."""

    path: str = Field(description="The file, relative to the spec.")
    on: dict[str, str] = Field(min_length=1, description="Each key: the data's column = this file's.")
    columns: Patterns | None = Field(default=None, description="The columns to take; by default all.")


def _joined(given: object) -> object:
    """Several columns are known by their names joined, as their cells are."""
    if not isinstance(given, list):
        return given
    if not given or not all(isinstance(name, str) and (ID_JOIN not in name or len(given) == 1) for name in given):
        raise ValueError(f"give a column's name, or a list of names without '{ID_JOIN}'")
    return ID_JOIN.join(given)


_Id = Annotated[str, BeforeValidator(_joined, json_schema_input_type=str | Patterns)]
_BY_FORM = Discriminator(lambda given: "[text]" if isinstance(given, str) else "[table]")
_KINDS_OF_KEY = {
    **dict.fromkeys(["samples", "conditions", "blocks", "reference", "values"], ("conditions",)),
    **dict.fromkeys(["columns", "exclude", "sql_names"], ("table", "scores")),
    **dict.fromkeys(["suspect", "levels", "categorical", "derived", "lookups"], ("table",)),
    **dict.fromkeys(ScoreKeys.model_fields, ("scores",)),
    **dict.fromkeys(LayoutKeys.model_fields, ("conditions",)),
}


class DataSpec(LayoutKeys, ScoreKeys, FileFormat):
    """The data, and what its columns mean."""

    kind: KindName = Field(description="What a row is: measured under conditions, a row of features, or scored.")
    path: str | list[str] | None = Field(
        default=None, description="The data file, relative to the spec; for a table also a glob or a list, stacked."
    )
    id: _Id | None = Field(default=None, description="The column that names the objects, or several that do together.")
    annotations: list[str] = Field(default=[], description="Columns carried to the outputs and never scored.")
    annotation_file: str | None = Field(default=None, description="A second file with annotations, joined by id.")
    drop: list[Drop] = Field(default=[], description="Rows left out before anything else.")
    missing: dict[str, list[Cell]] = Field(default={}, description="Per column, the values that mean 'unknown'.")
    dates: dict[str, str] = Field(default={}, description="Columns that expressions see as dates, with their formats.")
    duplicates: Literal["error", "keep"] = Field(default="error", description="What to do with a repeated id.")

    samples: str | None = Field(
        default=None, description="A sample sheet: columns sample, condition and optionally block."
    )
    conditions: dict[str, Patterns] | None = Field(
        default=None, description="Each condition's columns, as names or globs."
    )
    blocks: dict[str, Patterns] | None = Field(
        default=None, description="With `conditions`: each pair's or batch's columns."
    )
    reference: str | None = Field(default=None, description="What up and down are relative to; by default the first.")
    values: Literal["log", "counts", "intensity"] = Field(default="log", description="The scale of the measurements.")

    columns: Patterns | None = Field(default=None, description="The columns to use, as names or globs; by default all.")
    exclude: list[str] = Field(default=[], description="Columns to leave out, as names or globs.")
    suspect: dict[str, str | list[Cell]] = Field(
        default={}, description="Per column 'high', 'low' or the suspect values."
    )
    levels: dict[str, list[Cell]] = Field(default={}, description="The order of a text column, lowest first.")
    categorical: list[str] = Field(default=[], description="Columns whose numbers are codes, to be read as categories.")
    derived: dict[str, Annotated[Annotated[Derived, Tag("[table]")] | Annotated[str, Tag("[text]")], _BY_FORM]] = Field(
        default={}, description="New columns: an SQL expression, or a product, ratio or difference."
    )
    lookups: list[Lookup] = Field(default=[], max_length=MAX_LOOKUPS, description="Files whose columns each row gains.")
    sql_names: dict[str, str] | None = Field(
        default=None, description="What columns are called in SQL; by default exactly what the header says."
    )

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        for key in self.keys_of_other_kinds():
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"'{key}' applies to kind {' or '.join(_KINDS_OF_KEY[key])}, not {self.kind}")
        if self.kind == "conditions" and self.samples is not None and self.conditions is not None:
            raise ValueError("give either 'samples' (a sample sheet) or 'conditions' (names or globs), and only one")
        if self.blocks is not None and self.conditions is None:
            raise ValueError("'blocks' goes with 'conditions'; give a sample sheet a 'block' column instead")
        if self.files and self.path is not None:
            raise ValueError("give either 'path' or 'files', not both")
        if isinstance(self.path, list) and self.kind != "table":
            raise ValueError(f"only kind table stacks several files, so 'path' takes one for kind {self.kind}")
        if isinstance(self.path, list) and not 1 <= len(self.path) <= MAX_FILES:
            raise ValueError(f"'path' names {len(self.path):,} files; it takes from 1 to {MAX_FILES:,}")
        for column, side in self.suspect.items():
            if isinstance(side, str) and side not in ("high", "low"):
                raise ValueError(f"suspect.{column} must be 'high', 'low' or a list of values, not '{side}'")
        return self

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path or []

    @property
    def operations(self) -> dict[str, Derived]:
        """The derived columns that a null sample computes anew."""
        return {name: form for name, form in self.derived.items() if not isinstance(form, str)}

    @property
    def expressions(self) -> dict[str, str]:
        """The other derived columns. Once the file is read, they are columns like its own."""
        return {name: form for name, form in self.derived.items() if isinstance(form, str)}

    def keys_of_other_kinds(self) -> list[str]:
        return [key for key, kinds in _KINDS_OF_KEY.items() if self.kind not in kinds]
