"""The part of details.json that shows a table. Pairs hold the portrayed group's figure, then that of the rest."""

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture


class LevelProfile(Stored):
    """A column of text. None stands for a gap."""

    name: str
    top: list[str | None]
    levels: list[str | None]
    shares: tuple[list[float], list[float]]


class NumberProfile(Stored):
    name: str
    top: list[float | None]
    edges: list[float]
    shares: tuple[list[float], list[float]]
    quantiles: tuple[list[float] | None, list[float] | None]  # at 10%, 50% and 90%


class TablePicture(Picture):
    types: dict[str, int]
    gaps: int
    most_gaps: list[tuple[str, int]]
    sampled: int | None  # the rows of each group that were looked at, if not all
    columns: list[LevelProfile | NumberProfile]
