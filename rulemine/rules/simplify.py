"""Logical simplification of a rule. It selects the same objects afterwards, on any data.

sympy's `simplify_logic` is exponential in the predicates and knows nothing of nested thresholds. So sympy's SAT
solver is asked, for each predicate and conjunction in turn, whether the rule could differ without it. A rule has no
negations, so propagation settles most of these questions. A small vote enters them as its expansion, and a large one
as a whole.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, permutations
from math import comb

import numpy as np

from rulemine.rules.predicate import Predicate, Terms, plain_predicates, term_masks

_LARGEST_EXPANSION = 70  # conjunctions, as of 4 out of 8; sympy takes a second to read a few hundred


def simplify(terms: Terms) -> list[list[Predicate]]:
    """The rule without the predicates and conjunctions that the others make needless.

    Args:
        terms: The rule as the search found it.

    >>> from rulemine.rules.predicate import formula
    >>> high, higher, old = Predicate("c:x", ">=", 5), Predicate("c:x", ">=", 9), Predicate("c:age", ">=", 60)
    >>> formula(simplify([[high], [higher, old]]))
    'x >= 5'
    """
    rule = [list(dict.fromkeys(term)) for term in terms]
    predicates = list(plain_predicates(rule))
    if len({predicate.source for predicate in predicates}) == len(predicates):
        return rule  # nothing can imply anything, and sympy is slow to import
    rule = _without_redundancy(rule)
    merged = _merge_categories(rule)
    return rule if merged is None else simplify(merged)


def arranged(terms: Terms, values: Mapping[str, np.ndarray]) -> list[list[Predicate]]:
    """With the largest conjunction first, and in each the most selective predicate first."""

    def counted(predicate: Predicate) -> Predicate:
        return replace(predicate, top=int(predicate.selects(values).sum()))

    sizes = term_masks(terms, values, len(next(iter(values.values())))).sum(1)
    return [sorted(map(counted, terms[t]), key=lambda p: p.top) for t in np.argsort(-sizes, kind="stable")]


def expansion(vote: Predicate) -> list[list[Predicate]]:
    """The disjunction that "at least k of these" is short for: every conjunction of k of its tests."""
    return [list(tests) for tests in combinations(vote.tests, int(vote.value))]


def _without_redundancy(rule: list[list[Predicate]]) -> list[list[Predicate]]:
    from sympy import And, Implies, Not, Or, Symbol, satisfiable

    outer = [predicate for term in rule for predicate in term]
    small_votes = [p for p in outer if p.tests and comb(len(p.tests), int(p.value)) <= _LARGEST_EXPANSION]
    named = dict.fromkeys([*outer, *plain_predicates([small_votes])])
    symbols = {predicate: Symbol(f"p{i}") for i, predicate in enumerate(named)}
    facts = [Implies(symbols[a], symbols[b]) for a, b in permutations(symbols, 2) if a.implies(b)]
    for vote in small_votes:
        facts += [Implies(And(*map(symbols.get, tests)), symbols[vote]) for tests in expansion(vote)]
        # If k of N tests hold, then among any N - k + 1 of them one does.
        others = combinations(vote.tests, len(vote.tests) - int(vote.value) + 1)
        facts += [Implies(symbols[vote], Or(*map(symbols.get, tests))) for tests in others]

    def covered(term: list[Predicate], by: list[list[Predicate]]) -> bool:
        escapes = [Or(*(Not(symbols[p]) for p in other)) for other in by]
        return not satisfiable(And(*facts, *(symbols[p] for p in term), *escapes))

    for t in range(len(rule)):
        for predicate in list(rule[t]):
            if (rest := [p for p in rule[t] if p != predicate]) and covered(rest, rule):
                rule[t] = rest
    for t in reversed(range(len(rule))):
        if covered(rule[t], [*rule[:t], *rule[t + 1 :]]):
            del rule[t]
    return rule


def _merge_categories(rule: list[list[Predicate]]) -> list[list[Predicate]] | None:
    """Join the first two conjunctions that differ only in the categories of one column."""
    for (i, first), (j, second) in combinations(enumerate(rule), 2):
        mine, theirs = [p for p in first if p not in second], [p for p in second if p not in first]
        if len(mine) != 1 or len(theirs) != 1:
            continue
        (own,), (other,) = mine, theirs
        if own.op == other.op == "in" and own.source == other.source:
            joined = replace(own, value=tuple(dict.fromkeys(own.value + other.value)))
            return [*rule[:i], [joined if p == own else p for p in first], *rule[i + 1 : j], *rule[j + 1 :]]
    return None
