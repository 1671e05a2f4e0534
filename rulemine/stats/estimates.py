"""Label-free estimates from the tail excess: how many objects of a top list chance does not explain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulemine.stats.bitsets import count_at_least, geometric_tops, top_cuts

Z_90 = 1.645
_CURVE_POINTS = 120
_PRICE = 1.5  # a list is lengthened while chance explains less than 1/price of the objects that it gains
_PRICE_SURE, _PRICE_LOW, _PRICE_HIGH = 10.0, 3.0, 1.25
_HIDDEN = 0.1  # the weakest positives rank among the negatives, where no tail excess shows them
_NULL_DOUBT = 0.35  # the relative error of a count of chance objects that comes from the null itself


@dataclass(frozen=True)
class Interval:
    """An estimate with its 90% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class TailCurve:
    """For top lists of growing `size`, how many of their objects chance would give, per null sample."""

    size: np.ndarray
    chance: np.ndarray  # [sample, size]
    negatives: float  # the number of objects that `chance` is scaled to
    counted: np.ndarray | None  # the objects whose null scores were counted; None for all

    def best_size(self) -> int:
        """The length of the list that the number of positives is estimated from."""
        return int(self.size[np.argmax(self.size - _PRICE * self.chance.mean(0))])

    def excess(self, price: float) -> tuple[float, float]:
        """The objects beyond chance in the best list at this price, and the standard error of that."""
        mean = self.chance.mean(0)
        best = np.argmax(self.size - price * mean)
        return max(0.0, float(self.size[best] - mean[best])), float(
            np.sqrt(max(self.chance[:, best].var(), mean[best]))
        )

    def confidence(self, ranks: np.ndarray) -> np.ndarray:
        """The share of real objects around each rank; it never rises down the list."""
        size, chance = np.r_[0, self.size], np.r_[0, self.chance.mean(0)]
        reach = np.maximum(2, 0.15 * size)
        low, high = np.maximum(size - reach, 0), np.minimum(size + reach, size[-1])
        slope = (np.interp(high, size, chance) - np.interp(low, size, chance)) / np.maximum(high - low, 1)
        return np.interp(ranks, size, 1 - np.minimum(np.maximum.accumulate(slope), 1), right=0)


def tail_curve(scores: np.ndarray, null_scores: Sequence[np.ndarray], paired: bool) -> TailCurve:
    """Only negatives can be false, and who they are depends on the curve, so the two are found by iteration."""
    objects, order = len(scores), np.argsort(-scores, kind="stable")
    tops = geometric_tops(1, max(1, int(0.7 * objects)), _CURVE_POINTS)
    cuts = np.unique(top_cuts(scores[None], tops))[None, ::-1].copy()
    size, counted, negatives = count_at_least(scores[None], cuts)[0], np.ones(objects, bool), float(objects)
    for _ in range(3):
        samples = [sample[counted] if paired else sample for sample in null_scores]
        chance = np.array([count_at_least(s[None], cuts)[0] * (negatives / len(s)) for s in samples])
        curve = TailCurve(size, chance, negatives, counted if paired else None)
        # A positive's own change shows in its permutations too, so it is left out. That is done only for the sure
        # ones, since leaving out the negatives that scored high would make chance look tamer than it is.
        counted, negatives = np.ones(objects, bool), max(1.0, objects - curve.excess(_PRICE)[0])
        counted[order[: min(objects - 1, round(curve.excess(_PRICE_SURE)[0]))]] = False
    return curve


def count_positives(widened: TailCurve, narrow: TailCurve) -> Interval:
    """From what the widened null leaves unexplained at the least, to what the narrow one leaves at the most."""
    (estimate, _), (low, low_error) = widened.excess(_PRICE), widened.excess(_PRICE_LOW)
    high, high_error = max(narrow.excess(_PRICE_HIGH), widened.excess(_PRICE_HIGH))
    high = (1 + _HIDDEN) * max(high, estimate) + Z_90 * high_error + 1
    return Interval(estimate, max(0.0, low - Z_90 * low_error), high)


def false_objects(size: int, chance: np.ndarray, charge: float) -> Interval:
    """How many of a rule's objects are false, from its count on each null sample and the charge for the search."""
    mean = float(chance.mean())
    variance = max(float(chance.var()), mean) + (_NULL_DOUBT * mean) ** 2
    # On the root scale a count is nearly normal, and its interval is rightly longer above than below.
    root = np.sqrt(mean + 3 / 8)
    error = Z_90 * max(np.sqrt(variance) / (2 * root), 0.5)
    low, high = max(root - error, 0) ** 2 - 3 / 8, (root + error) ** 2 - 3 / 8 + charge
    return Interval(min(mean + charge, size), float(np.clip(np.floor(low), 0, size)), float(min(high, size)))
