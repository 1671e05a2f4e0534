"""The keys of `[data]` that describe ready-made scores."""

from typing import Self

from pydantic import Field, model_validator

from rulemine.spec.section import FileFormat, Section


class ScoreFile(FileFormat):
    """One expert in a file of its own: a table with a score, or ids alone."""

    name: str = Field(min_length=1, description="What the score is called in the results.")
    path: str
    id: str | None = Field(default=None, description="The file's id column; by default data.id.")
    column: str | None = Field(default=None, description="The column that holds the score; none for ids, best first.")
    sign: str | None = Field(default=None, description="A column, such as a log fold change, that gives the side.")
    down: str | None = Field(default=None, description="Where each side has its own score: that of a fall.")
    ranked: bool = Field(default=True, description="False if the ids are a set, in no order.")

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.column is not None and not self.ranked:
            raise ValueError("a set has no score, so give either 'column' or 'ranked = false'")
        if self.sign is not None and self.column is None and self.ranked:
            raise ValueError("'sign' goes with 'column' or with 'ranked = false'")
        if self.down is not None and (self.column is None or self.sign is not None):
            raise ValueError("'down' goes with 'column', which then holds the score of a rise, and not with 'sign'")
        return self


class ScoreKeys(Section):
    ascending: list[str] = Field(default=[], description="Scores where lower is better.")
    signed: list[str] = Field(default=[], description="Scores where both ends, below and above zero, are of interest.")
    universe: int | None = Field(default=None, ge=1, description="How many objects the top lists could have named.")
    top_lists: list[str] = Field(default=[], description="Scores whose gaps mean 'not listed', and so count as low.")
    complete: list[str] = Field(default=[], description="Scores whose gaps mean 'not measured', and so say nothing.")
    files: list[ScoreFile] = Field(default=[], description="In place of `path`: one score per file, joined by id.")
