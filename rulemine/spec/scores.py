"""The keys of `[data]` that describe ready-made scores."""

import re
from collections.abc import Iterable
from typing import Self

from pydantic import Field, model_validator

from rulemine.spec.section import Cell, FileFormat, Pair, Section

_TRUTH = {"1": ["1", "true", "t", "yes", "y"], "0": ["0", "false", "f", "no", "n"]}


class ScoreFile(FileFormat):
    """One expert in a file of its own: a table with a score, or ids alone."""

    name: str = Field(min_length=1, description="What the score is called in the results.")
    path: str
    id: str | None = Field(default=None, description="The file's id column; by default data.id.")
    column: str | None = Field(default=None, description="The column that holds the score; none for ids, best first.")
    sign: str | None = Field(default=None, description="A column, such as a log fold change, that gives the side.")
    down: str | None = Field(default=None, description="Where each side has its own score: that of a fall.")
    ranked: bool = Field(default=True, description="False if the ids are a set, in no order.")
    effect: str | None = Field(default=None, description="The column of effects to pool, such as a log fold change.")
    error: str | None = Field(default=None, description="The column of the effect's standard errors.")
    interval: Pair | None = Field(default=None, description="The two columns of the effect's 95% interval.")
    statistic: str | None = Field(default=None, description="The column of the effect over its error, such as t.")
    reversed: bool = Field(default=False, description="True for a study that compares the other way round.")
    where: dict[str, Cell] = Field(
        default={}, description="Of a file with several comparisons: one's column and value."
    )

    @property
    def only_ids(self) -> bool:
        return self.column is None and self.effect is None

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if not self.only_ids and not self.ranked:
            raise ValueError("a set has no score, so give either 'column' or 'ranked = false'")
        if self.sign is not None and self.only_ids and self.ranked:
            raise ValueError("'sign' goes with 'column' or with 'ranked = false'")
        if self.down is not None and (self.column is None or self.sign is not None):
            raise ValueError("'down' goes with 'column', which then holds the score of a rise, and not with 'sign'")
        if sum(key is not None for key in (self.error, self.interval, self.statistic)) != (self.effect is not None):
            raise ValueError("'effect' goes with exactly one of 'error', 'interval' and 'statistic'")
        return self


class Votes(Section):
    """What the cells of a voter's column mean. Any other cell abstains."""

    yes: list[Cell] = Field(min_length=1, description="The cells that vote for the class.")
    no: list[Cell] = Field(default=[], description="The cells that vote against it.")

    @model_validator(mode="after")
    def _sides_differ(self) -> Self:
        if both := [word for word in spellings(self.yes) if word in spellings(self.no)]:
            raise ValueError(f"'{both[0]}' cannot be in both 'yes' and 'no'")
        return self


def spellings(values: Iterable[Cell]) -> list[str]:
    """How a file or a database may write these cells, in lower case.

    >>> spellings([-1, "Ham"])
    ['-1', '-1.0', '-1.00', 'ham']
    """
    words = []
    for value in values:
        word = str(int(value) if isinstance(value, bool) else value).strip().lower()
        if whole := re.fullmatch(r"\+?(-?\d+)(\.0*)?", word):
            word = whole[1]
            words += [word, f"{word}.0", f"{word}.00", *[f"+{word}"] * (word[0] != "-")]
            words += _TRUTH.get(word, [])[: None if isinstance(value, bool) else 2]
        else:  # SQLite lowers only ASCII
            words += [word] if word.isascii() else [word, word.capitalize(), word.upper()]
    return list(dict.fromkeys(words))


class ScoreKeys(Section):
    ascending: list[str] = Field(default=[], description="Scores where lower is better.")
    signed: list[str] = Field(default=[], description="Scores where both ends, below and above zero, are of interest.")
    universe: int | None = Field(default=None, ge=1, description="How many objects the top lists could have named.")
    top_lists: list[str] = Field(default=[], description="Scores whose gaps mean 'not listed', and so count as low.")
    complete: list[str] = Field(default=[], description="Scores whose gaps mean 'not measured', and so say nothing.")
    files: list[ScoreFile] = Field(default=[], description="In place of `path`: one score per file, joined by id.")
    votes: Votes | None = Field(default=None, description="Each column votes for the class, against it, or abstains.")

    @model_validator(mode="after")
    def _votes_stand_alone(self) -> Self:
        for key in ScoreKeys.model_fields if self.votes else ():
            if key != "votes" and getattr(self, key):
                raise ValueError(f"'{key}' does not go with 'votes', which reads one table of voters")
        return self
