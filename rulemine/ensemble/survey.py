"""The one pass of the whole pool over the null samples. Each sample's scores are summarised and dropped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer, score_all
from rulemine.stats.bitsets import count_at_least, geometric_tops, top_cuts
from rulemine.stats.overlap import agreement, overlap_grid

_TAIL_POINTS = 40  # cuts for each scorer; among 20,000 objects each list is then a quarter longer than the last
_LARGE_POOL = 200  # scorers; from here on this pass is most of a run's time
_FIRST_LOOK = 20  # null samples give a count's spread to a sixth, which is enough to weigh the scorers


@dataclass(frozen=True)
class Survey:
    objects: int
    observed: np.ndarray  # [scorer, scorer]: agreement on the data
    a_priori: np.ndarray  # [scorer, scorer]: mean agreement on the null samples
    null_agreement: np.ndarray  # [sample, scorer]: mean agreement with the other scorers
    tail: np.ndarray  # [scorer, cut]: the objects that reach each of the data's cuts
    null_tail: np.ndarray  # [sample, scorer, cut]: the same on null samples, scaled to the data's size
    blind: np.ndarray  # [scorer]: gives the same scores on the data and on a null sample
    null_top: np.ndarray  # [sample, scorer]: the highest score

    @property
    def samples(self) -> int:
        return len(self.null_tail)

    @property
    def overcorrelation(self) -> np.ndarray:
        """`[scorer, scorer]`: how much more two scorers agree on the data than on null samples."""
        return (self.observed - self.a_priori) * (1 - np.eye(len(self.observed)))


@dataclass(frozen=True)
class _Task:
    pool: Sequence[Scorer]
    null: Null
    objects: int
    cuts: np.ndarray
    samples: range


class _Summary(NamedTuple):
    """Of one null sample."""

    agreement: np.ndarray  # [scorer, scorer]
    tail: np.ndarray  # [scorer, cut]
    top: np.ndarray  # [scorer]


def survey(
    pool: Sequence[Scorer], view: View, null: Null, executor: Executor, settled: Callable[[Survey], bool] | None = None
) -> Survey:
    """A large pool stops after a first look at the null samples, if `settled` finds that more would change nothing."""
    scores = score_all(pool, view)
    cuts = top_cuts(scores, geometric_tops(1, max(1, view.size // 2), _TAIL_POINTS))
    observed, tail = agreement(scores, overlap_grid(view.size)), count_at_least(scores, cuts)
    blind = np.zeros(len(pool), bool)
    if null.paired:
        relabelled = score_all(pool, null.narrow().sample(0, view.size))
        blind = np.array([np.array_equal(a, b, equal_nan=True) for a, b in zip(scores, relabelled, strict=True)])
    del scores

    total, means, tails, tops = np.zeros(observed.shape), [], [], []

    def extended(samples: range) -> Survey:
        task = _Task(pool, null, view.size, cuts, samples)
        for summary in executor.map("Scoring null samples", _summarise, task, len(samples)):
            np.add(total, summary.agreement, out=total)
            means.append(mean_with_others(summary.agreement))
            tails.append(summary.tail)
            tops.append(summary.top)
        return Survey(
            objects=view.size,
            observed=observed,
            a_priori=total / samples.stop,
            null_agreement=np.array(means),
            tail=tail,
            null_tail=np.array(tails),
            blind=blind,
            null_top=np.array(tops),
        )

    if settled is None or len(pool) <= _LARGE_POOL or null.count <= _FIRST_LOOK:
        return extended(range(null.count))
    first_look = extended(range(_FIRST_LOOK))
    return first_look if settled(first_look) else extended(range(_FIRST_LOOK, null.count))


def mean_with_others(matrix: np.ndarray) -> np.ndarray:
    return (matrix.sum(1) - np.diag(matrix)) / max(1, len(matrix) - 1)


def _summarise(task: _Task, index: int) -> _Summary:
    sample = task.null.sample(task.samples[index], task.objects)
    scores, scale = score_all(task.pool, sample), task.objects / sample.size
    tops = np.ceil(overlap_grid(task.objects) / scale).astype(np.int64)
    counts = (count_at_least(scores, task.cuts) * scale).astype(np.float32)
    return _Summary(agreement(scores, tops), counts, np.fmax.reduce(scores, 1))
