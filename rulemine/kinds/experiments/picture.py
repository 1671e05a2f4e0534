"""The part of details.json that shows an experiment."""

from typing import Literal

from pydantic import Field

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture


class Condition(Stored):
    name: str
    samples: int
    blocks: int | None
    gaps: int


class Changes(Stored):
    """Of one conjunction's objects: the log2 spans of their means, and how many rise, fall or have no span."""

    least: float | None
    typical: float | None
    unmeasured: int
    up: int
    down: int


class Factor(Stored):
    """A column of the sample sheet that the model holds beside the tested one."""

    name: str
    role: Literal["interaction", "block", "subject", "adjusted", "replicate"]
    by_group: list[str]  # what each group of samples holds of it


class Question(Stored):
    kind: Literal["groups", "slope", "interaction"]
    subject: str  # completes "changes ..."
    slope: str | None
    compared: int  # the first so many conditions
    comparisons: list[str]
    min_change: float
    factors: list[Factor]
    contrasts: list[tuple[str, str]] = Field(default=[])  # of groups: each is its first condition less its second
    levels: list[str] = Field(default=[])  # of the interaction's column
    averaged: int | None = None  # how many samples there are, where each was measured in several runs


class PatternCount(Stored):
    """The listed objects that have one pattern."""

    signs: str
    words: str
    size: int
    profile: list[float | None]  # their median log2 level in each compared condition, or change in each comparison


class Volcano(Stored):
    """Some of the scored `rows`: the log2 change, and minus the log10 of its moderated t test's p-value."""

    change: list[float]
    evidence: list[float]
    listed: list[bool]
    rows: int
    unmeasured: int = 0  # listed rows that have no change to draw


class ConditionsPicture(Picture):
    conditions: list[Condition]  # under a slope, the two halves of its range
    blocks: int
    samples: list[str]
    labels: list[int]
    values: list[list[float | None]]  # [top object, sample], in the file's units
    heat: list[list[float | None]]  # the same after preparation, less each object's mean
    changes: list[Changes]
    question: Question | None = None  # results of the first release have neither
    volcano: Volcano | None = None
    patterns: list[PatternCount] = Field(default=[])  # the commonest

    def ranking_columns(self) -> list[str]:
        if self.question and self.question.slope is not None:
            return []
        return [f"{figure}:{condition.name}" for figure in ("present", "mean") for condition in self.conditions]
