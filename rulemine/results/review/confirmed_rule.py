"""A rule over a table's columns for the class that the reviewers confirm."""

import numpy as np

from rulemine.data.view import View, evenly
from rulemine.ensemble.levels import ladder, to_levels
from rulemine.pool.scorer import score_all
from rulemine.rules.conclusion import Conclusion, Tradeoff
from rulemine.rules.description import describing_terms
from rulemine.rules.evidence import Objects
from rulemine.rules.sources import Source, column_sources
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval

_LEAST_CHANCE = 0.4  # of a row in the class. The model takes unreviewed rows for ordinary, so its half is a little less
_MOST_SOURCES = 60  # the most telling tests; the search's time grows with their square
_SCREENED_ROWS = 5_000  # of the class, and again of the others


def confirmed_rule(
    view: View, chance: np.ndarray, confirmed: np.ndarray, rejected: np.ndarray, limits: RuleSpec
) -> Conclusion | None:
    """`chance` is each row's of being confirmed. The verdicts chose the rule, so it claims nothing about them."""
    size = max(len(confirmed), int((chance >= _LEAST_CHANCE).sum()))
    top = chance >= np.sort(chance)[-min(size, limits.max_size or size)]
    wanted, priority = top.copy(), chance.copy()
    wanted[confirmed], wanted[rejected] = True, False
    priority[confirmed] += 1

    sources = _telling(column_sources(view), view, wanted)
    scores = score_all([source.scorer for source in sources], view)
    levels = to_levels(scores, np.array([ladder(row) for row in scores]))
    found = describing_terms(levels, priority, wanted, limits, checkable=[True] * len(sources))
    if not found:
        return None
    terms = [[sources[s].predicate(view, levels[s] >= level) for s, level in term.items()] for term in found]
    outside, sought = float((Objects.of(levels).mask(found) & ~top).sum()), float(top.sum())
    return Conclusion(
        terms=terms,
        values={sources[s].label: sources[s].values(view) for term in found for s in term},
        scorers=[],
        basis="ranking",
        false=Interval(outside, outside, outside),
        sought=Interval(sought, sought, sought),
        confidence=np.full(view.size, np.nan),
        tradeoff=Tradeoff("rule", np.empty(0, int), np.empty(0)),
        planned=None,
    )


def _telling(sources: list[Source], view: View, wanted: np.ndarray) -> list[Source]:
    """The tests with a cut that most of the class passes and most of the others fail."""
    if len(sources) <= _MOST_SOURCES:
        return sources
    scorers = [source.scorer for source in sources]
    inside, outside = (
        np.sort(np.nan_to_num(score_all(scorers, view.take(rows[evenly(len(rows), _SCREENED_ROWS)])), nan=-np.inf))
        for rows in (np.flatnonzero(wanted), np.flatnonzero(~wanted))
    )
    separation = [
        (np.searchsorted(others, own) / max(len(others), 1) - np.searchsorted(own, own) / len(own)).max()
        for own, others in zip(inside, outside, strict=True)
    ]
    return [sources[i] for i in np.sort(np.argsort(separation, kind="stable")[-_MOST_SOURCES:])]
