"""The search for a short rule that holds the top of the ranking, and above all its best ranks.

A predicate is a source (a scorer or a column) and the level that it must reach. The search starts from the plan, and
again from nothing; adds the line that gains most for its length; and then tunes every cut.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rulemine.rules.levels import reaching, totals_reaching
from rulemine.spec.model import RuleSpec

_PRICE = 0.008  # of a predicate, as a share of the top's worth: one that adds less is not worth reading
_VOTE_PRICE, _VOTER_PRICE = 5, 0.25  # of a vote and of each test in it, in predicates. A second vote is hard to read
_ENOUGH = 0.93  # of the top's worth. A rule that has it, and the best objects, gets no further line
# A line's first predicates let through objects that its later ones will stop. So it is grown with the cost of those
# objects cut to these shares, and each further predicate triples the share.
_LENIENCIES, _STRICTER = (1.0, 0.25, 0.04), 3.0
_TINY_TOP = 1e-3  # of the worth of the other rows. No single test gains for a smaller top, even at those shares
_SEEDS = 3  # first predicates that are grown at each leniency
_SWEEPS = 3  # over a line's cuts, and over a rule's lines; they seldom move after the second
_VOTE_LISTS = 24  # lengths of list at which a vote's tests are first cut
MOST_VOTERS = 30  # a longer rule is not read
_FULL = 0.95  # of a budget


class Line(NamedTuple):
    """A conjunction of predicates, or with `needed` a vote: at least so many of them hold."""

    cuts: dict[int, int]  # source to level
    needed: int | None = None

    @property
    def length(self) -> int:
        """A vote counts as one predicate."""
        return 1 if self.needed else len(self.cuts)

    @property
    def cost(self) -> float:
        return _VOTE_PRICE + _VOTER_PRICE * len(self.cuts) if self.needed else len(self.cuts)

    def cut(self, source: int, level: int) -> Self:
        return self._replace(cuts={**self.cuts, source: level})

    def without(self, source: int) -> Self:
        return self._replace(cuts={other: level for other, level in self.cuts.items() if other != source})


def length(rule: Sequence[Line]) -> int:
    return sum(line.length for line in rule)


@dataclass(frozen=True)
class Target:
    """What a rule should select. Arrays are over the rows."""

    levels: np.ndarray  # [source, row]
    worth: np.ndarray  # positive in the top, and negative below it
    essential: np.ndarray  # the positions of the best rows, which have to be on the list
    total: float  # the worth of the top
    room: float = np.inf  # the most rows that the rule may select

    def passed(self, line: Line) -> np.ndarray:
        """How many of the line's predicates each row meets."""
        count = np.zeros(self.levels.shape[1], np.uint8)
        for source, level in line.cuts.items():
            count += self.levels[source] >= level
        return count

    def meets(self, line: Line) -> np.ndarray:
        return self.passed(line) >= (line.needed or len(line.cuts))

    def selects(self, rule: Sequence[Line]) -> np.ndarray:
        selected = np.zeros(self.levels.shape[1], bool)
        for line in rule:
            selected |= self.meets(line)
        return selected

    def beside(self, rule: Sequence[Line]) -> "Target":
        """What is left for one more line. Rows that the rule has are worth nothing to it, and take no room."""
        free = ~self.selects(rule)
        return Target(
            self.levels.compress(free, axis=1),
            self.worth[free],
            np.empty(0, int),
            self.total,
            self.room - (~free).sum(),
        )

    def gain(self, line: Line) -> float:
        rows = self.meets(line)
        return float(self.worth[rows].sum()) if rows.sum() <= self.room else -np.inf

    def tuned(self, line: Line) -> Line:
        """Move one cut at a time to its best level, until none moves."""
        for _ in range(_SWEEPS):
            before = line
            for source in line.cuts:
                worth, size = self.by_level(line, source)
                gain = np.where(size <= self.room, worth, -size - 1e9)  # too long a list is shortened
                if gain[best := _tightest_best(gain)] >= gain[line.cuts[source]] and size[best]:
                    line = line.cut(source, best)
            if line == before:
                break
        return line

    def by_level(self, line: Line, source: int) -> tuple[np.ndarray, np.ndarray]:
        """The line's worth and size with this cut at each level."""
        others, needed = self.passed(line.without(source)), line.needed or len(line.cuts)
        [worth], [size] = totals_reaching(
            self.levels[source : source + 1], np.flatnonzero(others == needed - 1), self.worth
        )
        anyway = others >= needed
        return worth + self.worth[anyway].sum(), size + anyway.sum()


@dataclass(frozen=True)
class Search:
    target: Target
    limits: RuleSpec
    voters: Sequence[int] = ()  # the sources of a vote, best first. Where there are any, every line is a vote
    least_votes: int = 1
    thrifty: bool = True  # whether predicates are scarce, so that a line has to leave some for the next

    def run(self, plan: Sequence[Line]) -> list[Line]:
        """Find the rule; it is empty when no line gains anything.

        Args:
            plan: The lines that the theory proposes.

        >>> levels = np.array([[2, 2, 2, 1, 1, 1], [2, 2, 1, 2, 1, 1]], np.uint8)
        >>> target = Target(levels, np.array([1.0, 1, -1, -1, -1, -1]), np.array([0]), total=2)
        >>> Search(target, RuleSpec()).run([])
        [Line(cuts={0: 2, 1: 2}, needed=None)]
        """
        starts = [self.polished(list(plan)), []] if plan else [[]]
        return self._improved(max((self._extended(start) for start in starts), key=self.value))

    def value(self, rule: Sequence[Line]) -> float:
        selected = self.target.selects(rule)
        if selected.sum() > self.target.room:
            return -np.inf
        return float(self.target.worth[selected].sum()) - self._price * sum(line.cost for line in rule)

    def filled(self, rule: list[Line]) -> list[Line]:
        """The rule with its cuts loosened, the cheapest rows first, until it fills the room."""
        target = self.target
        while (size := target.selects(rule).sum()) < _FULL * target.room:
            moves = list(self._loosenings(rule, wanted=max(1, (target.room - size) // 4)))
            if not moves:
                break
            rule = max(moves, key=lambda move: move[0])[1]
        return rule

    @property
    def _price(self) -> float:
        return _PRICE * self.target.total

    def _is_enough(self, rule: Sequence[Line]) -> bool:
        target, selected = self.target, self.target.selects(rule)
        missed = np.maximum(target.worth, 0).sum() - target.worth[selected].sum()
        return bool(rule) and bool(selected[target.essential].all()) and missed <= (1 - _ENOUGH) * target.total

    def _extended(self, rule: list[Line]) -> list[Line]:
        while not self._is_enough(rule) and (line := self._next_line(rule)):
            rule = self.polished([*rule, line])
        return rule

    def _improved(self, rule: list[Line]) -> list[Line]:
        """Each line in turn is sought anew, or loosened to take in a best row that the rule misses."""
        for _ in range(_SWEEPS):
            before = self.value(rule)
            for position in range(len(rule)):
                if len(rule) > 1 and position < len(rule):
                    rule = max(rule, self._extended(_others(rule, position)), key=self.value)
            for row in self.target.essential:
                if not self.target.selects(rule)[row]:
                    rule = max([rule, *self._rescues(rule, row)], key=self.value)
            if self.value(rule) <= before + self._price or self._is_enough(rule):
                break
        return rule

    def _rescues(self, rule: list[Line], row: int) -> Iterator[list[Line]]:
        own = self.target.levels[:, row]
        for position, line in enumerate(rule):
            cuts = {source: min(level, int(own[source])) for source, level in line.cuts.items() if own[source]}
            if len(cuts) >= (line.needed or 1):
                yield self._extended(self.polished([*_others(rule, position), line._replace(cuts=cuts)]))

    def polished(self, rule: list[Line]) -> list[Line]:
        """Tune every cut, then drop each predicate or line that does not earn its place."""
        for position in reversed(range(len(rule))):
            others = _others(rule, position)
            left = self.target.beside(others)
            line = left.tuned(rule[position])
            while len(line.cuts) > (line.needed or 1):
                shorter = max((line.without(source) for source in line.cuts), key=left.gain)
                if self._net(left, shorter := left.tuned(shorter)) < self._net(left, line):
                    break
                line = shorter
            rule = [*others[:position], line, *others[position:]] if self._net(left, line) > 0 else others
        return rule

    def _net(self, left: Target, line: Line) -> float:
        return left.gain(line) - self._price * line.cost

    def _next_line(self, rule: Sequence[Line]) -> Line | None:
        """The line that gains most for each predicate, where predicates are scarce, and else the most in all."""
        spare = self.limits.max_predicates - length(rule)
        if len(rule) >= self.limits.max_terms or spare < 1:
            return None
        left = self.target.beside(rule)
        if not (left.worth > 0).any():
            return None
        lines = self._votes(left) if self.voters else _conjunctions(left, min(self.limits.max_order, spare))
        gains = [(left.gain(line), line) for line in lines]
        gains = [(gain, line) for gain, line in gains if gain > self._price * line.cost]
        # A predicate that is spent here is not there for another line, which might have gained this much with it.
        forgone = max((gain / line.cost for gain, line in gains), default=0) / 4 if self.thrifty else 0
        return max(gains, key=lambda found: found[0] - max(self._price, forgone) * found[1].cost, default=(0, None))[1]

    def _votes(self, left: Target) -> Iterator[Line]:
        """For each number of votes needed, the best first N voters with all their lists about equally long."""
        voters = list(self.voters[:MOST_VOTERS])
        sizes, best = reaching(left.levels[voters]), dict[int, tuple[float, Line]]()
        for wanted in np.unique(np.geomspace(1, max(1, len(left.worth) / 2), _VOTE_LISTS).round()):
            # A set has one length. It votes if that is not far above the others'.
            levels = 1 + np.argmax(sizes[:, 1:] <= wanted, axis=1)
            levels -= (sizes[np.arange(len(voters)), levels] == 0) & (sizes[:, 1] <= 4 * wanted) & (levels > 1)
            passed, cuts = np.zeros(len(left.worth), np.uint8), {}
            for voter, level, size in zip(voters, levels.tolist(), sizes, strict=True):
                if not size[level]:
                    continue
                cuts[voter] = level
                passed += left.levels[voter] >= level
                [worth], [count] = totals_reaching(passed[None], np.flatnonzero(passed), left.worth)
                for needed in range(self.least_votes, min(len(cuts), self.limits.max_order) + 1):
                    line = Line(dict(cuts), needed)
                    net = worth[needed] - self._price * line.cost if 0 < count[needed] <= left.room else -np.inf
                    if net > best.get(needed, (-np.inf,))[0]:
                        best[needed] = net, line
        return (left.tuned(line) for _, line in best.values())

    def _loosenings(self, rule: list[Line], wanted: float) -> Iterator[tuple[float, list[Line]]]:
        """Ways to take in more rows, each with the mean worth of those rows."""
        for position, line in enumerate(rule):
            left = self.target.beside(_others(rule, position))
            for source, level in line.cuts.items():
                worth, size = left.by_level(line, source)
                added = np.where(size <= left.room, size - size[level], 0)[1:level]
                if added.any():
                    looser = 1 + int(np.argmin(np.where(added > 0, np.abs(added - wanted), np.inf)))
                    mean = (worth[looser] - worth[level]) / (size[looser] - size[level])
                    yield mean, [*rule[:position], line.cut(source, looser), *rule[position + 1 :]]
        lenient = replace(self, target=replace(self.target, worth=self.target.worth - self.target.worth.min() / 2))
        if further := lenient._next_line(rule):
            left = self.target.beside(rule)
            yield left.gain(further) / left.meets(further).sum(), [*rule, further]


def _conjunctions(left: Target, longest: int) -> Iterator[Line]:
    """Lines grown one predicate at a time, each with its cuts tuned."""
    everyone, seen = np.arange(len(left.worth)), set()
    gained = totals_reaching(left.levels, np.flatnonzero(left.worth > 0), left.worth)[0]
    lost = gained - totals_reaching(left.levels, everyone, left.worth)[0]
    even = gained[0, 0] / max(lost[0, 0], gained[0, 0])  # at which the top weighs as much as all other rows
    for leniency in (*_LENIENCIES, even) if even < _TINY_TOP else _LENIENCIES:
        stricter = _STRICTER if leniency in _LENIENCIES else leniency ** (-1 / longest)
        first = (gained - leniency * lost)[:, 1:]
        for source in np.argsort(-first.max(1), kind="stable")[:_SEEDS].tolist():
            line, lenient = Line({source: _tightest_best(np.r_[0, first[source]])}), leniency
            while True:
                if frozenset(line.cuts) not in seen:
                    seen.add(frozenset(line.cuts))
                    yield left.tuned(line)
                lenient = min(1, stricter * lenient)
                if len(line.cuts) >= longest or not (longer := _extension(left, line, lenient)):
                    break
                line = longer


def _extension(left: Target, line: Line, leniency: float) -> Line | None:
    """The line with the further predicate that gains most; None if none gains."""
    rows = np.flatnonzero(left.meets(line))
    worth = np.where(left.worth > 0, left.worth, leniency * left.worth)
    gain = totals_reaching(left.levels, rows, worth)[0]
    now = gain[0, 0]
    gain[list(line.cuts)] = -np.inf
    source = int(gain[:, 1:].max(1).argmax())
    level = _tightest_best(gain[source])
    return line.cut(source, level) if gain[source, level] > max(now, 0) else None


def _tightest_best(value: np.ndarray) -> int:
    """The highest of the levels that share the best value. Level 0 is no test at all."""
    return int(np.flatnonzero(value[1:] >= value[1:].max() - 1e-9)[-1]) + 1


def _others(rule: Sequence[Line], position: int) -> list[Line]:
    return [*rule[:position], *rule[position + 1 :]]
