"""The chosen vote as a rule in the data's own units, with the claims about it."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

import numpy as np

from rulemine.data.view import TableView
from rulemine.engines.panel.ballot import Ballot, Belief, Test
from rulemine.engines.panel.inquiry import Inquiry
from rulemine.engines.panel.null import PanelNull
from rulemine.rules.conclusion import Conclusion, Planned, SourceRates, Tradeoff
from rulemine.rules.predicate import Predicate, plain_predicates, shortest_between
from rulemine.rules.simplify import expansion
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval, false_objects
from rulemine.stats.theory import Plan

_ROUNDING = 0.001  # of a cut that a whole top list passes, so that it needs no more than four digits


def conclude_vote(
    inquiry: Inquiry, ballot: Ballot, belief: Belief, null: PanelNull, view: TableView, limits: RuleSpec
) -> Conclusion:
    assert inquiry.basis is not None
    values = {f"column:{name}": row for name, row in zip(view.names, view.values, strict=True)}
    terms = _terms(inquiry, ballot, view, limits)
    tested = {test.source: values[test.source] for test in plain_predicates(terms)}
    tested |= {vote.source: vote.votes(values) for term in terms for vote in term if vote.tests}

    membership, listed = inquiry.membership, ballot.selects(inquiry.panel).any(0)
    doubted, excess = float((1 - membership[listed]).sum()), inquiry.excess
    if inquiry.basis == "null":
        false, sought = _false_objects(inquiry, ballot, null, int(listed.sum()), doubted), excess.count
        confidence, false_in_tops = membership[: view.size], excess.false
    else:
        top = belief.positives
        false, sought = Interval(doubted, doubted, doubted), Interval(top, top, top)
        confidence, false_in_tops = np.full(view.size, np.nan), np.maximum(excess.size - top, 0)
    rows = excess.size <= view.size
    return Conclusion(
        terms=terms,
        values=tested,
        scorers=[],
        basis=inquiry.basis,
        false=false,
        sought=sought,
        confidence=confidence,
        tradeoff=Tradeoff("ranking", excess.size[rows], false_in_tops[rows]),
        planned=_planned(ballot, belief, view.names),
    )


def _false_objects(inquiry: Inquiry, ballot: Ballot, null: PanelNull, size: int, doubted: float) -> Interval:
    """Counted on null samples that nothing before has seen, and no fewer than the ranking itself doubts."""
    shares = [ballot.selects(inquiry.panel, null.borrow(index)).any(0).mean() for index in range(null.count)]
    counts = np.array(shares) * len(inquiry.chance.negatives)
    return false_objects(size, counts + max(0.0, doubted - counts.mean()), 0)


def _planned(ballot: Ballot, belief: Belief, names: Sequence[str]) -> Planned:
    """A vote is short for all conjunctions of `needed` tests, so that is the plan's order."""
    rates = [SourceRates(f"column:{names[test.expert]}", test.eps_x, test.eps_y) for test in ballot.tests]
    plan = Plan(ballot.needed, comb(len(rates), ballot.needed), ballot.precision, ballot.recall)
    eps_x, eps_y = np.mean([(rate.eps_x, rate.eps_y) for rate in rates], axis=0).tolist()
    return Planned(belief.alpha, eps_x, eps_y, plan, rates, grid=[])


def _terms(inquiry: Inquiry, ballot: Ballot, view: TableView, limits: RuleSpec) -> list[list[Predicate]]:
    """A vote for each side. One that is a plain conjunction or union is written as such, if the limits allow."""
    signed = any(inquiry.panel.signed[test.expert] for test in ballot.tests)
    votes = []
    for side in range(2 if signed else 1):
        tests = tuple(_predicate(inquiry, test, side, view) for test in ballot.tests)
        votes.append(Predicate(f"votes:{side + 1}", ">=", ballot.needed, tests=tests))
    if ballot.needed in (1, len(ballot.tests)):
        plain = [term for vote in votes for term in expansion(vote)]
        short = sum(map(len, plain)) <= limits.max_predicates and ballot.needed <= limits.max_order
        if len(ballot.tests) == 1 or (short and len(plain) <= limits.max_terms):
            return plain
    return [[vote] for vote in votes]


def _predicate(inquiry: Inquiry, test: Test, side: int, view: TableView) -> Predicate:
    """With the roundest cut that passes the same objects, and for a signed score the same on both sides."""
    panel, expert = inquiry.panel, test.expert
    scores = panel.sided[:, expert][:, ~np.isnan(panel.scores[expert])]
    below = scores[(scores < test.cut) & ((scores >= 0) | ~panel.signed[expert])]
    failing = below.max() if len(below) else test.cut - _ROUNDING * abs(test.cut)
    cut = shortest_between(failing, test.cut) if failing < test.cut else test.cut
    downward = (view.columns[expert].suspect == "low") != (inquiry.orientation[expert] < 0)
    if downward or (side and panel.signed[expert]):
        found = Predicate(f"column:{view.names[expert]}", "<=", 0.0 - cut)
    else:
        found = Predicate(f"column:{view.names[expert]}", ">=", cut + 0.0)
    return replace(found, top=int(found.holds(view.values[expert]).sum()))
