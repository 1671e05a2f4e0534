"""The top of the combined ranking: where it ends, and a rule that describes it."""

import numpy as np

from rulemine.data.view import evenly
from rulemine.rules.evidence import Evidence
from rulemine.rules.finding import Finding, Problem
from rulemine.rules.planning import theorise
from rulemine.rules.search import Goal
from rulemine.stats.estimates import Interval
from rulemine.stats.modes import upper_mode

_MOST_OBJECTS = 50_000  # that the top's share is judged on
_FARTHEST = 8.0  # mean deviations; a few wild rows would otherwise make a top of their own
_MODE_LEVEL = 1e-3
_PRICE = 0.6  # of a row outside the top, in rows of the top


def top_size(problem: Problem) -> int:
    """How many objects score high."""
    scores = problem.scores[:, evenly(problem.view.size, _MOST_OBJECTS)]
    for row, scorer in zip(scores, problem.kept, strict=True):
        # Negated p-values or ranks squeeze a class against zero, where no split shows until they are logged.
        if scorer.family.checkable and not (row > 0).any() and (row < 0).any():
            row[:] = -np.log(-np.minimum(row, row[row < 0].max()))
    return round(top_share(scores) * problem.view.size)


def top_share(scores: np.ndarray) -> float:
    """The share of objects that score high, from `scores[scorer, object]`; at most a half.

    The objects are split where the two sides are most unlike (Otsu, "A Threshold Selection Method from Gray-Level
    Histograms").
    """
    ordered = np.sort(np.clip(_strangeness(scores), 0, _FARTHEST))[::-1]
    sizes = np.arange(1, max(1, len(ordered) // 2) + 1)
    contrast = np.cumsum(ordered - ordered.mean())[sizes - 1] ** 2 / (sizes * np.maximum(len(ordered) - sizes, 1))
    return float(sizes[contrast.argmax()] / len(ordered))


def stands_apart(scores: np.ndarray) -> bool:
    """Whether the top is a mode of its own, and not just the tail of the scores."""
    return len(upper_mode(_strangeness(scores), _MODE_LEVEL)) > 0


def top_rows(combined: np.ndarray, count: int) -> np.ndarray:
    """The `count` best objects. A tie at the cut goes in or out whole, whichever is nearer."""
    cut = np.sort(combined)[-max(1, count)]
    above, reaching = combined > cut, combined >= cut
    return above if above.any() and count - above.sum() < reaching.sum() - count else reaching


def describe(problem: Problem, top: np.ndarray) -> Finding | None:
    """The rule that best tells the rows in the mask from all others."""
    evidence, size = Evidence.against_rest(problem.levels, top), float(top.sum())
    theory = theorise(evidence, size, problem.limits)
    terms = problem.search(evidence, Goal(problem.limits, precision=0, price=_PRICE, charge=0)).run(theory.first_term)
    return Finding(terms, evidence, "ranking", Interval(size, size, size), theory) if terms else None


def _strangeness(scores: np.ndarray) -> np.ndarray:
    """The median of the standardised scorers. Unlike the combined ranking, it keeps any break in the scores."""
    objects = evenly(scores.shape[1], _MOST_OBJECTS)
    return np.median([_standardised(row[objects].astype(float)) for row in scores], axis=0)


def _standardised(scores: np.ndarray) -> np.ndarray:
    """Deviations from the median, over their mean size. No score counts as the lowest one."""
    known = np.isfinite(scores)
    filled = np.where(known, scores, scores[known].min() if known.any() else 0)
    deviations = filled - np.median(filled)
    return deviations / (np.abs(deviations).mean() or 1)
