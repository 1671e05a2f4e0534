"""The experts' scores as one matrix: higher is better, and each gap has a meaning."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

# Standard errors from which a relation between experts is believed. Chance passes it once in 700 tries, so a panel of
# dozens is seldom misread.
CLEAR = 3.0
SKEWED = 4.5  # the joint skewness of a few hundred objects of noise passes this about once in 2,000
_UNTIED = 0.8  # distinct values, as a share of all: what rounding to a few digits leaves


@dataclass(frozen=True, eq=False)
class Panel:
    """`scores[expert, object]`, with NaN for a gap. Objects of the universe that nobody listed come last."""

    scores: np.ndarray
    signed: np.ndarray  # [expert]: both ends are of interest
    stated: np.ndarray  # [expert]: the spec gives its direction
    top_list: np.ndarray  # [expert]: its gaps mean "not listed", and not "not measured"
    p_values: np.ndarray  # [expert]: its score is minus a p-value, or if it is signed -log10 of one

    @property
    def experts(self) -> int:
        return len(self.scores)

    @property
    def size(self) -> int:
        return self.scores.shape[1]

    @cached_property
    def unlisted(self) -> np.ndarray:
        return np.asarray(np.isnan(self.scores) & self.top_list[:, None])

    @property
    def shows_only_tops(self) -> bool:
        """Whether no expert orders the objects that it rates low. A column of 0 and 1 is a set, too."""
        two_values = [len(np.unique(scores[~np.isnan(scores)])) <= 2 for scores in self.scores]
        return bool((self.top_list | two_values).all())

    @cached_property
    def filled(self) -> np.ndarray:
        """The scores with what a top list leaves out at its least interesting: last, or zero if it is signed."""
        lowest = np.nextafter(np.nanmin(self.scores, axis=1), -np.inf)
        return np.where(self.unlisted, np.where(self.signed, 0.0, lowest)[:, None], self.scores)

    @cached_property
    def folding(self) -> np.ndarray:
        """`[expert, other]`: the correlation of an unsigned expert with the other's distance from its middle.

        It is 0 unless it is twice their plain correlation. A two-sided p-value is such a fold of its test statistic.
        """
        ranks = normal_ranks(self.filled)
        plain, sizes = unit_rows(ranks), unit_rows(normal_ranks(np.where(np.isnan(self.filled), np.nan, np.abs(ranks))))
        folded = np.abs(plain @ sizes.T)
        is_fold = (folded > 2 * np.abs(plain @ plain.T)) & ~self.signed[:, None]
        return np.where(is_fold & (folded * np.sqrt(self.size) > CLEAR), folded, 0)

    def turned(self, orientation: np.ndarray) -> Self:
        """With the experts whose orientation is -1 read the other way round. What they did not list stays last."""
        return replace(self, scores=self.scores * orientation[:, None])


def unsigned(scores: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """`scores[expert, object]`, with those of the signed experts freed of their sign."""
    return np.where(signed[:, None], np.abs(scores), scores)


def share_above(values: np.ndarray) -> np.ndarray:
    """For each value the share of the known ones above it, ties counting half; NaN for a gap."""
    known = ~np.isnan(values)
    shares = np.full(values.shape, np.nan)
    shares[known] = (pd.Series(-values[known]).rank() - 0.5) / known.sum()
    return shares


def normal_ranks(scores: np.ndarray) -> np.ndarray:
    """Each expert's ranks as normal quantiles around a mean of 0, which is also what a gap gets."""
    quantiles = np.array([-ndtri(share_above(row)) for row in scores])
    return np.nan_to_num(quantiles - np.nanmean(quantiles, axis=1, keepdims=True))


def unit_rows(ranks: np.ndarray) -> np.ndarray:
    """Scaled so that their products are correlations."""
    return ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), np.finfo(float).tiny)


def standard_score(terms: np.ndarray) -> np.ndarray:
    """How many standard errors the sum of independent terms lies above zero, along the last axis."""
    return terms.sum(-1) / np.maximum(np.sqrt(np.square(terms).sum(-1)), np.finfo(float).tiny)


def joint_skewness(scores: np.ndarray) -> float:
    """By how many standard errors the experts agree more at the top than at the bottom. Shared noise is alike at both.

    It is the third moment of the sum of their normal ranks, less what the first moment and each expert's own ranks,
    which are fixed, account for.
    """
    varied = [row for row in scores if _is_untied(row[~np.isnan(row)])]
    if len(varied) < 2:
        return 0.0
    ranks = normal_ranks(np.array(varied))
    total = ranks.sum(0)
    fixed = np.column_stack([total, *(ranks**3)])
    return float(standard_score(total**3 - fixed @ np.linalg.lstsq(fixed, total**3)[0]))


def _is_untied(scores: np.ndarray) -> bool:
    """Ties at one end make ranks skewed by themselves."""
    return len(np.unique(scores)) > _UNTIED * len(scores)
