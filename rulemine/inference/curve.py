"""The combined ranking against the null samples: how many objects of each top list chance explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulemine.nulls.base import Null
from rulemine.stats.bitsets import count_at_least, geometric_tops, top_cuts
from rulemine.stats.estimates import Z_90, Interval

_POINTS = 240  # lengths of list, a few percent apart
_ROUNDS = 3  # the negatives and the curve depend on each other, and settle by then
_SURE = 10.0  # an object is a sure positive while chance explains less than one in so many of its neighbours
# Positives are counted in lists that are at least half real. In longer ones the count drowns in that of chance, so only
# the interval's upper end looks at them, down to a third real.
_LEAST_REAL, _LEAST_REAL_HIGH = 1 / 2, 1 / 3
_MOST_REACHING = 0.5  # of the negatives; past a list that more of them reach, too few objects are left to count by
_Z_BEST_OF_MANY = 2.5  # the lower end is the best of many lists; their maximum passes this about once in 20
_SLOPE_REACH = 0.15  # of a rank, on each side: the neighbours over which an object's confidence is taken


@dataclass(frozen=True)
class TailCurve:
    """For top lists of growing `size`, the share of each null sample's objects that score as high."""

    cuts: np.ndarray  # descending scores
    size: np.ndarray
    shares: np.ndarray  # [sample, size]
    scored: int  # the objects that have a score
    counted: np.ndarray | None  # the objects whose null scores were counted; None for all
    doubt: float = 0.0  # the relative error of a count that comes from the null's own fit

    @cached_property
    def negatives(self) -> float:
        """Chance is scaled to their number. Noise of a few dozen hardly matters here, so every list may prove some."""
        return max(1.0, self.scored - float(self._proved(self.shares.mean(0), least_real=0).max()))

    @cached_property
    def chance(self) -> np.ndarray:
        """`[sample, size]`: the false objects in each list."""
        return self.shares * self.negatives

    @cached_property
    def false(self) -> np.ndarray:
        """The false objects to expect in each list."""
        return self.expected(self.chance, self.size)

    def expected(self, counts: np.ndarray, size: np.ndarray | int) -> np.ndarray:
        """How many of a list are false, from what reaches it in `counts[null sample, ...]`.

        Permuted rows move together, so a few samples hold most of the count. Such a run of luck would lengthen the list
        as well, and precision is a share. So it is the false share that is averaged, beside the same real objects.
        """
        mean = counts.mean(0)
        if self.counted is None:
            return np.asarray(mean)
        real = np.maximum(size - mean, 1)
        # A Poisson count's mean share is about mean / (size + 1), so this leaves independent rows their mean count.
        share = np.minimum((counts / (counts + real)).mean(0) * (1 + 1 / (mean + real)), mean / (mean + real))
        return np.asarray(np.where(mean < size - 1, real * share / (1 - share), mean))

    def positives(self) -> Interval:
        """The estimate, and what it would be if chance gave as much or as little as the null samples allow."""
        proved = self._proved(self.shares.mean(0), _LEAST_REAL)
        # The largest count over many lists is partly luck, so a longer list has to gain a standard error to be taken.
        error = np.sqrt(np.maximum(self.chance.var(0), self.chance.mean(0)))
        estimate = float(proved[np.argmax(proved - error)])
        fewest = chance_range(self.chance, doubt=self.doubt)[0]
        most = chance_range(self.chance, _Z_BEST_OF_MANY, self.doubt)[1]
        low = float(self._proved(most / self.negatives, _LEAST_REAL).max())
        high = float(self._proved(fewest / self.negatives, _LEAST_REAL_HIGH).max())
        return Interval(estimate, min(low, estimate), max(high, estimate))

    def lists(self) -> tuple[np.ndarray, np.ndarray]:
        """Lengths of top lists, and the false objects in each. A large tie at the top leaves the shortest empty."""
        return self.size[self.size > 0], self.false[self.size > 0]

    def p_values(self, ranks: np.ndarray) -> np.ndarray:
        """The share of null scores that are as high. It is never below one in all of them."""
        draws = len(self.shares) * (self.scored if self.counted is None else self.counted.sum())
        return (np.interp(ranks, self.size, self.shares.mean(0), right=1) * draws + 1) / (draws + 1)

    def q_values(self, ranks: np.ndarray) -> np.ndarray:
        """The least false discovery rate of a list that reaches each rank."""
        every = np.arange(1, self.scored + 1)
        tempering = np.divide(self.false, self.chance.mean(0), out=np.ones(len(self.size)), where=self.false > 0)
        rates = np.minimum(self.p_values(every) * self.negatives * np.interp(every, self.size, tempering) / every, 1)
        return np.interp(ranks, every, np.minimum.accumulate(rates[::-1])[::-1], right=1)

    def confidence(self, ranks: np.ndarray) -> np.ndarray:
        """The share of real objects around each rank; it never rises down the list."""
        size, chance = np.r_[0, self.size], np.r_[0, self.false]
        reach = np.maximum(2, _SLOPE_REACH * size)
        low, high = np.maximum(size - reach, 0), np.minimum(size + reach, size[-1])
        slope = (np.interp(high, size, chance) - np.interp(low, size, chance)) / np.maximum(high - low, 1)
        return np.interp(ranks, size, 1 - np.minimum(np.maximum.accumulate(slope), 1), right=0)

    def sure(self) -> int:
        """How many of the best objects are positives beyond reasonable doubt."""
        chance = self.chance.mean(0)
        best = np.argmax(self.size - _SURE * chance)
        return max(0, round(self.size[best] - chance[best]))

    def _proved(self, shares: np.ndarray, least_real: float) -> np.ndarray:
        """The positives that each list proves if these shares of the negatives reach it; none if it is too long.

        The objects past a list are taken for negatives, as in Storey, "A direct approach to false discovery rates".
        """

        def beyond_chance(share: np.ndarray) -> np.ndarray:
            return np.maximum(self.size - share * self.scored, 0) / np.maximum(1 - share, 1e-9)

        typical = self.shares.mean(0)
        usable = (typical <= _MOST_REACHING) & (beyond_chance(typical) >= least_real * self.size)
        return np.where(usable, beyond_chance(shares), 0)


def tail_curve(scores: np.ndarray, null_scores: Sequence[np.ndarray], null: Null) -> TailCurve:
    """Scores are NaN for an object on which no scorer has an opinion."""
    paired = null.paired
    if null.population:
        scores = np.pad(scores, (0, null.population - len(scores)), constant_values=np.finfo(np.float32).min)
    known = ~np.isnan(scores)
    scored, order = int(known.sum()), np.argsort(-scores, kind="stable")
    cuts = np.unique(top_cuts(scores[None], geometric_tops(1, scored, _POINTS)))[None, ::-1].copy()
    size, counted = count_at_least(scores[None], cuts)[0], known
    for _ in range(_ROUNDS):
        samples = [sample[counted] if paired else sample[~np.isnan(sample)] for sample in null_scores]
        shares = np.array([count_at_least(sample[None], cuts)[0] / max(len(sample), 1) for sample in samples])
        curve = TailCurve(cuts[0], size, shares, scored, counted if paired else None, null.doubt)
        # A positive's own change shows in its permutations too, so it is left out. That is done only for the sure
        # ones, since leaving out the negatives that scored high would make chance look tamer than it is.
        counted = known.copy()
        counted[order[: min(curve.sure(), scored - 2)]] = False
    return curve


def chance_range(counts: np.ndarray, z: float = Z_90, doubt: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Where nine in ten counts of chance objects lie, judged from `counts[null sample, ...]`.

    They vary at least as a Poisson count does, and more where objects are correlated. On the root scale such a count
    is nearly normal, and its range is rightly longer above than below.
    """
    root = np.sqrt(counts.mean(0) + 3 / 8)  # Anscombe's, whose standard deviation is a half for a Poisson count
    variance = np.maximum(counts.var(0), root**2) + (doubt * counts.mean(0)) ** 2
    error = z * np.sqrt(variance) / (2 * root)
    return np.maximum(np.maximum(root - error, 0) ** 2 - 3 / 8, 0), (root + error) ** 2 - 3 / 8
