"""Experts that behave as copies of each other, so that their agreement is no evidence.

A small class makes experts agree at the end of their rankings. Shared data or methods make them agree throughout.
So the papers' a priori agreement is read off the part of the rankings in which two experts agree least: the upper half,
the lower half or, since a class may lie at both ends, the middle.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from rulemine.kinds.studies.panel import Panel, normal_ranks, unsigned

_COPIES = 0.7  # the correlation from which experts share half of their variance
_COPIED_LISTS = 0.9  # the same among top lists, which also order a class alike if its members differ in strength
_SHORT_LIST = 0.25  # of the objects; two such lists share few negatives, and too few objects to be halved
_ABOVE_USUAL = 0.3  # a few experts that share this much more than the rest would pass for a class of their own
_MIDDLE = 1.28  # in normal quantiles: the middle 80%, within which a correlation shrinks as it does within a half
_SURE = 4.0  # standard errors; more than for one expert, since there are many more pairs
_SAME_LIST = 0.95  # the correlation of two sets from which they differ in hardly a member


@dataclass(frozen=True)
class Groups:
    """Groups of copies. Each counts once, and an expert without copies is a group of its own."""

    number: np.ndarray  # [expert]: of its group
    likeness: np.ndarray  # [expert, expert]: the a priori correlation within groups; negative for a reversed copy

    @property
    def together(self) -> np.ndarray:
        """`[expert, expert]`: whether two experts are in one group."""
        return self.number[:, None] == self.number

    def shares(self, kept: np.ndarray) -> np.ndarray:
        """How much of each kept expert's evidence is its own: 1/n for n exact copies, more for looser ones."""
        return kept / np.maximum(np.abs(self.likeness) @ kept, 1)


class _Part(NamedTuple):
    ranks: np.ndarray  # [expert, object], and 0 outside the part
    inside: np.ndarray


def find_groups(panel: Panel, separate: np.ndarray) -> Groups:
    """`separate[expert, expert]` marks the pairs that are known to share no noise, and so are no copies."""
    likeness = np.where(separate, 0, _a_priori_correlation(panel))
    if panel.experts == 1:
        return Groups(np.zeros(1, int), likeness)
    pairs = squareform(np.abs(likeness), checks=False)
    least = min(_COPIED_LISTS if panel.top_list.all() else _COPIES, float(np.median(pairs)) + _ABOVE_USUAL)
    group = fcluster(linkage(1 - pairs, "average"), 1 - least, "distance")
    return Groups(group, likeness * (group[:, None] == group))


def _a_priori_correlation(panel: Panel) -> np.ndarray:
    ranks, known = normal_ranks(unsigned(panel.scores, panel.signed & panel.top_list)), ~np.isnan(panel.scores)
    whole = (panel.top_list & (known.mean(1) < _SHORT_LIST))[:, None]
    upper, lower = _part(ranks, known & (whole | (ranks > 0))), _part(ranks, known & (whole | (ranks <= 0)))
    middle = _part(ranks, known & (whole | (np.abs(ranks) < _MIDDLE)))
    across, within = _correlation(upper, lower), _correlation(middle, middle)
    alike = np.minimum.reduce([_correlation(upper, upper), _correlation(lower, lower), within])
    reversed_ = np.minimum.reduce([-across, -across.T, -within])
    # Within such parts, normal variables keep about the square of their correlation.
    likeness = np.sqrt(np.maximum(alike, 0)) - np.sqrt(np.maximum(reversed_, 0))
    everything = _part(normal_ranks(panel.filled), ~np.isnan(panel.filled))
    overall = _correlation(everything, everything)
    unordered = np.array([len(np.unique(row)) <= 2 for row in ranks])
    likeness = np.where((np.abs(overall) >= _SAME_LIST) & (unordered | unordered[:, None]), overall, likeness)
    folded = np.maximum(panel.folding, panel.folding.T)
    likeness = np.where(folded >= _COPIES, folded, likeness)
    np.fill_diagonal(likeness, 1)
    return np.clip(likeness, -1, 1)


def _part(ranks: np.ndarray, inside: np.ndarray) -> _Part:
    return _Part(ranks * inside, inside.astype(float))


def _correlation(first: _Part, second: _Part) -> np.ndarray:
    """`[expert, expert]`, over the objects in both parts; 0 where chance could give as much."""
    count = np.maximum(first.inside @ second.inside.T, 1)
    sum_first, sum_second = first.ranks @ second.inside.T, first.inside @ second.ranks.T
    products = first.ranks @ second.ranks.T - sum_first * sum_second / count
    squares_first = first.ranks**2 @ second.inside.T - sum_first**2 / count
    squares_second = first.inside @ second.ranks.T**2 - sum_second**2 / count
    correlation = products / np.sqrt(np.maximum(squares_first, 1e-6) * np.maximum(squares_second, 1e-6))
    return np.where(np.abs(correlation) * np.sqrt(count) > _SURE, correlation, 0)
