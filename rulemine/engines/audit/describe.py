"""A short rule for the top of the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from rulemine.data.view import View
from rulemine.engines.audit.lines import Finding, find_lines, meets
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.conclusion import Conclusion, Tradeoff
from rulemine.rules.sources import Source, column_sources
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval

_PRICE = 1.5  # of a row far down the ranking, in rows at the end of the top: it wastes a review
_MOST_WORTH = 20.0  # of one row; with more, a line would be spent on each of the first few
# Cuts are round numbers, as an auditor would set them.
_CUTS = np.outer(10.0 ** np.arange(-8, 14), [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel().astype(np.float32)


@dataclass(frozen=True)
class Top:
    combined: np.ndarray
    rows: np.ndarray  # a mask
    main: np.ndarray  # for each object, the scorer that gives it most points


def describe(
    view: View, pool: Sequence[Scorer], columns: Sequence[str | None], top: Top, limits: RuleSpec
) -> Conclusion | None:
    """`columns` has for each scorer the column with its test's values, if it is a test."""
    sources = column_sources(view) if limits.predicates == "columns" else [Source(scorer) for scorer in pool]
    levels = np.array([_levels(score_all([source.scorer], view)[0]) for source in sources])
    findings = []
    for main in np.unique(top.main[top.rows]):
        own = [i for i, s in enumerate(sources) if s.scorer is pool[main] or (s.column and s.column == columns[main])]
        findings.append(Finding(top.rows & (top.main == main), own or range(len(sources))))
    terms = find_lines(levels, _worth(top), findings, limits)
    if not terms:
        return None
    listed = np.logical_or.reduce([meets(levels, term) for term in terms])
    size, outside = float(top.rows.sum()), float((listed & ~top.rows).sum())
    used = {sources[source].label: sources[source] for term in terms for source in term}
    lengths = np.unique(np.clip(np.geomspace(size / 4, 4 * size, 25).round(), 1, view.size)).astype(int)
    return Conclusion(
        terms=[[sources[s].predicate(view, levels[s] >= level) for s, level in term.items()] for term in terms],
        values={label: source.values(view) for label, source in used.items()},
        scorers=[source.scorer for source in used.values() if source.column is None],
        basis="ranking",
        false=Interval(outside, outside, outside),
        sought=Interval(size, size, size),
        confidence=np.full(view.size, np.nan),
        tradeoff=Tradeoff("ranking", lengths, np.maximum(lengths - size, 0)),
        planned=None,
    )


def _levels(scores: np.ndarray) -> np.ndarray:
    """How many of the cuts that part any rows each score reaches. A column's low side comes as negative scores."""
    cuts = _CUTS if (scores > 0).any() or not (scores < 0).any() else -_CUTS[::-1]
    reached = np.where(np.isnan(scores), 0, np.searchsorted(cuts, scores, "right"))
    occupied = np.bincount(reached) > 0
    occupied[0] = False
    return np.cumsum(occupied).astype(np.uint8)[reached]


def _worth(top: Top) -> np.ndarray:
    """With the root, the best quarter of the top is worth as much as the rest of it.

    A row that has just missed the top costs next to nothing, so that a line does not cut a scheme in two.
    """
    standing = np.sqrt(top.rows.sum() / rankdata(-top.combined, "max"))
    return np.where(top.rows, np.minimum(standing, _MOST_WORTH), -_PRICE * (1 - standing))
