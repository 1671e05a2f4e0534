"""What a run starts from, and what its stages worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.data.view import View
from rulemine.inference.classes import Found
from rulemine.inference.end import Top
from rulemine.kinds.contract import Kind, Setup
from rulemine.notes import Note
from rulemine.nulls.base import Null
from rulemine.nulls.survey import Survey
from rulemine.review.learning import Lesson
from rulemine.review.verdicts import Verdicts
from rulemine.rules.claims import Claims
from rulemine.rules.describe import Description, Predicates
from rulemine.rules.plan import Planned
from rulemine.rules.predicate import Terms, plain_predicates
from rulemine.scorers.scorer import Scorer, Scores
from rulemine.selection.combine import Ranking
from rulemine.selection.overlap import PairCurve
from rulemine.selection.weights import Selection
from rulemine.spec.model import Spec
from rulemine.spec.paths import public_names


@dataclass(frozen=True)
class Job:
    """A spec and its data, read and checked."""

    spec: Spec
    folder: Path  # that the spec's paths are relative to
    kind: Kind
    dataset: Dataset
    setup: Setup
    pool: list[Scorer]
    verdicts: Verdicts | None = None

    @property
    def view(self) -> View:
        return self.setup.view

    @property
    def null(self) -> Null:
        return self.setup.null

    @property
    def own_pool(self) -> bool:
        """Whether the pool lacks a family of the built-in one."""
        return bool({block["family"] for block in self.setup.default_pool} - {s.family.name for s in self.pool})

    @property
    def file_names(self) -> dict[str, str]:
        """What the results call each path of the spec."""
        return public_names(self.spec, self.folder)

    @property
    def notes(self) -> list[Note]:
        """What there is to say before the run."""
        return [*(Note("reading", text) for text in self.dataset.warnings), *self.setup.notes, *self.null.notes]


@dataclass(frozen=True)
class Finding:
    """The rule, how it came about, and what is claimed of it."""

    top: Top
    predicates: Predicates
    planned: Planned
    description: Description
    terms: Terms  # simplified
    values: Mapping[str, np.ndarray]  # of each source that was searched, by its column in ranking.csv
    masks: np.ndarray  # [term, object]
    claims: Claims
    stability: np.ndarray | None


@dataclass(frozen=True)
class Outcome:
    """Arrays over objects are in the view's order."""

    scores: Scores
    survey: Survey
    curves: Sequence[PairCurve]
    selection: Selection
    ranking: Ranking
    found: Found
    finding: Finding | None
    lesson: Lesson

    @property
    def stands_out(self) -> bool:
        """Whether the data exceeds chance, with or without a rule."""
        null = self.found.null
        return self.found.basis == "null" or (null.findings is not None and not null.fits)

    @property
    def tested_scorers(self) -> list[Scorer]:
        """Those that the rule tests."""
        if self.finding is None:
            return []
        labels = {predicate.source for predicate in plain_predicates(self.finding.terms)}
        sources = self.finding.description.sources
        return [source.scorer for source in sources if source.column is None and source.label in labels]
