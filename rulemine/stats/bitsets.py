"""Top-n sets as bitsets, and the overlap of all pairs of them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rulemine.compiled import kernel

_TILE_WORDS = 64  # of scores compared with all cuts at a time, so that they stay in the cache
_SPARSE_SHARE = 0.25  # of the words in use; below it, skipping the empty ones beats the vectorised loop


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
    padded = (objects + 1023) // 1024 * 16  # so that the vectorised loops over a bitset have no remainder
    bits = np.zeros((cuts.shape[1], scorers, padded), np.uint64)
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


def pair_counts(bits: np.ndarray) -> np.ndarray:
    """The size of every pair's intersection, from `bits[scorer, word]`; the diagonal holds the sets' own sizes."""
    counts = np.empty((len(bits), len(bits)), np.int32)
    (_count_sparse if np.count_nonzero(bits) < _SPARSE_SHARE * bits.size else _count_dense)(bits, counts)
    return counts


@kernel
def _count_dense(bits: np.ndarray, counts: np.ndarray) -> None:
    scorers, words = bits.shape
    for a0 in range(0, scorers, 4):  # four sets stay in the cache while the others stream past
        a1, a2, a3 = min(a0 + 1, scorers - 1), min(a0 + 2, scorers - 1), min(a0 + 3, scorers - 1)
        x0, x1, x2, x3 = bits[a0], bits[a1], bits[a2], bits[a3]
        for b in range(a3 + 1):
            y, t0, t1, t2, t3 = bits[b], 0, 0, 0, 0
            for w in range(words):
                t0, t1 = t0 + _popcount(x0[w] & y[w]), t1 + _popcount(x1[w] & y[w])
                t2, t3 = t2 + _popcount(x2[w] & y[w]), t3 + _popcount(x3[w] & y[w])
            counts[a0, b], counts[a1, b], counts[a2, b], counts[a3, b] = t0, t1, t2, t3
            counts[b, a0], counts[b, a1], counts[b, a2], counts[b, a3] = t0, t1, t2, t3


@kernel
def _count_sparse(bits: np.ndarray, counts: np.ndarray) -> None:
    occupied = np.empty(bits.shape[1], np.uint64)
    for a in range(len(bits)):
        x, used = bits[a], 0
        for w in range(len(x)):
            occupied[used] = w
            used += x[w] != 0
        for b0 in range(0, a + 1, 4):
            b1, b2, b3 = min(b0 + 1, a), min(b0 + 2, a), min(b0 + 3, a)
            y0, y1, y2, y3, t0, t1, t2, t3 = bits[b0], bits[b1], bits[b2], bits[b3], 0, 0, 0, 0
            for k in range(used):
                at = occupied[k]
                t0, t1 = t0 + _popcount(x[at] & y0[at]), t1 + _popcount(x[at] & y1[at])
                t2, t3 = t2 + _popcount(x[at] & y2[at]), t3 + _popcount(x[at] & y3[at])
            counts[a, b0], counts[a, b1], counts[a, b2], counts[a, b3] = t0, t1, t2, t3
            counts[b0, a], counts[b1, a], counts[b2, a], counts[b3, a] = t0, t1, t2, t3


@kernel
def count_at_least(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """`[scorer, cut]`: how many of `scores[scorer]` reach `cuts[scorer, cut]`."""
    counts, whole = np.zeros(cuts.shape, np.int32), scores.shape[1] // 64
    for s in range(len(scores)):
        row = scores[s]
        for first in range(0, whole, _TILE_WORDS):
            for c in range(cuts.shape[1]):
                cut, total = cuts[s, c], 0
                for w in range(first, min(first + _TILE_WORDS, whole)):
                    total += _popcount(_at_least(row, 64 * w, cut))
                counts[s, c] += total
        for i in range(64 * whole, len(row)):
            for c in range(cuts.shape[1]):
                counts[s, c] += row[i] >= cuts[s, c]
    return counts


@kernel
def _to_front(values: np.ndarray, start: int, stop: int, cut: float) -> np.int64:
    """Move the values that reach the cut to the front of a range, without branches; return where they end."""
    front = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        value = values[i]
        values[i] = values[front]
        values[front] = value
        front += np.uint64(value >= cut)
    return np.int64(front)


@kernel
def top_cuts(scores: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """`[scorer, top]`: the score that each top-n set must reach; infinite for an empty set. `tops` ascend.

    A tie at the cut goes in or out whole, whichever leaves the size nearer to n. This is quickselect for all the
    sizes at once, which takes a fraction of the time of a sort.
    """
    cuts = np.full((len(scores), len(tops)), np.inf, np.float32)
    values, pending = np.empty(scores.shape[1], np.float32), np.empty((len(tops) + 1, 4), np.int64)
    for s in range(len(scores)):
        scored = 0
        for value in scores[s]:
            values[scored] = value
            scored += value == value
        # A range of the values, highest first, and the range of the tops whose last object lies in it.
        start, stop, low, high, waiting = 0, scored, 0, len(tops) if scored else 0, 0
        while low < high:
            a, b, c = values[start + (stop - start) // 4], values[(start + stop) // 2], values[stop - 1]
            pivot = max(min(a, b), min(max(a, b), c))
            next_up = np.nextafter(pivot, np.float32(np.inf))
            split = _to_front(values, start, stop, next_up) if pivot < np.inf else start
            tied = split == start
            if tied:
                split = _to_front(values, start, stop, pivot)
            middle = low
            while middle < high and min(tops[middle], scored) <= split:
                if tied:
                    top = min(tops[middle], scored)
                    cuts[s, middle] = pivot if split - top <= top - start else next_up if start else np.inf
                middle += 1
            if low < middle and not tied:
                pending[waiting, 0], pending[waiting, 1] = start, split
                pending[waiting, 2], pending[waiting, 3] = low, middle
                waiting += 1
            start, low = split, middle
            if low == high and waiting:
                waiting -= 1
                start, stop, low, high = (
                    pending[waiting, 0],
                    pending[waiting, 1],
                    pending[waiting, 2],
                    pending[waiting, 3],
                )
    return cuts


def geometric_tops(smallest: int, largest: int, most: int) -> np.ndarray:
    """At most `most` list sizes, evenly spread on a log scale."""
    return np.unique(np.geomspace(min(smallest, largest), largest, most).round().astype(np.int64))
