"""The search for a short DNF rule: add the best conjunction, tune every cut, and stop when the targets are met."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulemine.rules.evidence import Evidence, Term
from rulemine.rules.growth import best_pairs, grow, pair_levels, surprise, tightest_best
from rulemine.spec.model import RuleSpec

_LENGTH_DISCOUNT = 0.98  # a further predicate must improve a rule by 2%
_OPAQUE_DISCOUNT = 0.98  # and so must one that a reader cannot check
_PRICE_LADDER = (1, 3, 8)  # cuts tuned at a higher price of a false object get past the precision's constraint
_SWEEPS = 3  # over a rule's cuts; they seldom move after the second
_MOST_SINGLES = 6  # tried as conjunctions of their own; tuning each is what a search spends its time on
_TARGET_BONUS = 10  # times the merit of a rule that meets the recall target, so that no gain in precision outbids it
_ROUNDING = 1e-9  # a rule exactly at the precision's limit is within it

Merit = Callable[[Any, Any], Any]  # of a rule's size and its false objects


@dataclass(frozen=True)
class Goal:
    """Most real objects less `price` times the false ones, within the limits of the spec."""

    limits: RuleSpec
    precision: float
    positives: float = np.inf  # more real objects than this are no gain
    price: float = 1.0
    charge: float = 1.0  # false objects per predicate past the first, for the flukes that a search finds
    least_surprise: float = 0.0  # of each conjunction

    @property
    def wanted(self) -> float:
        """The real objects that meet the recall target."""
        return np.inf if self.limits.max_size else self.limits.recall * self.positives

    def false(self, chance: Any, predicates: int) -> Any:
        return chance + self.charge * max(0, predicates - 1)

    def merit(self, size: Any, false: Any) -> Any:
        """Minus infinity outside the limits. Reaching the recall target outweighs any other gain."""
        allowed = (false <= (1 - self.precision) * size + _ROUNDING) & (size <= (self.limits.max_size or np.inf))
        real = np.minimum(size - false, self.positives)
        gain = real - self.price * false
        return np.where(allowed, np.where(real >= self.wanted, _TARGET_BONUS * gain, gain), -np.inf)


def length(terms: Sequence[Term]) -> int:
    return sum(map(len, terms))


@dataclass(frozen=True)
class Search:
    evidence: Evidence
    goal: Goal
    checkable: Sequence[bool]  # per source

    def run(self, start: Term | None = None) -> list[Term]:
        """The best rule found; empty when none is within the limits. `start` is a first conjunction to try."""
        limits, levels = self.goal.limits, pair_levels(self.evidence.data)
        rule: list[Term] = []
        while len(rule) < limits.max_terms and length(rule) < limits.max_predicates and not self._complete(rule):
            order = min(limits.max_order, limits.max_predicates - length(rule))
            candidates = self._singles(rule)
            seeds = [candidates[0], *best_pairs(self.evidence, rule, levels)]
            if start and not rule:
                seeds.append(start)
            for seed in seeds:
                if len(seed) <= order:
                    candidates += grow(self.evidence, seed, rule, order)
            best = self._best_addition(rule, candidates)
            if best is None or self._rank(best) <= self._rank(rule):
                break
            rule = self.polish(best)
        return rule

    def polish(self, rule: list[Term]) -> list[Term]:
        """Tune every cut, then drop each predicate or conjunction that does not earn its place."""
        rule = self.tune(rule, self.goal.merit)
        while length(rule) > 1:
            shorter = [_others(rule, t) for t in range(len(rule))] if len(rule) > 1 else []
            shorter += [
                self.tune([*_others(rule, t), _without(term, source)], self.goal.merit, last_only=True)
                for t, term in enumerate(rule)
                for source in term
                if len(term) > 1
            ]
            best = max(shorter, key=self._rank)
            if self._rank(best) <= self._rank(rule):
                break
            rule = best
        return rule

    def tune(self, rule: Sequence[Term], merit: Merit, *, last_only: bool = False) -> list[Term]:
        """Move one cut at a time to its best level, until none moves."""
        rule = list(rule)
        positions = [len(rule) - 1] if last_only else range(len(rule))
        for _ in range(_SWEEPS):
            before = list(rule)
            for t in positions:
                for source in rule[t]:
                    rule[t] = {**rule[t], source: self._best_level(rule, t, source, merit)}
            if rule == before or length(rule) == 1:
                break
        return rule

    def _best_level(self, rule: list[Term], position: int, source: int, merit: Merit) -> int:
        """The best level of one cut, with all other cuts fixed; the present one unless another is better."""
        others, level = _others(rule, position), rule[position][source]
        size, chance = self.evidence.count(others)
        [added], [added_chance] = self.evidence.scan(_without(rule[position], source), others, [source])
        value = merit(size + added, self.goal.false(chance + added_chance, length(rule)))
        best = tightest_best(value)
        return best if value[best] > value[level] and added[best] else level

    def priced(self, price: float) -> Merit:
        """Real objects less `price` times the false ones, without any limit."""
        return lambda size, false: size - (1 + price) * false

    def _singles(self, rule: list[Term]) -> list[Term]:
        """The most surprising single predicates, and the best one that a reader can check."""
        gain = surprise(*self.evidence.scan({}, rule, range(self.evidence.sources)))[:, 1:]
        order = np.argsort(-gain.max(1), kind="stable").tolist()
        checkable = [source for source in order if self.checkable[source]]
        sources = order[:_MOST_SINGLES] + checkable[:1]
        return [{source: int(gain[source].argmax()) + 1} for source in dict.fromkeys(sources)]

    def _best_addition(self, rule: list[Term], candidates: list[Term]) -> list[Term] | None:
        size, chance = self.evidence.count(rule)
        found = []
        one_per_sources = {frozenset(term): term for term in candidates}  # their cuts are tuned anyway
        for term in one_per_sources.values():
            for step in _PRICE_LADDER:
                trial = [*rule, term]
                if len(term) > 1:
                    trial = self.tune(trial, self.priced(step * self.goal.price), last_only=True)
                trial = self.tune(trial, self.goal.merit, last_only=True)
                new_size, new_chance = self.evidence.count(trial)
                if surprise(new_size - size, new_chance - chance) >= self.goal.least_surprise:
                    found.append(trial)
                if len(term) == 1 or not self.goal.precision:
                    break
        return max(found, key=self._rank, default=None)

    def _complete(self, rule: list[Term]) -> bool:
        size, chance = self.evidence.count(rule)
        return bool(rule) and size - self.goal.false(chance, length(rule)) >= self.goal.wanted

    def _rank(self, rule: list[Term]) -> tuple[float, float]:
        """Of the rules that meet the targets the shortest is best; otherwise merit, discounted for length."""
        size, chance = self.evidence.count(rule)
        merit = float(self.goal.merit(size, self.goal.false(chance, length(rule))))
        opaque = sum(not self.checkable[source] for term in rule for source in term)
        brevity = 1 / length(rule) if merit > 0 and self._complete(rule) else 0
        return brevity, merit * _LENGTH_DISCOUNT ** length(rule) * _OPAQUE_DISCOUNT**opaque


def _others(rule: list[Term], position: int) -> list[Term]:
    return [*rule[:position], *rule[position + 1 :]]


def _without(term: Term, source: int) -> Term:
    return {other: level for other, level in term.items() if other != source}
