"""The one pass of the whole pool over the null samples. Each sample's scores are summarised and dropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulemine.data.view import evenly
from rulemine.execution import Executor
from rulemine.nulls.base import Null
from rulemine.nulls.significance import Significance, agreement_significance, tail_significance
from rulemine.scorers.scorer import Scorer, Scores, by_size, score_all
from rulemine.stats.bitsets import count_at_least, geometric_tops, top_cuts
from rulemine.stats.overlap import agreement, overlap_grid

STAGE = "Scoring null samples"
_TAIL_POINTS = 40  # cuts for each scorer; among 20,000 objects each list is then a quarter longer than the last
_LARGE_POOL = 200  # scorers; from here on this pass is most of a run's time
# Scorers times objects on which agreement is measured, since its cost grows with the square of the scorers; but so
# many objects at least, on which an overlap errs by a few hundredths.
_COMPARED_SCORES, _FEWEST_COMPARED = 2_000_000, 2_000
_FIRST_LOOK = 10  # null samples give a count's spread to a quarter, which is enough to weigh the scorers


@dataclass(frozen=True)
class Survey:
    """The pool on the data, and on null samples."""

    null: Null
    objects: int
    others: np.ndarray  # [scorer, scorer]: whose agreement could corroborate each scorer
    observed: np.ndarray  # [scorer, scorer]: agreement on the data
    a_priori: np.ndarray  # [scorer, scorer]: mean agreement on the null samples
    null_agreement: np.ndarray  # [sample, scorer]: mean agreement with the others
    tail: np.ndarray  # [scorer, cut]: the objects that reach each of the data's cuts
    null_tail: np.ndarray  # [sample, scorer, cut]: the same on null samples, scaled to the data's size
    top: np.ndarray  # [scorer]: the highest score
    null_top: np.ndarray  # [sample, scorer]
    blind: np.ndarray  # [scorer]: gives the same scores on the data and on a null sample

    @property
    def samples(self) -> int:
        return len(self.null_tail)

    @property
    def overcorrelation(self) -> np.ndarray:
        """`[scorer, scorer]`: how much more two scorers agree on the data than on null samples."""
        return (self.observed - self.a_priori) * (1 - np.eye(len(self.observed)))

    @property
    def mean_overcorrelation(self) -> np.ndarray:
        """For each scorer, with the others."""
        return _mean_with(self.overcorrelation, self.others)

    @property
    def tails(self) -> Significance:
        """Whether each scorer puts more objects past a cut than null samples do."""
        return tail_significance(self.tail, self.null_tail).without(self.blind)

    @property
    def corroboration(self) -> Significance:
        """Whether each scorer agrees with the others more than it does on null samples."""
        return agreement_significance(_mean_with(self.observed, self.others), self.null_agreement)


@dataclass(frozen=True)
class _Task:
    pool: Sequence[Scorer]
    null: Null
    objects: int
    others: np.ndarray
    cuts: np.ndarray
    samples: range


class _Summary(NamedTuple):
    """Of one null sample."""

    agreement: np.ndarray  # [scorer, scorer]
    tail: np.ndarray  # [scorer, cut]
    top: np.ndarray  # [scorer]


def survey(scores: Scores, null: Null, workers: Executor) -> Survey:
    """Measure how far the scorers agree, and how high they score, on the data and on null samples.

    A large pool stops after a first look at the null samples, if the data is by then beyond doubt.

    Args:
        scores: The pool's, on the data.
        null: Where the samples come from.
        workers: They score one sample each.

    >>> job, scores, workers = three_studies()
    >>> survey(scores, job.null.plain(), workers).corroboration.clear(0.05)
    array([ True,  True,  True])
    """
    pool, population = scores.pool, null.population or scores.objects
    objects = min(population, null.survey_rows or population)
    own = by_size(pool, _surveyed(scores, null, population, objects))
    cuts = top_cuts(own, geometric_tops(1, max(1, objects // 2), _TAIL_POINTS))
    observed, others, blind = _agreement(own, objects), _others(pool), np.zeros(len(pool), bool)
    if null.paired:
        relabelled = score_all(pool, null.plain().sample(0, objects))
        blind = np.array([np.array_equal(a, b, equal_nan=True) for a, b in zip(own, relabelled, strict=True)])
    total, means, tails, tops = np.zeros(observed.shape), [], [], []

    def extended(samples: range) -> Survey:
        for summary in workers.map(STAGE, _summarise, _Task(pool, null, objects, others, cuts, samples), len(samples)):
            np.add(total, summary.agreement, out=total)
            means.append(_mean_with(summary.agreement, others))
            tails.append(summary.tail)
            tops.append(summary.top)
        return Survey(
            null=null,
            objects=objects,
            others=others,
            observed=observed,
            a_priori=total / samples.stop,
            null_agreement=np.array(means),
            tail=count_at_least(own, cuts),
            null_tail=np.array(tails),
            top=np.fmax.reduce(own, 1),
            null_top=np.array(tops),
            blind=blind,
        )

    if len(pool) <= _LARGE_POOL or null.count <= _FIRST_LOOK:
        return extended(range(null.count))
    first_look = extended(range(_FIRST_LOOK))
    settled = (first_look.tails if null.exact else first_look.corroboration).beyond_doubt
    return first_look if settled else extended(range(_FIRST_LOOK, null.count))


def _surveyed(scores: Scores, null: Null, population: int, objects: int) -> np.ndarray:
    """The scores of a fair sample of the population. Its objects beyond the data's have none."""
    if objects == population == scores.objects:
        return scores.values
    rows = evenly(population, objects)
    rows = rows[rows < scores.objects]
    in_data = null.as_sampled(scores.pool, scores.values.take(rows, axis=1), rows)
    return np.pad(in_data, ((0, 0), (0, objects - in_data.shape[1])), constant_values=np.nan)


def _others(pool: Sequence[Scorer]) -> np.ndarray:
    """Variations of one idea, and copies, do not corroborate each other. Nor does a detector a hunch on its columns."""
    groups, declared = np.array([scorer.group for scorer in pool]), np.array([s.family.declared for s in pool])
    others = groups[:, None] != groups
    if len(set(groups[declared])) > 1:
        others &= declared[:, None] == declared
    return others if len(set(groups)) > 1 else ~np.eye(len(pool), dtype=bool)


def _agreement(scores: np.ndarray, objects: int) -> np.ndarray:
    """At the shares that the grid takes of the data's `objects`. A large pool is compared on a sample of them."""
    step = max(1, objects // max(_COMPARED_SCORES // len(scores), _FEWEST_COMPARED))
    compared = np.ascontiguousarray(scores[:, ::step])
    tops = np.ceil(overlap_grid(objects // step) * compared.shape[1] / (objects // step))
    return agreement(compared, tops.astype(np.int64))


def _mean_with(matrix: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (matrix * others).sum(1) / np.maximum(others.sum(1), 1)


def _summarise(task: _Task, index: int) -> _Summary:
    sample = task.null.sample(task.samples[index], task.objects)
    scores, scale = by_size(task.pool, score_all(task.pool, sample)), task.objects / sample.size
    counts = (count_at_least(scores, task.cuts) * scale).astype(np.float32)
    return _Summary(_agreement(scores, task.objects), counts, np.fmax.reduce(scores, 1))
