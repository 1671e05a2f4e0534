"""Conjunctions grown for surprise: far more objects than chance gives. They are the rule search's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.execution import Executor
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.stats.bitsets import pair_counts

_PAIR_SHARES = (0.01, 0.04, 0.12, 0.35)  # the top lists on which all pairs of sources are tried
_SEEDS = 3  # pairs that are grown further; the next conjunction of a rule starts from new ones
_TEST_ORDER = 4  # predicates. The test runs on every null sample, and a class has shown by then


def surprise(size: np.ndarray | float, chance: np.ndarray | float) -> np.ndarray:
    """The log likelihood ratio of a Poisson count against chance. Half an object is added to what chance gives."""
    expected = np.asarray(chance) + 0.5
    ratio = np.maximum(size / expected, 1)
    return expected * (ratio * np.log(ratio) - ratio + 1)


def extend(evidence: Evidence, term: Term, others: Sequence[Term]) -> tuple[Term, float]:
    """The term with the one further predicate that makes it most surprising, and that surprise."""
    gain = surprise(*evidence.scan(term, others, range(evidence.sources)))
    gain[list(term)] = gain[:, 0] = -1
    source = int(np.argmax(gain.max(axis=1)))
    level = tightest_best(gain[source])
    return {**term, source: level}, float(gain[source, level])


def grow(evidence: Evidence, seed: Term, others: Sequence[Term], order: int) -> Iterator[Term]:
    """The seed, and its extensions by one predicate at a time up to `order`."""
    yield seed
    for _ in range(len(seed), min(order, evidence.sources)):
        seed, _ = extend(evidence, seed, others)
        yield seed


def best_pairs(evidence: Evidence, others: Sequence[Term], levels: np.ndarray) -> list[Term]:
    """The most surprising pairs of predicates. Where no single source exceeds the null, a class first shows here."""
    chance = evidence.weight * _pair_sizes(evidence.chance, others, levels)
    return _top_pairs(surprise(_pair_sizes(evidence.data, others, levels), chance), levels)


def pair_levels(data: Objects) -> np.ndarray:
    """`[share, source]`: the level whose top list is nearest to each share, on a log scale."""
    sizes = data.scan({}, [], range(len(data.levels)))
    wanted = data.count([{}]) * np.array(_PAIR_SHARES)
    with np.errstate(divide="ignore"):  # an empty list is infinitely far
        distance = np.abs(np.log(sizes[:, 1:] / wanted[:, None, None]))
    return distance.argmin(-1) + 1


@dataclass(frozen=True)
class _Sizes:
    """How many objects meet each single predicate, and each pair of predicates at the `pair_levels`."""

    singles: np.ndarray  # [source, level]
    pairs: np.ndarray  # [share, source, source]

    @classmethod
    def of(cls, objects: Objects, levels: np.ndarray) -> "_Sizes":
        return cls(objects.scan({}, [], range(len(objects.levels))), _pair_sizes(objects, [], levels))


@dataclass(frozen=True)
class _FlukeTask:
    evidence: Evidence
    levels: np.ndarray
    chance: _Sizes  # in all null samples together


def flukes(evidence: Evidence, executor: Executor) -> tuple[float, np.ndarray]:
    """The best surprise that one same search finds in the data, and in each null sample against the other ones."""
    levels = pair_levels(evidence.data)
    chance = _Sizes.of(evidence.chance, levels)
    task, samples = _FlukeTask(evidence, levels, chance), len(evidence.edges) - 1
    by_chance = np.array(list(executor.map("Searching null samples", _null_surprise, task, samples)))
    return _best_surprise(evidence, levels, _Sizes.of(evidence.data, levels), chance), by_chance


def _null_surprise(task: _FlukeTask, index: int) -> float:
    evidence = task.evidence
    start, stop = evidence.edges[index], evidence.edges[index + 1]
    sample, rest = Objects.of(evidence.chance.levels[:, start:stop]), np.ones(evidence.edges[-1], bool)
    rest[start:stop] = False
    against_rest = replace(evidence, data=sample, chance=evidence.chance.only(rest), weight=(stop - start) / rest.sum())
    own = _Sizes.of(sample, task.levels)
    in_rest = _Sizes(task.chance.singles - own.singles, task.chance.pairs - own.pairs)
    return _best_surprise(against_rest, task.levels, own, in_rest)


def _best_surprise(evidence: Evidence, levels: np.ndarray, found: _Sizes, chance: _Sizes) -> float:
    pairs = surprise(found.pairs, evidence.weight * chance.pairs)
    singles = surprise(found.singles, evidence.weight * chance.singles)
    best = max(pairs.max(), singles.max())
    for term in _top_pairs(pairs, levels):
        for _ in range(len(term), min(_TEST_ORDER, evidence.sources)):
            term, extended = extend(evidence, term, [])
            best = max(best, extended)
    return float(best)


def _pair_sizes(objects: Objects, others: Sequence[Term], levels: np.ndarray) -> np.ndarray:
    """`[share, source, source]`: the objects outside the other terms that meet both predicates."""
    free = objects.counted & ~objects.rule(others)
    sizes = []
    for at_share in levels.tolist():
        members = [objects.predicate(source, level) & free for source, level in enumerate(at_share)]
        sizes.append(pair_counts(np.array(members)))
    return np.array(sizes)


def _top_pairs(gain: np.ndarray, levels: np.ndarray) -> list[Term]:
    """The best pairs that share no source, so that they lead to different classes."""
    gain = gain * (1 - np.eye(gain.shape[1]))
    pairs: list[Term] = []
    while len(pairs) < _SEEDS and gain.max() > 0:
        share, a, b = map(int, np.unravel_index(np.argmax(gain), gain.shape))
        pairs.append({a: int(levels[share, a]), b: int(levels[share, b])})
        gain[:, [a, b]] = gain[:, :, [a, b]] = 0
    return pairs


def tightest_best(value: np.ndarray) -> int:
    """The highest of the levels that share the best value. Level 0 is no test at all."""
    return int(np.flatnonzero(value[1:] == value[1:].max())[-1]) + 1
