"""A rule that describes the top of a ranking, and above all its best ranks."""

from collections.abc import Sequence

import numpy as np

from rulemine.rules.evidence import Evidence, Objects, Term
from rulemine.rules.search import Goal, Search
from rulemine.spec.model import RuleSpec

_PRICE = 0.6  # of a row outside the top, in rows at its end, where one side is hardly stranger than the other
_MOST_COPIES = 10  # of one row; with more, a predicate would be spent on each of the first few rows


def describing_terms(
    levels: np.ndarray,
    combined: np.ndarray,
    top: np.ndarray,
    limits: RuleSpec,
    checkable: Sequence[bool],
    start: Term | None = None,
) -> list[Term]:
    """The rule that best tells the rows in the mask `top` from all others."""
    rows, budget = _repeated_by_rank(combined, top), limits.max_size
    weighted, objects = Evidence.against_rest(levels[:, rows], top[rows]), Objects.of(levels)
    room = None if budget is None else budget + len(rows) - len(top)
    while True:
        goal = Goal(limits.model_copy(update={"max_size": room}), precision=0, price=_PRICE, charge=0)
        terms = Search(weighted, goal, checkable).run(start)
        listed = objects.count(terms)
        if budget is None or listed <= budget:
            return terms
        room = max(budget, weighted.data.count(terms) - (listed - budget))  # other rows took the room of copies


def _repeated_by_rank(combined: np.ndarray, top: np.ndarray) -> np.ndarray:
    """Every row's position, and those of the top more often the better they rank. The search counts each copy.

    With the root, the best quarter of the top weighs as much as the rest of it.
    """
    copies = np.ones(len(top), int)
    ranks = np.searchsorted(np.sort(-combined[top]), -combined[top], side="right")
    copies[top] = np.minimum(np.sqrt(len(ranks) / ranks), _MOST_COPIES).round()
    return np.repeat(np.arange(len(top)), copies)
