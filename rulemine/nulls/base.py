"""What a null provides: data as it would look without a class of interest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rulemine.data.view import View
from rulemine.notes import Note
from rulemine.scorers.scorer import Scorer


@dataclass(frozen=True, eq=False, kw_only=True)
class Null:
    """`count` samples, each a function of the seed and its index alone, so that none needs to be kept."""

    count: int
    description: str
    notes: tuple[Note, ...] = ()
    widening: float = 1.0

    # Whether a single scorer can exceed it. One that is fitted to the data's own columns is exceeded only by several.
    exact: bool = False
    # Whether row i of a sample is made from object i of the data, so that positives can be left out of a count.
    paired: bool = False
    # Of a null that draws its rows: how many the whole pool scores in each sample, and how many the ranking in all.
    survey_rows: int | None = None
    drawn_rows: int | None = None
    population: int | None = None  # the objects that it stands for, where the data lists only some of them
    doubt: float = 0.0  # the relative error of a count of chance objects that comes from the null's own fit

    # Whether it describes the ordinary objects well enough to measure a list against.
    fits: bool = True
    departs: bool = False  # whether the data is known to be more than noise, whatever the ranking shows
    rules_out_class: bool = False  # whether it is known to be no more than noise, whatever the ranking shows
    hides_shared_noise: bool = False  # whether scorers can agree on the data in a way that it neither shows nor refutes
    findings: int | None = None  # how many objects stand out, where its odds have a closed form
    named: int | None = None  # how many objects the data itself puts in the class, as votes do; nothing is claimed
    p_values: bool = False  # whether each object gets a p-value against it though it is not exact

    @property
    def set_aside(self) -> int:
        """How many likely positives it was fitted without."""
        return 0

    def sample(self, index: int, size: int) -> View:
        """One sample. A null that draws its rows draws `size` of them; the others have a size of their own."""
        raise NotImplementedError

    def as_sampled(self, pool: Sequence[Scorer], scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`scores[scorer, row]` of some rows of the data, as they would be in a sample that held only those."""
        return scores

    def plain(self) -> "Null":
        """The papers' random samples: the data shuffled, and no more. Scorers agree on them only a priori."""
        return self

    def without(self, positives: np.ndarray) -> Self:
        """This null, fitted again without the objects in the mask. One that is not fitted returns itself."""
        return self
