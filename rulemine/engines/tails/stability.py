"""How often each object stays in the rule when the samples are drawn again, with replacement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rulemine.data.view import View
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.evidence import Term
from rulemine.rules.finding import Problem
from rulemine.stats.bitsets import top_cuts


@dataclass(frozen=True)
class _Task:
    resample: Callable[[int], View]
    terms: Sequence[Sequence[tuple[Scorer, int]]]  # each predicate's scorer, and the objects that meet it


def stability(problem: Problem, terms: Sequence[Term], resample: Callable[[int], View]) -> np.ndarray:
    """Each predicate keeps its list size rather than its threshold: repeated samples would inflate every score."""
    sized = [
        [(problem.sources[s].scorer, int((problem.levels[s] >= level).sum())) for s, level in t.items()] for t in terms
    ]
    count = problem.limits.resamples
    return np.asarray(sum(problem.executor.map("Resampling", _selected, _Task(resample, sized), count))) / count


def _selected(task: _Task, index: int) -> np.ndarray:
    view = task.resample(index)
    selected = np.zeros(view.size, bool)
    for term in task.terms:
        scores = [(score_all([scorer], view), np.array([top])) for scorer, top in term]
        selected |= np.all([row[0] >= top_cuts(row, top)[0] for row, top in scores], axis=0)
    return selected
