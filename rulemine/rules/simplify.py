"""Logical simplification of a rule. It selects the same objects afterwards, on any data.

sympy's `simplify_logic` is exponential in the predicates and knows nothing of nested thresholds. So sympy's SAT
solver is asked, for each predicate and conjunction in turn, whether the rule could differ without it. A rule has no
negations, so these questions are settled by propagation alone and cannot hang.
"""

from dataclasses import replace
from itertools import combinations, permutations

from rulemine.rules.predicate import Predicate, Terms


def simplify(terms: Terms) -> list[list[Predicate]]:
    rule = [list(dict.fromkeys(term)) for term in terms]
    predicates = [predicate for term in rule for predicate in term]
    if len({predicate.source for predicate in predicates}) == len(predicates):
        return rule  # nothing can imply anything, and sympy is slow to import
    rule = _without_redundancy(rule)
    merged = _merge_categories(rule)
    return rule if merged is None else simplify(merged)


def _without_redundancy(rule: list[list[Predicate]]) -> list[list[Predicate]]:
    from sympy import And, Implies, Not, Or, Symbol, satisfiable

    symbols = {p: Symbol(f"p{i}") for i, p in enumerate(dict.fromkeys(p for term in rule for p in term))}
    facts = [Implies(symbols[a], symbols[b]) for a, b in permutations(symbols, 2) if a.implies(b)]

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
        if len(mine) == len(theirs) == 1 and mine[0].op == theirs[0].op == "in" and mine[0].source == theirs[0].source:
            joined = replace(mine[0], value=tuple(dict.fromkeys(mine[0].value + theirs[0].value)))
            return [*rule[:i], [joined if p == mine[0] else p for p in first], *rule[i + 1 : j], *rule[j + 1 :]]
    return None
