"""What a report is made of. Nothing here needs matplotlib, so the terminal's summary stays quick."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str  # how to read it
    source: str  # a data: address
    wide: bool
    subtitle: str


@dataclass(frozen=True)
class Column:
    title: str
    values: pd.Series
    form: Literal["text", "number", "share", "money", "chance"] = "number"
    source: str = ""  # its column in ranking.csv, by which the cells that met a line are marked
    meaning: str = ""  # completes the title to a sentence above the table: "is how often ..."
    choice: bool = False  # whether the table gets a filter that picks one of its values
    minor: bool = False  # whether paper may go without it
    selects: str = ""  # in a small table: the title of the filter that a click on a cell sets to its text

    @property
    def parts(self) -> list[str]:
        """The title, cut where it may wrap: after a space or an underscore, and before a capital inside a word."""
        return re.split(r"(?<=[_ ])|(?<=[a-z])(?=[A-Z])", self.title)


@dataclass(frozen=True)
class Table:
    """A small table, printed whole."""

    columns: Sequence[Column]
    title: str = ""
    totals: int = 0  # how many of its last rows are sums


Block = str | Table | Figure | None  # a text is a paragraph, and None is skipped


class Part(NamedTuple):
    """A section of the report, with an entry in the contents."""

    id: str
    heading: str
    blocks: Sequence[Block]


class Figures(NamedTuple):
    first: Figure  # half the width of page 1
    objects: list[Figure]  # below the table of objects
    map: Figure | None  # under "The data"


class Nothing(NamedTuple):
    """How page 1 opens when nothing stands out."""

    verdict: str
    headline: str
    next_step: str
