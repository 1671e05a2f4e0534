"""The spec as a frozen model. The descriptions become the JSON Schema that editors show."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rulemine.limits import MAX_NULL_SAMPLES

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


class ScoreFile(FileFormat):
    """One ready-made score in a file of its own."""

    name: str = Field(min_length=1, description="What the score is called in the results.")
    path: str
    id: str | None = Field(default=None, description="The file's id column; by default data.id.")
    column: str = Field(description="The column that holds the score.")


_KINDS_OF_KEY = {
    **dict.fromkeys(["samples", "conditions", "blocks", "reference", "values"], ("conditions",)),
    **dict.fromkeys(["columns", "exclude"], ("table", "scores")),
    **dict.fromkeys(["suspect", "levels", "categorical", "derived"], ("table",)),
    **dict.fromkeys(["ascending", "files"], ("scores",)),
}


class DataSpec(FileFormat):
    """The data, and what its columns mean."""

    kind: KindName = Field(description="What a row is: measured under conditions, a row of features, or scored.")
    path: str | None = Field(default=None, description="The data file, relative to the spec.")
    id: str | None = Field(default=None, description="The column that names the objects.")
    annotations: list[str] = Field(default=[], description="Columns carried to the outputs and never scored.")
    drop: list[Drop] = Field(default=[], description="Rows left out before anything else.")
    missing: dict[str, list[Cell]] = Field(default={}, description="Per column, the values that mean 'unknown'.")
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
    derived: dict[str, Derived] = Field(default={}, description="New columns by product, ratio or difference.")

    ascending: list[str] = Field(default=[], description="Scores where lower is better.")
    files: list[ScoreFile] = Field(default=[], description="In place of `path`: one score per file, joined by id.")

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        for key in self.keys_of_other_kinds():
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"'{key}' applies to kind {' or '.join(_KINDS_OF_KEY[key])}, not {self.kind}")
        if self.kind == "conditions" and (self.samples is None) == (self.conditions is None):
            raise ValueError("give either 'samples' (a sample sheet) or 'conditions' (names or globs), and only one")
        if self.blocks is not None and self.samples is not None:
            raise ValueError("'blocks' goes with 'conditions'; give a sample sheet a 'block' column instead")
        if self.files and self.path is not None:
            raise ValueError("give either 'path' or 'files', not both")
        for column, side in self.suspect.items():
            if isinstance(side, str) and side not in ("high", "low"):
                raise ValueError(f"suspect.{column} must be 'high', 'low' or a list of values, not '{side}'")
        return self

    def keys_of_other_kinds(self) -> list[str]:
        return [key for key, kinds in _KINDS_OF_KEY.items() if self.kind not in kinds]


class ScorerSpec(Section):
    """A family of scorers. Every other key is one of the family's options, and a list of values is a variation."""

    model_config = ConfigDict(extra="allow")
    family: str = Field(description="A family's name, or 'default' for the default pool.")

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


class PrepareSpec(Section):
    """The steps that prepare `conditions` data."""

    centre: bool = Field(
        default=True, description="Bring the samples to one level, judged on the rows that change least."
    )
    library_size: bool = Field(default=True, description="Divide counts by each sample's total.")
    low_counts: bool = Field(default=True, description="Leave rows with almost no counts unscored.")
    trend: bool = Field(default=True, description="Let the expected noise of a row depend on its level.")
    gaps: bool = Field(default=True, description="Read a condition without any value as 'below detection'.")


class NullSpec(Section):
    """What chance alone looks like."""

    method: Literal["permutation", "copula", "shuffle", "supplied"] | None = Field(
        default=None, description="By default permutation for conditions, supplied if `path` is given, else copula."
    )
    samples: int = Field(default=100, ge=5, le=MAX_NULL_SAMPLES, description="How many null samples to draw.")
    path: str | None = Field(default=None, description="For kind scores: the same scores, computed on null data.")
    widen: bool = Field(default=True, description="Widen permutations to the background variation of the data.")


class SelectionSpec(Section):
    """How scorers are kept and weighted."""

    method: Literal["calibrated", "paper"] = "calibrated"
    min_overcorrelation: float = Field(
        default=0.05, description="For 'paper': the least over-correlation with some scorer."
    )
    sum_overcorrelation: float = Field(default=0.1, description="For 'paper': the least sum over the scorers retained.")
    weight_scale: float = Field(default=2.0, ge=0, description="For 'paper': weight = exp(scale × sum / largest sum).")


class RuleSpec(Section):
    """What the rule should achieve, and how long it may be."""

    precision: float = Field(
        default=0.9, gt=0, lt=1, description="The share of the rule's objects that should be real."
    )
    recall: float = Field(
        default=0.9, gt=0, le=1, description="The share of the real objects that the rule should find."
    )
    max_order: int = Field(default=6, ge=1, le=20, description="Predicates in one conjunction.")
    max_terms: int = Field(default=8, ge=1, le=50, description="Conjunctions in the rule.")
    max_predicates: int = Field(default=12, ge=1, le=100, description="Predicates in all.")
    max_size: int | None = Field(
        default=None, ge=1, description="A review budget in objects; replaces the recall target."
    )
    predicates: Literal["scorers", "columns"] | None = Field(
        default=None, description="What the rule may test; by default scorers for conditions, else columns."
    )
    resamples: int = Field(
        default=30, ge=0, le=1000, description="Resamplings behind each object's stability; 0 skips it."
    )


class ReportSpec(Section):
    """The report's wording and look."""

    author: str | None = None
    notes: str | None = Field(default=None, description="Plain text, shown as written.")
    noun: Pair | None = Field(default=None, description="The words for one object and for several.")
    templates: str | None = Field(default=None, description="A folder of templates that override the built-in ones.")


class Spec(Section):
    """A rulemine analysis."""

    version: Literal[1] = 1
    title: str | None = None
    seed: int = Field(default=0, ge=0)
    data: DataSpec
    prepare: PrepareSpec = PrepareSpec()
    scorers: list[ScorerSpec] = Field(default=[], description="By default, the default pool of the data's kind.")
    null: NullSpec = NullSpec()
    selection: SelectionSpec = SelectionSpec()
    rule: RuleSpec = RuleSpec()
    report: ReportSpec = ReportSpec()
