"""details.json: the figures behind the report, so that the report computes no statistics."""

from typing import Literal

from pydantic import Field, SerializeAsAny

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture
from rulemine.notes import Note
from rulemine.results.summary import Figure

FORMAT = 1  # the newest that can be read


class TermCounts(Stored):
    size: int
    only: int  # the objects that meet no other conjunction
    false: float | None = None  # how many of them chance explains, where null samples measure it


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


class Tally(Stored):
    reviewed: int
    confirmed: int


class Round(Tally):
    file: str


class LineReview(Tally):
    precision: Figure[float] | None  # where enough of the random verdicts fall on this line


class ReviewDetails(Stored):
    rounds: list[Round]  # one for each file, in the spec's order
    overall: Tally
    on_list: Tally
    at_random: Tally  # drawn at random from this list. They alone measure the precision, and taught nothing
    lines: list[LineReview]
    learnt: Literal["rule", "ranking", "weights", "nothing"]  # what the other verdicts changed; "rule" is both
    # Where the confirmed objects rank without any verdict, and with them; in ascending order.
    ranks_before: list[int]
    ranks_after: list[int]
    guiding: int  # the verdicts that were not drawn at random


class ScorerFacts(Stored):
    block: str  # the column of points that it adds to
    says: str  # a hunch's own words, or else what completes "the objects that ..."
    code: str  # a hunch's expression
    settings: dict[str, str]
    reads: list[str]  # columns of ranking.csv
    fires: int | None  # on how many objects: where a flag is true, or else at its cut
    verdicts: Tally  # on those


class Details(Stored):
    format: int
    spec: str
    text_columns: list[str]  # of ranking.csv
    understood: dict[str, str]
    left_out: list[str]
    preparation: list[str]
    null: str
    stands_out: bool
    complement: str | None = None  # in results of earlier releases: a scorer that was merged in from the other side
    descriptions: dict[str, str]  # by scorer
    terms: list[TermCounts]
    formula: Formula
    overlap: Overlap
    overcorrelation: Overcorrelation
    finding: FindingDetails | None
    portrait: SerializeAsAny[Picture]  # of the kind's own model
    notes: list[Note]  # the warnings of result.json
    reasons: list[Note]  # of the rows of scorers.csv
    scorers: list[ScorerFacts] = Field(default=[])  # of the same rows; earlier releases stored none
    own_pool: bool = False  # whether the spec's scorers stand in place of the built-in ones
    review: ReviewDetails | None = None
    cited: dict[str, list[str]] = Field(default={})  # by id, the other rows that its reason names
    files: list[str] = Field(default=[])  # further JSON files in the folder
    tables: dict[str, list[str]]  # further CSV files in the folder, each with its columns of text
