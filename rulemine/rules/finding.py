"""What a search for a rule starts from, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer
from rulemine.rules.evidence import Evidence, Term
from rulemine.rules.planning import Theory
from rulemine.rules.search import Goal, Search, length
from rulemine.rules.sources import Source
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval, false_objects

_FALLBACK_PRECISIONS = (0.8, 0.7, 0.6, 0.5)  # below a half, a rule would be wrong more often than right
_SHELLS = (0.35, 0.5, 0.7, 1)  # of each predicate's objects. More shells would hold too few null rows to count
_TRADEOFF_FACTORS = np.geomspace(1 / 4, 4, 25)  # likewise; further out a rule describes something else


@dataclass(frozen=True)
class Problem:
    view: View
    null: Null
    sources: Sequence[Source]
    ladders: np.ndarray  # [source, level]
    levels: np.ndarray  # [source, object]
    kept: Sequence[Scorer]  # the selected scorers
    weights: np.ndarray
    scores: np.ndarray  # [kept scorer, object]
    combined: np.ndarray
    limits: RuleSpec
    executor: Executor
    handicap: float | None = None  # of the last kept scorer, if it is a complement

    def search(self, evidence: Evidence, goal: Goal) -> Search:
        return Search(evidence, goal, [source.scorer.family.checkable for source in self.sources])

    def best_rule(self, evidence: Evidence, goal: Goal, start: Term | None = None) -> list[Term]:
        """The rule at the precision asked for, or failing that at the highest lower one that has a rule."""
        for precision in [goal.precision, *(p for p in _FALLBACK_PRECISIONS if p < goal.precision)]:
            price = min(goal.price, precision / (1 - precision))
            if rule := self.search(evidence, replace(goal, precision=precision, price=price)).run(start):
                return rule
        return []


@dataclass(frozen=True)
class Finding:
    terms: list[Term]
    evidence: Evidence
    basis: Literal["null", "ranking"]
    sought: Interval  # the positives, or for basis "ranking" the top of the ranking that the rule describes
    theory: Theory

    def false(self, terms: Sequence[Term] | None = None) -> Interval:
        """The false objects in the rule, or in some of its conjunctions."""
        terms = self.terms if terms is None else terms
        size, chance = self.evidence.count(terms)
        if self.basis == "ranking":
            return Interval(chance, chance, chance)  # counted, not estimated
        return false_objects(size, self.evidence.false_by_sample(terms), length(terms) - 1)

    def confidence(self) -> np.ndarray:
        """For each object the share of real ones among objects like it; NaN where the null cannot say."""
        confidence = np.full(self.evidence.data.levels.shape[1], np.nan)
        if self.basis == "null":
            for term in self.terms:
                confidence = np.fmax(confidence, self._shell_confidence(term))
        return confidence

    def tradeoff(self) -> tuple[np.ndarray, np.ndarray]:
        """Sizes and false objects of longer and shorter lists, from the rule with all its cuts moved."""
        lists = {}
        for factor in _TRADEOFF_FACTORS:
            moved = [self._moved(term, factor) for term in self.terms]
            size, chance = self.evidence.count(moved)
            lists[size] = chance + length(moved) - 1 if self.basis == "null" else chance
        sizes = sorted(set(lists) - {0})
        return np.array(sizes), np.array([lists[size] for size in sizes])

    def _shell_confidence(self, term: Term) -> np.ndarray:
        """By how far inside a conjunction's cuts each object lies. The mean over its objects is its precision."""
        from scipy.optimize import isotonic_regression  # slow to import, and few runs get here

        nested = [[self._moved(term, factor)] for factor in _SHELLS[:-1]] + [[term]]
        by_size = {self.evidence.data.count(terms): terms for terms in nested}  # of equal lists, the loosest cuts
        shells = [terms for size, terms in by_size.items() if size]
        sizes, chance = np.transpose([self.evidence.count(terms) for terms in shells])
        in_shell = np.diff(sizes, prepend=0)
        false_share = isotonic_regression(np.diff(chance, prepend=0) / in_shell, weights=in_shell).x
        false_share += (self.false([term]).estimate - chance[-1]) / sizes[-1]  # the charge for the search
        confidence = np.full(self.evidence.data.levels.shape[1], np.nan)
        for shell, share in zip(shells[::-1], false_share[::-1], strict=True):
            confidence[self.evidence.data.mask(shell)] = np.clip(1 - share, 0, 1)
        return confidence

    def _moved(self, term: Term, factor: float) -> Term:
        """With each cut where about `factor` times as many objects meet it."""
        reaching = self.evidence.data.scan({}, [], range(self.evidence.sources))
        return {
            source: 1 + int(np.abs(reaching[source, 1:] - factor * reaching[source, level]).argmin())
            for source, level in term.items()
        }
