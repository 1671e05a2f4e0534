"""Whether the top of the ranking holds more than shared noise explains, and how many objects that is.

A class adds to the experts' correlations, so a null that is fitted to all objects explains too much. That makes it a
safe test. To count, the objects beyond chance are set aside and the null is fitted again, until their number settles.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import bdtrc, ndtri

from rulemine.engines.panel.chance import Chance
from rulemine.engines.panel.model import Model
from rulemine.stats.estimates import Z_90, Interval

_LISTS = 40  # lengths at which the data is compared with chance
_LONGEST = 0.4  # of the objects; the class is a minority
_REFITS, _SETTLED = 10, 0.02  # the count has settled when it grows by less than this share
# Where chance explains more of a stretch of the ranking, the rest is within the null's own error. Setting that aside
# too would thin the null's tail, and the count would creep up with every fit.
_LEAST_REAL = 0.3
LEAST_REAL_IF_INDEPENDENT = 0.15  # such a null is fitted once, and has no correlations to be wrong about
_NULL_DOUBT = 0.35  # the relative error of a count of chance objects that comes from the null itself
_HIDDEN = 0.1  # the weakest positives rank among the negatives, where no excess shows them


@dataclass(frozen=True, eq=False)
class Excess:
    """Top lists of growing `size`, and how many of a null sample's `drawn` objects would be on each."""

    size: np.ndarray
    reached: np.ndarray
    drawn: int
    chance: Chance
    order: np.ndarray  # the objects, best first
    least_real: float = _LEAST_REAL

    @property
    def false(self) -> np.ndarray:
        """The negatives expected on each list."""
        return self.reached * len(self.chance.negatives) / self.drawn

    @property
    def surprise(self) -> np.ndarray:
        """For each list, how far it exceeds chance, as a normal score."""
        objects = len(self.order)
        # If chance is all there is, the objects past a cut fall to the data and the sample as their sizes stand.
        tail = bdtrc(self.size - 1, self.size + self.reached, objects / (objects + self.drawn))
        return np.where(self.size <= _LONGEST * objects, -ndtri(tail), 0)

    @property
    def count(self) -> Interval:
        """The number of positives. Each false object that is taken off adds to the doubt, as the null may be wrong."""
        confidence = self.confidence
        estimate, stretch = float(confidence.sum()), int(np.count_nonzero(confidence))
        error = Z_90 * np.sqrt(stretch) + _NULL_DOUBT * (stretch - estimate)
        return Interval(estimate, max(0.0, estimate - error), (1 + _HIDDEN) * estimate + error)

    @property
    def confidence(self) -> np.ndarray:
        """For each object the share of real ones in its stretch of the ranking; it never rises down the list."""
        added = np.diff(self.size, prepend=0)
        real = 1 - isotonic_regression(np.diff(self.false, prepend=0) / added, weights=added).x
        counted = (real >= self.least_real) | (self.size <= self.size[self.surprise.argmax()])
        confidence = np.zeros(len(self.order))
        confidence[self.order[: self.size[-1]]] = np.repeat(np.maximum(real, 0) * counted, added)
        return confidence


def likely_members(confidence: np.ndarray, order: np.ndarray) -> np.ndarray:
    """A mask that takes from each stretch of the ranking, evenly, as many objects as are real."""
    mask = np.zeros(len(order), bool)
    mask[order] = np.diff(np.round(np.cumsum(confidence[order])), prepend=0) > 0
    return mask


def measure_excess(model: Model, chance: Chance, drawn: int) -> Excess:
    score = model.score()
    order = np.argsort(-score, kind="stable")
    tops = np.geomspace(3, max(3, _LONGEST * len(score)), _LISTS).astype(int)
    cuts = np.unique(score[order[tops - 1]])[::-1]
    size, reached = (_reaching(scores, cuts) for scores in (score, model.score(chance.borrow(0, drawn))))
    return Excess(size, reached, drawn, chance, order)


def settle(first: Excess, model: Model, refit: Callable[[np.ndarray], Chance]) -> Excess:
    """The excess over a null that is fitted to the negatives alone. `refit` takes the objects to set aside."""
    excess = first
    for _ in range(_REFITS):
        aside = likely_members(excess.confidence, excess.order)
        excess = measure_excess(model, refit(aside), first.drawn)
        if excess.confidence.sum() <= (1 + _SETTLED) * aside.sum():
            break
    return excess


def _reaching(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), cuts)
