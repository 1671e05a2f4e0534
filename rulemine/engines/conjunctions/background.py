"""The null samples that a rule is measured against: some for the search, and others to judge what it found."""

from dataclasses import dataclass

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.ensemble.levels import replay
from rulemine.rules.evidence import Evidence
from rulemine.rules.finding import Problem

MOST_SAMPLE_ROWS = 50_000  # a longer table gets more samples of this length, which bounds one task's memory
_FEWEST_SAMPLES = 10  # the spread of a count over the samples gives its interval
_FEWEST_ROWS = 100_000  # in all samples, so that a conjunction with a chance of 1 in 10,000 is met ten times
_ROWS_PER_OBJECT = 2  # at least, so that the null's count is steadier than the data's


@dataclass(frozen=True)
class Background:
    """A null, and how many of the data's rows it stands for."""

    null: Null
    negatives: int

    @classmethod
    def without(cls, problem: Problem, positives: np.ndarray) -> "Background":
        """The null fitted without the rows in the mask: a class fattens the tails and correlations."""
        return cls(problem.null.without(positives), int((~positives).sum()))

    def for_search(self, problem: Problem) -> Evidence:
        return self._evidence(problem, self.null)

    def for_judging(self, problem: Problem) -> Evidence:
        """Other samples than the search saw. It sets its cuts just past their rows, so they would flatter it."""
        return self._evidence(problem, _Later(count=self.null.count, description="", earlier=self.null))

    def _evidence(self, problem: Problem, null: Null) -> Evidence:
        samples = sample_levels(problem, null, search_samples(problem.view.size))
        return Evidence.against_null(problem.levels, samples, self.negatives)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Later(Null):
    """The samples that follow those of a null that can draw any number."""

    earlier: Null

    def sample(self, index: int, size: int) -> View:
        return self.earlier.sample(self.earlier.count + index, size)


def sample_rows(objects: int) -> int:
    return min(objects, MOST_SAMPLE_ROWS)


def search_samples(objects: int) -> int:
    """How many samples a rule's false rows are counted on."""
    return max(_FEWEST_SAMPLES, max(_FEWEST_ROWS, _ROWS_PER_OBJECT * objects) // sample_rows(objects))


def sample_levels(problem: Problem, null: Null, count: int) -> list[np.ndarray]:
    """`levels[source, row]` of so many samples, or of as many as the spec allows."""
    scorers, rows = [source.scorer for source in problem.sources], sample_rows(problem.view.size)
    return replay(scorers, problem.ladders, null, rows, min(count, null.count), problem.executor)
