"""What may be claimed of a finished rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rulemine.data.view import View
from rulemine.execution import Executor
from rulemine.inference.classes import Found, samples_and_rows
from rulemine.inference.curve import TailCurve, chance_range
from rulemine.inference.end import Top
from rulemine.nulls.base import Null
from rulemine.rules.describe import Description
from rulemine.rules.predicate import Terms, term_masks
from rulemine.rules.sources import Source, source_values
from rulemine.scorers.scorer import Scorer, score_all
from rulemine.stats.bitsets import top_cuts
from rulemine.stats.estimates import Interval

Basis = Literal["null", "ranking", "labels"]  # what precision and recall are measured against


@dataclass(frozen=True)
class Claims:
    basis: Basis
    false: Interval  # objects on the list
    sought: Interval  # the positives, or for the basis "ranking" the top of the ranking that the rule describes
    false_by_line: Sequence[float] = ()  # where null samples measure them


@dataclass(frozen=True)
class _Task:
    terms: Terms
    sources: Sequence[Source]
    null: Null
    rows: int
    counted: np.ndarray | None
    first: int


def measure(
    terms: Terms, sources: Sequence[Source], masks: np.ndarray, found: Found, top: Top, workers: Executor
) -> Claims:
    """Count the rule's false objects: on null samples, or else against the top of the ranking.

    The search saw no null sample. A null that can draw any number gives other ones than those that ended the list.

    Args:
        terms: The rule.
        sources: What it tests.
        masks: Shape (lines, objects): who meets each line.
        found: What is known of the class.
        top: What the rule describes.
        workers: They test one sample each.

    >>> claims = three_studies_analysed().claims
    >>> claims.basis, claims.false.estimate < 6
    ('null', True)
    """
    listed = masks.sum(0) > 0
    if found.basis != "null" or found.curve is None:
        outside, size = float((listed & ~top.rows).sum()), float(top.size)
        return Claims("ranking", Interval(outside, outside, outside), Interval(size, size, size))
    null, curve = found.null, found.curve
    samples, rows = samples_and_rows(null, len(listed))
    task = _Task(terms, sources, null, rows, curve.counted, first=0 if null.drawn_rows is None else null.count)
    shares = np.array(list(workers.map("Testing the rule on null samples", _shares_meeting, task, samples)))
    false = _false(shares[:, 0] * curve.negatives, int(listed.sum()), curve)
    whole, by_line = shares[:, 0].sum(), shares[:, 1:].sum(0)
    parts = by_line / whole if whole else masks.sum(1) / listed.sum()
    return Claims("null", false, curve.positives(), np.minimum(false.estimate * parts, masks.sum(1)).tolist())


def _shares_meeting(task: _Task, index: int) -> np.ndarray:
    """Of one null sample: the share that meets the rule, and then each line."""
    sample = task.null.sample(task.first + index, task.rows)
    masks = term_masks(task.terms, source_values(task.sources, sample), sample.size)
    meeting = np.vstack([masks.any(0), masks])
    return np.asarray((meeting if task.counted is None else meeting[:, task.counted]).mean(1))


def _false(counts: np.ndarray, size: int, curve: TailCurve) -> Interval:
    """A list holds no fewer false objects than the top of the ranking that is as long."""
    own = float(curve.expected(counts, size))
    estimate = max(own, float(np.interp(size, *curve.lists())))
    low, high = chance_range(counts + estimate - own, doubt=curve.doubt)
    return Interval(min(estimate, size), min(float(np.floor(low)), estimate, size), min(float(high), size))


def stability(description: Description, resample: Callable[[int], View], count: int, workers: Executor) -> np.ndarray:
    """How often each object meets the rule when the samples are drawn again, with replacement.

    Each predicate keeps its list size rather than its threshold: repeated samples would inflate every score.
    """
    lines = [[(source.scorer, size) for source, size in line] for line in description.sized]
    return np.asarray(sum(workers.map("Resampling", _selected, (resample, lines), count))) / count


def _selected(shared: tuple[Callable[[int], View], Sequence[Sequence[tuple[Scorer, int]]]], index: int) -> np.ndarray:
    resample, lines = shared
    view = resample(index)
    selected = np.zeros(view.size, bool)
    for line in lines:
        scores = [(score_all([scorer], view), np.array([top])) for scorer, top in line]
        selected |= np.all([row[0] >= top_cuts(row, top)[0] for row, top in scores], axis=0)
    return selected
