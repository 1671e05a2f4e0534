"""What a kind of data provides. No later stage asks which kind it has."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.source import Source
from rulemine.data.view import View
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.stored import Content, Stored
from rulemine.kinds.picture import Picture
from rulemine.notes import Note
from rulemine.nulls.base import Null
from rulemine.rules.describe import Shape
from rulemine.rules.plan import Rates
from rulemine.rules.predicate import Predicate, Terms
from rulemine.rules.sql import SqlTable
from rulemine.scorers.expand import Block
from rulemine.scorers.scorer import Scorer
from rulemine.selection.combine import Ranking
from rulemine.selection.weights import Selection
from rulemine.spec.model import Spec

Reasons = Callable[[np.ndarray], Sequence[str]]  # from the positions of some objects to a sentence for each


@dataclass(frozen=True)
class Batch:
    """New rows as the scorers see them: every row of a file, in its order."""

    ids: np.ndarray
    dropped: np.ndarray  # the rows that `drop` names
    view: View
    warnings: Sequence[str] = ()
    grid: Grid | None = None  # the file's own cells, where a row is a record that a person reads
    reasons: Reasons | None = None  # the kind's own, in place of those that the rule gives


class Recipe(Protocol):
    """The way from a file's columns to a View. It is fitted once, and saved as plain data."""

    def load(self, source: Source) -> Batch:
        """New rows, treated as the run's own were."""

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        """With no more than these tests of checkable columns need."""

    def is_text(self, name: str) -> bool | None:
        """Whether a checkable column holds text; None if there is no such column."""

    def sql_table(self, names: Collection[str]) -> SqlTable | Note:
        """Where a database finds these checkable columns, or why it cannot."""

    def stored(self) -> Stored:
        """Its keys of rule.json."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    spec: Spec  # with the defaults that depend on the kind or on the data filled in
    recipe: Recipe
    view: View
    null: Null
    default_pool: Sequence[Block]
    shape: Shape = field(default_factory=Shape)  # of its rules
    resample: Callable[[int], View] | None = None  # the samples drawn again, for each object's stability
    learns_rows: bool = False  # whether verdicts also teach which rows are of interest, by their checkable columns
    steps: Sequence[str] = ()  # what the recipe does, a sentence each
    notes: Sequence[Note] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)  # further files read, to their SHA-256


@dataclass(frozen=True)
class Listing:
    """The finished ranking and rule. Arrays over objects are in the dataset's order."""

    terms: Terms
    masks: np.ndarray  # [term, object]
    score: np.ndarray
    order: np.ndarray  # the objects, best first
    values: Mapping[str, np.ndarray]  # of each source that the terms test
    ranking: Ranking
    pool: Sequence[Scorer]
    selection: Selection
    rates: Sequence[Rates | None]  # of each scorer that has weight, where there is a rule

    @property
    def listed(self) -> np.ndarray:
        return np.asarray(self.masks.any(0))


@dataclass(frozen=True)
class Portrait:
    """What a kind adds to the result."""

    picture: Picture  # for the report
    measured: Mapping[str, np.ndarray] = field(default_factory=dict)  # columns of ranking.csv, before the scores
    appended: Mapping[str, np.ndarray] = field(default_factory=dict)  # and at its end
    last: Mapping[str, np.ndarray] = field(default_factory=dict)  # and after every column that a release has written
    scorers: Mapping[str, np.ndarray] = field(default_factory=dict)  # columns of scorers.csv
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # further CSV files, by name
    reasons: Reasons | None = None  # the kind's own, in place of those that the rule gives
    explained: Sequence[int] | np.ndarray = ()  # further objects that get a reason, however low they rank
    entities: np.ndarray | None = None  # whom each object belongs to, where a worksheet should spread over them
    cited: Callable[[np.ndarray], Sequence[np.ndarray]] | None = None  # for some objects, the others in their reasons
    notes: Sequence[Note] = ()


class Kind(Protocol):
    @property
    def picture(self) -> type[Picture]:
        """The model of its part of details.json. It also reads what earlier releases wrote."""

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset:
        """The data that the spec describes; `frame` stands in for `data.path`."""

    def set_up(self, spec: Spec, data: Dataset, folder: Path) -> Setup:
        """Fit the recipe, and choose the null and the default pool."""

    def portray(self, data: Dataset, setup: Setup, listing: Listing) -> Portrait:
        """It only describes: nothing here feeds back into the result."""

    def recipe(self, stored: Content) -> Recipe:
        """From the content of rule.json. A fault in it is a ValueError."""


def with_defaults(spec: Spec, nulls: Sequence[str], predicates: str) -> Spec:
    """The spec with a kind's defaults: the first of the `nulls` that it allows, and what its rules test."""
    kind = spec.data.kind
    if spec.null.path is not None and "supplied" not in nulls:
        raise RulemineError(f"null.path supplies null scores, so it applies to kind scores, not {kind}.")
    method = spec.null.method or (nulls[0] if spec.null.path is None else "supplied")
    if method not in nulls:
        raise RulemineError(f"null.method must be {' or '.join(map(repr, nulls))} for kind {kind}, not '{method}'.")
    if (method == "supplied") != (spec.null.path is not None):
        raise RulemineError("null.path and null.method = 'supplied' go together.")
    null = spec.null.model_copy(update={"method": method})
    rule = spec.rule.model_copy(update={"predicates": spec.rule.predicates or predicates})
    return spec.model_copy(update={"null": null, "rule": rule})
