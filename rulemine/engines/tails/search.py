"""The rule for a class that shows in each good scorer's own tail: the top of the ranking, in a few predicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from rulemine.engines.tails.halves import Half
from rulemine.ensemble.levels import RUNGS
from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.rules.finding import Problem
from rulemine.rules.growth import surprise
from rulemine.rules.search import Goal, Search, length

_FALLBACK_PRECISIONS = (0.8, 0.7, 0.6, 0.5)  # below a half, a rule would be wrong more often than right
_LEAST_SURPRISE = 4.0  # of a conjunction: about four objects that chance does not come near
# A rule may take objects that rank a tenth too low for the list, but only one in 25 of its objects from further down.
_REACH, _MOST_STRAYS = 1.1, 0.04
_OUTSIDE = 0.5  # the cost of an object from below the top, against 1 for one in it; at 1, rules come out short
_READABLE_SHARE = 0.95  # of the real objects in the top of the ranking; a rule that is easy to check may lose the rest


@dataclass(frozen=True, eq=False)
class _Strays(Objects):
    """Objects that rank too low for the list. Each weighs as much as `penalty` false ones."""

    penalty: float = 1.0

    def count(self, terms: Sequence[Term]) -> int:
        return round(self.penalty * super().count(terms))

    def scan(self, term: Term, others: Sequence[Term], sources: Sequence[int]) -> np.ndarray:
        return self.penalty * super().scan(term, others, sources)


@dataclass(frozen=True)
class TopSearch:
    """The length of the list is chosen on the ranking, and the rule then describes that top."""

    problem: Problem
    places: np.ndarray  # each object's rank, with ties at their last place
    half: Half  # all that the search may see of the null samples
    evidence: Evidence  # against that half
    required: Term  # what every object on the list has to meet

    def run(self, positives: float, start: Term) -> list[Term]:
        """The rule at the precision asked for, or failing that at the highest lower one that has a rule."""
        limits = self.problem.limits
        for precision in [limits.precision, *(p for p in _FALLBACK_PRECISIONS if p < limits.precision)]:
            price = min(1, precision / (1 - precision))  # a list grows while its next objects are more real than false
            if rule := self._at(Goal(limits, precision, positives, price, least_surprise=_LEAST_SURPRISE), start):
                return rule
        return []

    def of_only(self, wanted: np.ndarray) -> list[Term]:
        """The rule for objects that stand out each by itself, however few they are."""
        limits, evidence = self.problem.limits, replace(self.evidence, doubted=self.evidence.data.only(~wanted))
        return self._search(evidence, Goal(limits, limits.precision, float(wanted.sum()))).run()

    def _at(self, goal: Goal, start: Term) -> list[Term]:
        # A rule cut exactly at the precision asked for would miss it on the other half every second time.
        doubt = self.half.doubt(int(np.argmax(_merit(goal, self.half.size, self.half.false))))
        goal = replace(goal, precision=1 - (1 - goal.precision) / doubt)
        merits = _merit(goal, self.half.size, self.half.false)
        best = int(np.argmax(merits))
        if merits[best] <= 0:
            return []
        too_low = self.places > _REACH * self.half.size[best]
        if pair := self._readable(goal, self.places <= self.half.size[best], too_low):
            size, false = self.evidence.count([pair])
            if size - false >= _READABLE_SHARE * (self.half.size[best] - self.half.false[best]):
                return [pair]
        low = self.evidence.data.only(too_low)
        strays = _Strays(low.levels, low.counted, penalty=(1 - goal.precision) / _MOST_STRAYS)
        return self._with_required(self._search(replace(self.evidence, doubted=strays), goal).run(start))

    def _search(self, evidence: Evidence, goal: Goal) -> Search:
        scorers = [source.scorer for source in self.problem.sources]
        return Search(evidence, goal, [scorer.rule_only or scorer.family.checkable for scorer in scorers])

    def _readable(self, goal: Goal, top: np.ndarray, too_low: np.ndarray) -> Term | None:
        """Of all pairs of cuts on two scorers that are there for the rule, the allowed one that fits the top best."""
        if min(goal.limits.max_order, goal.limits.max_predicates) < 2:
            return None
        data, chance, best, found = self.problem.levels, self.evidence.chance.levels, 0.0, None
        for pair in combinations([i for i, source in enumerate(self.problem.sources) if source.scorer.rule_only], 2):
            first, second = pair
            size = _reaching_both(data[first], data[second])
            false = self.evidence.weight * _reaching_both(chance[first], chance[second])
            inside = _reaching_both(data[first, top], data[second, top])
            merit = np.where(_merit(goal, size, false) > 0, inside - _OUTSIDE * (size - inside), -np.inf)
            merit[_reaching_both(data[first, too_low], data[second, too_low]) > _MOST_STRAYS * size] = -np.inf
            merit[: self.required.get(first, 1)] = merit[:, : self.required.get(second, 1)] = -np.inf
            if merit.max() > best:
                tightest = np.argwhere(merit == merit.max())[-1]
                best, found = merit.max(), dict(zip(pair, tightest.tolist(), strict=True))
        return found

    def _with_required(self, rule: list[Term]) -> list[Term]:
        """The required predicates go into each conjunction that would break them, where the limits leave room."""
        limits, data = self.problem.limits, self.evidence.data
        tightened = []
        for term in rule:
            both = term | {source: max(level, term.get(source, 0)) for source, level in self.required.items()}
            needed = data.count([both]) < data.count([term]) and len(both) <= limits.max_order
            tightened.append(both if needed else term)
        if length(tightened) > limits.max_predicates:
            return rule
        return [term for term in tightened if data.count([term])]


def _merit(goal: Goal, size: np.ndarray, false: np.ndarray) -> np.ndarray:
    return np.where(surprise(size, false) >= goal.least_surprise, goal.merit(size, false), -np.inf)


def _reaching_both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`[level of the first, level of the second]`: how many objects reach both."""
    counts = np.bincount(first.astype(np.uint16) * RUNGS + second, minlength=RUNGS**2).reshape(RUNGS, RUNGS)
    return counts[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1]
