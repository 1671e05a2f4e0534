"""What a candidate rule selects: of the data's objects, and of objects that stand for chance.

A predicate is a source (a scorer or a column) and the level that it must reach; a term is their conjunction.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from rulemine.compiled import kernel
from rulemine.ensemble.levels import RUNGS

Term = dict[int, int]  # source to level

_MOST_REMEMBERED = 50_000  # scans of one source, which take 100 MB
_MOST_BITSET_BYTES = 2e8  # of the predicates that are remembered


class Count(NamedTuple):
    """A rule's objects, and how many of them are expected to be false."""

    size: int
    false: float


@kernel
def _reaching(levels: np.ndarray, mask: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """`[source, level]`: how many of the objects in the bitset reach each level."""
    members, found = np.empty(64 * len(mask) + 1, np.uint32), np.int64(0)
    for w in range(len(mask)):
        if mask[w]:
            for bit in range(64):
                members[found] = 64 * w + bit
                found += np.int64((mask[w] >> np.uint64(bit)) & np.uint64(1))
    counts = np.zeros((len(sources), RUNGS), np.int64)
    for s in range(len(sources)):
        row, count = levels[sources[s]], counts[s]
        for k in range(found):
            count[row[members[k]]] += 1
        for level in range(RUNGS - 2, -1, -1):
            count[level] += count[level + 1]
    return counts


def _key(terms: Sequence[Term]) -> Hashable:
    return frozenset(frozenset(term.items()) for term in terms)


def to_bits(mask: np.ndarray) -> np.ndarray:
    packed = np.zeros((len(mask) + 63) // 64 * 8, np.uint8)
    packed[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return packed.view(np.uint64)


@dataclass(frozen=True, eq=False)
class Objects:
    """`levels[source, object]`, of which only those in the bitset `counted` count."""

    levels: np.ndarray
    counted: np.ndarray
    _predicates: dict[tuple[int, int], np.ndarray] = field(default_factory=dict, repr=False)
    _counts: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)  # a search repeats itself

    @classmethod
    def of(cls, levels: np.ndarray, counted: np.ndarray | None = None) -> Self:
        return cls(
            np.ascontiguousarray(levels), to_bits(np.ones(levels.shape[1], bool) if counted is None else counted)
        )

    def only(self, mask: np.ndarray) -> Self:
        return replace(self, counted=self.counted & to_bits(mask))

    def predicate(self, source: int, level: int) -> np.ndarray:
        if (source, level) not in self._predicates:
            if len(self._predicates) * self.counted.nbytes > _MOST_BITSET_BYTES:
                self._predicates.clear()
            bits = to_bits(self.levels[source] >= level)
            self._predicates[source, level] = bits
            return bits  # another thread may have cleared the store again
        return self._predicates[source, level]

    def term(self, term: Term) -> np.ndarray:
        return reduce(np.bitwise_and, (self.predicate(*predicate) for predicate in term.items()), self.counted)

    def rule(self, terms: Sequence[Term]) -> np.ndarray:
        return reduce(np.bitwise_or, map(self.term, terms), np.zeros_like(self.counted))

    def mask(self, terms: Sequence[Term]) -> np.ndarray:
        return np.unpackbits(self.rule(terms).view(np.uint8), count=self.levels.shape[1], bitorder="little").view(bool)

    def count(self, terms: Sequence[Term]) -> int:
        if (key := _key(terms)) not in self._counts:
            self._counts[key] = int(np.bitwise_count(self.rule(terms)).sum())
        return self._counts[key]

    def scan(self, term: Term, others: Sequence[Term], sources: Sequence[int]) -> np.ndarray:
        """`[source, level]`: the objects that the term with this further predicate would add to the other terms."""
        key = (frozenset(term.items()), _key(others), tuple(sources))
        if key not in self._counts:
            if len(self._counts) * len(self.levels) > _MOST_REMEMBERED:
                self._counts.clear()
            members = self.term(term) & ~self.rule(others) if others else self.term(term)
            self._counts[key] = _reaching(self.levels, members, np.asarray(sources, np.int64))
        return self._counts[key]


@dataclass(frozen=True, eq=False)
class Evidence:
    """The data, and the chance objects: pooled null samples, each of which stands for `weight` false objects."""

    data: Objects
    chance: Objects
    weight: float
    edges: np.ndarray  # where each null sample starts among the chance objects, and where the last one ends
    # The data's objects that the combined ranking puts far down. A rule has at least these false ones, which keeps
    # the search from a scorer that the selection distrusted.
    doubted: Objects | None = None

    @classmethod
    def against_null(
        cls, levels: np.ndarray, samples: Sequence[np.ndarray], negatives: float, counted: np.ndarray | None = None
    ) -> Self:
        """Only negatives can be false, so the objects `counted` in each sample are scaled to their number."""
        edges = np.cumsum([0, *(sample.shape[1] for sample in samples)])
        chance = Objects.of(
            np.concatenate(samples, axis=1), None if counted is None else np.tile(counted, len(samples))
        )
        return cls(Objects.of(levels), chance, negatives / chance.count([{}]), edges)

    @classmethod
    def against_rest(cls, levels: np.ndarray, wanted: np.ndarray) -> Self:
        """For describing a given set of objects: every other object is a false one."""
        data = Objects.of(levels)
        return cls(data, data.only(~wanted), 1.0, np.array([0, len(wanted)]))

    @property
    def sources(self) -> int:
        return len(self.data.levels)

    def count(self, terms: Sequence[Term]) -> Count:
        return Count(self.data.count(terms), max(self.weight * self.chance.count(terms), self._doubted(terms)))

    def scan(self, term: Term, others: Sequence[Term], sources: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """`[source, level]`: the objects that the term with this predicate adds to the others, and the false ones."""
        false = self.weight * self.chance.scan(term, others, sources)
        if self.doubted is not None:
            chance_before, doubted_before = self.weight * self.chance.count(others), self._doubted(others)
            in_all = np.maximum(chance_before + false, doubted_before + self.doubted.scan(term, others, sources))
            false = in_all - max(chance_before, doubted_before)
        return self.data.scan(term, others, sources), false

    def false_by_sample(self, terms: Sequence[Term]) -> np.ndarray:
        counts = np.add.reduceat(self.chance.mask(terms), self.edges[:-1], dtype=np.int64)
        false = counts * self.weight * self.edges[-1] / np.diff(self.edges)
        return false + max(0.0, self._doubted(terms) - false.mean())

    def _doubted(self, terms: Sequence[Term]) -> int:
        return 0 if self.doubted is None else self.doubted.count(terms)
