"""Conjunctions grown for surprise: far more objects than chance gives. They are the rule search's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rulemine.execution import Executor
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.stats.bitsets import pair_counts

_PAIR_SHARES = (0.01, 0.04, 0.12, 0.35)  # the top lists on which all pairs of sources are tried
_SEEDS = 3
_TEST_ORDER = 4


def surprise(size: np.ndarray | float, chance: np.ndarray | float) -> np.ndarray:
    """The log likelihood ratio of a Poisson count against chance. Half an object is added to what chance gives."""
    expected = np.asarray(chance) + 0.5
    ratio = np.maximum(size / expected, 1)
    return expected * (ratio * np.log(ratio) - ratio + 1)


def extend(evidence: Evidence, term: Term, others: Sequence[Term]) -> tuple[Term, float]:
    """The term with the one further predicate that makes it most surprising, and that surprise."""
    gain = surprise(*evidence.scan(term, others, range(evidence.sources)))
    gain[list(term)] = gain[:, 0] = -1
    source, level = _last_best(gain)
    return {**term, source: level}, float(gain[source, level])


def grow(evidence: Evidence, seed: Term, others: Sequence[Term], order: int) -> Iterator[Term]:
    """The seed, and its extensions by one predicate at a time up to `order`."""
    yield seed
    for _ in range(len(seed), min(order, evidence.sources)):
        seed = extend(evidence, seed, others)[0]
        yield seed


def best_pairs(evidence: Evidence, others: Sequence[Term], levels: np.ndarray) -> list[Term]:
    """The most surprising pairs of predicates. Where no single source exceeds the null, a class first shows here."""
    chance = evidence.weight * _pair_sizes(evidence.chance, others, levels)
    return _top_pairs(surprise(_pair_sizes(evidence.data, others, levels), chance), levels)


def pair_levels(data: Objects) -> np.ndarray:
    """`[share, source]`: the level whose top list is nearest to each share, on a log scale."""
    sizes = data.scan({}, [], range(len(data.levels)))
    distance = np.abs(np.log(np.maximum(sizes[:, 1:], 1e-9) / (sizes[0, 0] * np.array(_PAIR_SHARES))[:, None, None]))
    return distance.argmin(-1) + 1


def flukes(evidence: Evidence, executor: Executor) -> tuple[float, np.ndarray]:
    """The best surprise that one same search finds in the data, and in each null sample against the other ones."""
    levels = pair_levels(evidence.data)
    pooled = _pair_sizes(evidence.chance, [], levels)
    singles = evidence.chance.scan({}, [], range(evidence.sources))
    shared = (evidence, levels, pooled, singles)
    null = executor.map("Searching null samples", _null_surprise, shared, len(evidence.edges) - 1)
    return _best_surprise(evidence, levels, pooled, singles), np.array(list(null))


def _null_surprise(shared: tuple[Evidence, np.ndarray, np.ndarray, np.ndarray], index: int) -> float:
    evidence, levels, pooled, singles = shared
    start, stop, total = *evidence.edges[index : index + 2], evidence.edges[-1]
    sample, rest = Objects.of(evidence.chance.levels[:, start:stop]), np.ones(total, bool)
    rest[start:stop] = False
    own = replace(evidence, data=sample, chance=evidence.chance.only(rest), weight=(stop - start) / rest.sum())
    sources = range(evidence.sources)
    return _best_surprise(own, levels, pooled - _pair_sizes(sample, [], levels), singles - sample.scan({}, [], sources))


def _best_surprise(
    evidence: Evidence, levels: np.ndarray, chance_pairs: np.ndarray, chance_singles: np.ndarray
) -> float:
    pairs = surprise(_pair_sizes(evidence.data, [], levels), evidence.weight * chance_pairs)
    singles = surprise(evidence.data.scan({}, [], range(evidence.sources)), evidence.weight * chance_singles)
    best = max(pairs.max(), singles.max())
    for term in _top_pairs(pairs, levels):
        for _ in range(len(term), min(_TEST_ORDER, evidence.sources)):
            term, found = extend(evidence, term, [])
            best = max(best, found)
    return float(best)


def _pair_sizes(objects: Objects, others: Sequence[Term], levels: np.ndarray) -> np.ndarray:
    free = objects.counted & ~objects.rule(others)
    return np.array(
        [pair_counts(np.array([objects.predicate(*p) & free for p in enumerate(row)])) for row in levels.tolist()]
    )


def _top_pairs(gain: np.ndarray, levels: np.ndarray) -> list[Term]:
    """The best pairs that share no source, so that they lead to different classes."""
    gain = gain * (1 - np.eye(gain.shape[1]))
    pairs: list[Term] = []
    while len(pairs) < _SEEDS and gain.max() > 0:
        share, a, b = map(int, np.unravel_index(np.argmax(gain), gain.shape))
        pairs.append({a: int(levels[share, a]), b: int(levels[share, b])})
        gain[:, [a, b]] = gain[:, :, [a, b]] = 0
    return pairs


def _last_best(gain: np.ndarray) -> tuple[int, int]:
    """The first source with the best gain, at the tightest of its levels that are equally good."""
    source = int(np.argmax(gain.max(1)))
    return source, gain.shape[1] - 1 - int(np.argmax(gain[source, ::-1]))
