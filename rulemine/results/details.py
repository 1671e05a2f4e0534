"""details.json: the figures behind the report, so that the report computes no statistics."""

from typing import Literal

from pydantic import SerializeAsAny

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture
from rulemine.notes import Note
from rulemine.results.summary import Figure

FORMAT = 1  # the newest that can be read


class TermCounts(Stored):
    size: int
    only: int  # the objects that meet no other conjunction


class Formula(Stored):
    searched: str
    simplified: str


class OverlapPair(Stored):
    """The overlap of two scorers' top lists, as a share of each length in `tops`."""

    names: tuple[str, str]
    tops: list[int]
    observed: list[float]
    unrelated: list[float]
    null: list[float]
    null_low: list[float]
    null_high: list[float]


class Overlap(Stored):
    objects: int
    pairs: list[OverlapPair]


class Overcorrelation(Stored):
    names: list[str]
    values: list[list[float | None]]


class Lengths(Stored):
    """Longer and shorter lists: tops of the ranking, or the rule with all its cuts moved."""

    along: Literal["rule", "ranking"]
    size: list[int]
    precision: list[float | None]
    recall: list[float | None]


class Rates(Stored):
    source: str
    eps_x: float
    eps_y: float


class Shape(Stored):
    order: int
    terms: int
    precision: float
    recall: float


class GridCell(Stored):
    theory: Shape
    measured: Shape | None


class FindingDetails(Stored):
    false: Figure[float]
    sought: float
    tradeoff: Lengths
    rates: list[Rates]
    grid: list[GridCell]


class Details(Stored):
    format: int
    spec: str
    text_columns: list[str]  # of ranking.csv
    understood: dict[str, str]
    left_out: list[str]
    preparation: list[str]
    null: str
    stands_out: bool
    complement: str | None
    descriptions: dict[str, str]  # by scorer
    terms: list[TermCounts]
    formula: Formula
    overlap: Overlap
    overcorrelation: Overcorrelation
    finding: FindingDetails | None
    portrait: SerializeAsAny[Picture]  # of the kind's own model
    notes: list[Note]  # the warnings of result.json
    reasons: list[Note]  # of the rows of scorers.csv
    tables: dict[str, list[str]]  # further CSV files in the folder, each with its columns of text
