"""Top-n sets as bitsets, and the overlap of all pairs of them."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rulemine.compiled import kernel

_WORD_BYTES = 8


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


def pack(masks: np.ndarray) -> np.ndarray:
    """`bits[set, word]` from `masks[set, object]`."""
    packed = np.packbits(masks, axis=1)
    words = np.zeros((len(masks), packed.shape[1] // _WORD_BYTES + 1), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def pair_counts(bits: np.ndarray) -> np.ndarray:
    """The size of every pair's intersection, from `bits[set, word]`; the diagonal holds the sets' own sizes."""
    counts = np.empty((len(bits), len(bits)), np.int32)
    _count_pairs(bits, counts)
    return counts


@kernel
def _count_pairs(bits: np.ndarray, counts: np.ndarray) -> None:
    for a in range(len(bits)):
        for b in range(a + 1):
            total = 0
            for word in range(bits.shape[1]):
                total += _popcount(bits[a, word] & bits[b, word])
            counts[a, b] = counts[b, a] = total


def count_at_least(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """`[scorer, cut]`: how many of `scores[scorer]` reach `cuts[scorer, cut]`. NaN reaches none."""
    rows = zip(scores, -cuts, strict=True)
    return np.array([np.sort(-row).searchsorted(own, "right") for row, own in rows], np.int32)


def top_cuts(scores: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """`[scorer, top]`: the score that each top-n set must reach; infinite for an empty set.

    A tie at the cut goes in or out whole, whichever leaves the size nearer to n.
    """
    cuts = np.full((len(scores), len(tops)), np.inf, np.float32)
    for own, row in zip(cuts, scores, strict=True):
        negated = np.sort(-row)  # the highest first, and NaN last
        if scored := negated.searchsorted(np.float32(np.inf), "right"):
            sizes = np.minimum(tops, scored)
            last = negated[sizes - 1]
            above, reaching = negated.searchsorted(last), negated.searchsorted(last, "right")
            without_tie = np.where(above > 0, np.nextafter(-last, np.float32(np.inf)), np.inf)
            own[:] = np.where(reaching - sizes <= sizes - above, -last, without_tie)
    return cuts


def geometric_tops(smallest: int, largest: int, most: int) -> np.ndarray:
    """At most `most` list sizes, evenly spread on a log scale."""
    return np.unique(np.geomspace(min(smallest, largest), largest, most).round().astype(np.int64))
