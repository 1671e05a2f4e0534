"""Conjunctions of columns that far more rows meet than the null gives.

A class that is only a little unusual in each of a few columns is lost among the others for a detector of outliers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rulemine.nulls.significance import critical_value
from rulemine.rules.levels import reaching
from rulemine.rules.search import Line
from rulemine.stats.bitsets import pack, pair_counts

_SHARES = np.array([0.01, 0.04, 0.12, 0.35])  # of the rows: the top lists of each source that are tried
_SEEDS = 3  # pairs that are grown further
_LONGEST = 6  # predicates, as in a line of the default rule
_LEAST_GAIN = 3.0  # in surprise, of a further predicate: the best of a few hundred needless ones gains less
_FLUKE_LEVEL = 0.02  # the largest part of the 5% of runs on noise that may give a rule
_FLUKE_DEVIATIONS = 3  # stand in for that level where the samples are too few to show it
_MOST_LINES = 8  # as in the default rule


@dataclass(frozen=True)
class _Rows:
    """Some rows, as a set of bits for each predicate."""

    bits: np.ndarray  # [predicate, word]
    pairs: np.ndarray  # [predicate, predicate]: the rows that meet both
    size: int

    @classmethod
    def of(cls, levels: np.ndarray, cuts: np.ndarray) -> Self:
        bits = np.vstack([pack(levels[source : source + 1] >= level) for source, level in cuts.tolist()])
        return cls(bits, pair_counts(bits), levels.shape[1])

    def beside(self, chosen: list[int]) -> np.ndarray:
        """For each predicate, the rows that meet it and all the chosen ones."""
        meeting = np.bitwise_and.reduce(self.bits[chosen])
        words = np.flatnonzero(meeting)
        return np.bitwise_count(self.bits[:, words] & meeting[words]).sum(1, dtype=np.int64)


def enriched_lines(levels: np.ndarray, samples: Sequence[np.ndarray]) -> list[Line]:
    """The conjunctions that are more surprising than any that the same search finds in a null sample.

    Args:
        levels: Shape (sources, rows): how many of its cuts each row of the data reaches.
        samples: The same for null samples of that length.
    """
    cuts = coarse_cuts(levels, _SHARES)
    each, pooled = [_Rows.of(sample, cuts) for sample in samples], _Rows.of(np.hstack(list(samples)), cuts)
    scale = 1 / (len(samples) - 1)
    flukes = np.array([_most_surprising(sample, pooled, cuts[:, 0], scale, within=True)[1] for sample in each])
    least = max(critical_value(flukes, _FLUKE_LEVEL), flukes.mean() + _FLUKE_DEVIATIONS * flukes.std())
    lines: list[Line] = []
    while len(lines) < _MOST_LINES:
        chosen, found = _most_surprising(_Rows.of(levels, cuts), pooled, cuts[:, 0], levels.shape[1] / pooled.size)
        if found <= least:
            break
        lines.append(Line(dict(cuts[chosen].tolist())))
        levels = levels * ~np.all([levels[source] >= level for source, level in cuts[chosen]], axis=0)
        # What is left of a class beside its first line would be found again and again.
        levels[cuts[chosen, 0]] = 0
    return lines


def most_surprising_line(levels: np.ndarray, pooled: np.ndarray, cuts: np.ndarray, scale: float) -> Line:
    """The best conjunction of the cuts, where each of the pooled null rows stands for `scale` of the data's."""
    chosen, _ = _most_surprising(_Rows.of(levels, cuts), _Rows.of(pooled, cuts), cuts[:, 0], scale)
    return Line(dict(cuts[chosen].tolist()))


def poisson_surprise(size: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """The log likelihood ratio of a count against chance. Half a row is added to what chance gives."""
    expected = chance + 0.5
    ratio = np.maximum(size / expected, 1)
    return expected * (ratio * np.log(ratio) - ratio + 1)


def coarse_cuts(levels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`[predicate, (source, level)]`: for each share, the level whose top list is nearest to it on a log scale."""
    with np.errstate(divide="ignore"):  # an empty list is infinitely far
        distance = np.abs(np.log(reaching(levels)[:, None, 1:] / (levels.shape[1] * shares[:, None])))
    return np.array([(source, level) for source, own in enumerate(distance.argmin(-1) + 1) for level in np.unique(own)])


def _most_surprising(
    rows: _Rows, pooled: _Rows, sources: np.ndarray, scale: float, *, within: bool = False
) -> tuple[list[int], float]:
    """The best conjunction and its surprise. `within` is whether the rows are among the pooled ones."""
    pairs = poisson_surprise(rows.pairs, scale * (pooled.pairs - within * rows.pairs))
    pairs[sources[:, None] == sources] = 0
    best: tuple[list[int], float] = [], 0.0
    for _ in range(_SEEDS):
        chosen = list(map(int, np.unravel_index(pairs.argmax(), pairs.shape)))
        surprise = float(pairs.max())
        used = np.isin(sources, sources[chosen])
        pairs[used] = pairs[:, used] = 0  # so that the next pair leads to another class
        while surprise and len(chosen) < _LONGEST:
            sizes = rows.beside(chosen)
            longer = poisson_surprise(sizes, scale * (pooled.beside(chosen) - within * sizes))
            longer[np.isin(sources, sources[chosen])] = 0
            if longer.max() < surprise + _LEAST_GAIN:
                break
            chosen, surprise = [*chosen, int(longer.argmax())], float(longer.max())
        best = max(best, (chosen, surprise), key=lambda found: found[1])
    return best
