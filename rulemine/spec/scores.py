"""The keys of `[data]` that describe ready-made scores."""

from pydantic import Field

from rulemine.spec.section import FileFormat, Section


class ScoreFile(FileFormat):
    """One ready-made score in a file of its own."""

    name: str = Field(min_length=1, description="What the score is called in the results.")
    path: str
    id: str | None = Field(default=None, description="The file's id column; by default data.id.")
    column: str = Field(description="The column that holds the score.")


class ScoreKeys(Section):
    ascending: list[str] = Field(default=[], description="Scores where lower is better.")
    files: list[ScoreFile] = Field(default=[], description="In place of `path`: one score per file, joined by id.")
