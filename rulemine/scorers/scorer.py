"""One member of the pool: a family's settings, the features it sees, and its fitted state."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rulemine.data.view import View
from rulemine.errors import RulemineError, listing
from rulemine.execution import Executor
from rulemine.scorers.family import Family, State

_LARGEST = np.finfo(np.float32).max
_CHUNK = 16_384


@dataclass(frozen=True, eq=False)
class Scorer:
    name: str
    family: Family
    features: tuple[int, ...] | None = None  # positions in the view; None is all of them
    opposite: bool = False
    state: State = field(default_factory=dict)
    rule_only: bool = False  # the rule may test it, but the ranking does not use it
    part: str = ""  # the column of points that it adds to
    group: str = ""  # shared by variations and copies, which do not corroborate each other
    block_weight: float = 1.0  # as the spec states it
    weight: float = 1.0  # its share of that
    gaps_rank_last: bool = False  # whether no score means a low one, and not "no opinion"

    @property
    def signed(self) -> bool:
        """Whether both ends of its scores are of interest, each for a side of its own."""
        return bool(self.family.settings.get("signed"))

    @property
    def is_control(self) -> bool:
        return self.family.control or self.opposite

    @property
    def inverted(self) -> bool:
        """Whether it puts first the objects that change least."""
        return self.family.unsigned and self.opposite

    def sees(self, view: View) -> View:
        return view if self.features is None else view.shared(type(view).select, self.features)

    def fitted(self, view: View, seed: int) -> Self:
        return replace(self, state=self.family.fit(self.sees(view), seed))

    def score(self, view: View) -> np.ndarray:
        scores = np.asarray(self.family.score(self.sees(view), self.state))
        if scores.shape != (view.size,):
            raise RulemineError(f"The scorer {self.name} gave scores of shape {scores.shape} for {view.size} objects.")
        return np.negative(scores, dtype=float) if self.opposite else scores

    def describe(self, view: View) -> str:
        """Complete "the 50 objects that ..."."""
        words = self.family.describe(self.sees(view))
        if self.opposite:
            words = f"come last among those that {words}"
        return words if self.features is None else f"{words} (judged on {listing(self.sees(view).names, 4)})"


@dataclass(frozen=True)
class Scores:
    """The one matrix that every later stage reads."""

    pool: Sequence[Scorer]  # fitted
    values: np.ndarray  # [scorer, object]

    @property
    def objects(self) -> int:
        return self.values.shape[1]

    def of(self, scorer: Scorer) -> np.ndarray:
        return self.values[self.pool.index(scorer)]


def score_pool(pool: Sequence[Scorer], view: View, seed: int, workers: Executor) -> Scores:
    """Fit each scorer on the data, and let it score every object.

    Args:
        pool: The scorers, not yet fitted.
        view: The data.
        seed: For families that draw at random.
        workers: They score a stretch of rows each.

    >>> job, _, workers = three_studies()
    >>> score_pool(job.pool, job.view, 0, workers).values.shape
    (3, 600)
    """
    fitted = [scorer.fitted(view, seed) for scorer in pool]
    return Scores(fitted, score_all(fitted, view.take(slice(None)), workers))  # a copy, which forgets the shared work


def by_size(pool: Sequence[Scorer], values: np.ndarray) -> np.ndarray:
    """`values[scorer, object]`, with the signed ones freed of their sign."""
    signed = np.array([scorer.signed for scorer in pool])
    return np.where(signed[:, None], np.abs(values), values) if signed.any() else values


def score_all(scorers: Sequence[Scorer], view: View, executor: Executor | None = None) -> np.ndarray:
    """`[scorer, object]` in float32, with NaN for no opinion. Long views go in chunks, to bound the shared work."""
    chunks = round(view.size / _CHUNK)
    if chunks <= 1 or all(scorer.family.checkable for scorer in scorers):  # those are too plain to share any
        return _score_whole(scorers, view)
    edges = np.linspace(0, view.size, chunks + 1).astype(int)
    shared = (scorers, view, edges)
    parts = (
        executor.map("Scoring", _score_chunk, shared, chunks)
        if executor
        else (_score_chunk(shared, i) for i in range(chunks))
    )
    scores = np.empty((len(scorers), view.size), np.float32)
    for index, part in enumerate(parts):
        scores[:, edges[index] : edges[index + 1]] = part
    return scores


def _score_chunk(shared: tuple[Sequence[Scorer], View, np.ndarray], index: int) -> np.ndarray:
    scorers, view, edges = shared
    return _score_whole(scorers, view.take(slice(edges[index], edges[index + 1])))


def _score_whole(scorers: Sequence[Scorer], view: View) -> np.ndarray:
    scores = np.empty((len(scorers), view.size), np.float32)
    with np.errstate(over="ignore"):
        for row, scorer in zip(scores, scorers, strict=True):
            row[:] = scorer.score(view)
    return np.clip(scores, -_LARGEST, _LARGEST, out=scores)
