"""Top-n sets as bitsets, and the overlap of all pairs of them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rulemine.compiled import kernel

_BLOCK_WORDS = 16_384  # of bitsets compared at a time, so that they stay in the cache


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _at_least(_context: Any, scores: Any, start: Any, cut: Any) -> Any:
    """One word of `scores[start:start + 64] >= cut`: a vector comparison, which LLVM does not find in a loop."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, lanes = ir.VectorType(ir.FloatType(), 64), ir.VectorType(ir.IntType(32), 64)
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        values = builder.load(builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer()), align=4)
        first = builder.insert_element(ir.Constant(vector, None), args[2], ir.IntType(32)(0))
        cuts = builder.shuffle_vector(first, first, ir.Constant(lanes, None))
        return builder.bitcast(builder.fcmp_ordered(">=", values, cuts), ir.IntType(64))

    return types.uint64(types.float32[::1], types.intp, types.float32), generate


@kernel
def pack(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Bitsets `[cut, scorer, word]` of `scores[scorer] >= cuts[scorer, cut]`. NaN is in no set."""
    scorers, objects = scores.shape
    whole = objects // 64
    bits = np.zeros((cuts.shape[1], scorers, (objects + 63) // 64), np.uint64)
    for s in range(scorers):
        row = scores[s]
        for c in range(cuts.shape[1]):
            words, cut = bits[c, s], cuts[s, c]
            for w in range(whole):
                words[w] = _at_least(row, 64 * w, cut)
            for i in range(64 * whole, objects):
                if row[i] >= cut:
                    words[whole] |= np.uint64(1) << np.uint64(i % 64)
    return bits


@kernel
def pair_counts(bits: np.ndarray) -> np.ndarray:
    """The size of every pair's intersection, from `bits[scorer, word]`; the diagonal holds the sets' own sizes."""
    scorers, words = bits.shape
    counts = np.empty((scorers, scorers), np.int32)
    occupied = np.empty(words, np.uint64)
    block = max(1, _BLOCK_WORDS // words)
    for first in range(0, scorers, block):
        for a in range(first, scorers):
            mine, used = bits[a], 0
            for w in range(words):
                occupied[used] = w
                used += mine[w] != 0
            for b in range(first, min(first + block, a + 1)):
                theirs, total = bits[b], 0
                if 4 * used < words:  # a short list touches few words
                    for k in range(used):
                        total += _popcount(mine[occupied[k]] & theirs[occupied[k]])
                else:
                    for w in range(words):
                        total += _popcount(mine[w] & theirs[w])
                counts[a, b] = counts[b, a] = total
    return counts


@kernel
def count_at_least(ordered: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many of each row's ascending scores, NaN last, reach each of its cuts."""
    counts = np.zeros(cuts.shape, np.int32)
    for s in range(len(ordered)):
        scored = np.searchsorted(ordered[s], np.float32(np.nan))
        for c in range(cuts.shape[1]):
            counts[s, c] = scored - np.searchsorted(ordered[s], cuts[s, c])
    return counts


@kernel
def top_cuts(ordered: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """The score that each top-n set must reach, from ascending scores with NaN last; infinite for an empty set.

    A tie at the cut goes in or out whole, whichever leaves the size nearer to n.
    """
    cuts = np.full((len(ordered), len(tops)), np.inf, np.float32)
    for s in range(len(ordered)):
        row = ordered[s]
        scored = np.searchsorted(row, np.float32(np.nan))
        for c in range(len(tops) if scored else 0):
            top = min(tops[c], scored)
            cut = row[scored - top]
            above = np.searchsorted(row, np.nextafter(cut, np.float32(np.inf)))
            if scored - np.searchsorted(row, cut) - top <= top - (scored - above):
                cuts[s, c] = cut
            elif above < scored:
                cuts[s, c] = row[above]
    return cuts


def geometric_tops(smallest: int, largest: int, most: int) -> np.ndarray:
    """At most `most` list sizes, evenly spread on a log scale."""
    return np.unique(np.geomspace(min(smallest, largest), largest, most).round().astype(np.int64))
