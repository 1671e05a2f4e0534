"""What an engine provides, and the steps that engines share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.ensemble.overlap_count import PairCurve
from rulemine.ensemble.ranker import Voice
from rulemine.ensemble.selection import Selection
from rulemine.execution import Executor
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer
from rulemine.rules.conclusion import Conclusion
from rulemine.rules.sources import column_sources
from rulemine.spec.model import Spec

_SCORER_SOURCES = 24  # the most scorers that a search tests


@dataclass(frozen=True)
class Agreement:
    """How far the scorers agree beyond chance."""

    objects: int  # that it was measured on
    overcorrelation: np.ndarray  # [scorer, scorer]
    curves: Sequence[PairCurve] = ()


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Everything that an engine worked out. Arrays over objects are in the view's order."""

    null: Null  # that the claims were measured against
    agreement: Agreement
    selection: Selection
    scores: np.ndarray  # [scorer of selection.kept, object]
    combined: np.ndarray
    voices: Sequence[Voice]  # they give `combined` for new rows
    conclusion: Conclusion | None
    stands_out: bool = False  # whether the scorers beat the null samples, rule or no rule
    notes: Sequence[Note] = ()
    ranking_columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # further ones, for ranking.csv
    scorer_columns: Mapping[str, np.ndarray] = field(default_factory=dict)  # further ones, for scorers.csv


class Engine(Protocol):
    """Selects scorers, ranks the objects and finds the rule. A kind builds the one that suits its null."""

    @property
    def null(self) -> Null:
        """What chance looks like, before the run."""

    def surveyed(self, objects: int) -> int:
        """Of so many objects, how many the whole pool scores in each null sample."""

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        """`pool` is fitted."""

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        """The memory at the peak of a run, beyond the data that is already read."""


def survey_bytes(surveyed: int, features: int, scorers: int, samples: int, jobs: int) -> float:
    """The peak of the pass over the null samples. Here and below, the factors are bytes per cell, as measured."""
    per_job = surveyed * (12 * scorers + 16 * features) + 24 * scorers**2
    return min(jobs, samples) * per_job + 450 * samples * scorers


def ranking_bytes(objects: int, kept: int) -> float:
    return objects * (500 + 24 * kept)


def source_count(view: View, pool: Sequence[Scorer], spec: Spec) -> int:
    """How many scorers or column tests the search may choose from."""
    return len(column_sources(view)) if spec.rule.predicates == "columns" else min(len(pool), _SCORER_SOURCES)
