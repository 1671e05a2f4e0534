"""What each expert's rank says about an object: a latent class model, fitted by expectation and maximisation.

Given the class, experts that are no copies are taken as independent. An expert's evidence, the log likelihood ratio of
its rank, is a straight line in the rank's height. The slope says how much the expert sees, and is learnt from its
agreement with other groups alone. An object's score is the sum of its evidence, on the better of two sides if experts
are signed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, logsumexp, ndtri

from rulemine.engines.panel.copies import Groups
from rulemine.engines.panel.panel import CLEAR, Panel, share_above, standard_score

_FIRST_SHARE = 0.05  # of the objects, taken as the class to start from; the fit moves it freely
_LARGEST_SHARE = 0.4  # the class is a minority, or its top could not be told from its bottom
_ROUNDS, _SETTLED = 40, 0.003  # the fit ends when no slope moves by more
_NEWTON_STEPS = 4  # in each round, which starts from the last round's lines
_BINS_PER_UNIT = 4  # of height; the log odds are nearly constant within a bin
# The prior of a slope, as mean and precision. A slope of 1 is an expert that shifts the class by about one standard
# deviation. The precision is that of some ten positives, so it matters only to short lists, which it keeps from luck.
_USUAL_SLOPE, _PRIOR_PRECISION = 1.0, 10.0
_FAINT = 0.3  # of the proven experts' median slope; an unproven expert below it had the chance to show more


@dataclass(frozen=True, eq=False)
class Model:
    evidence: np.ndarray  # [side, expert, object]; 0 where the object was not measured, and for a dropped expert
    shares: np.ndarray  # [expert]: the part of its evidence that counts; less than 1 among copies, 0 if dropped
    support: np.ndarray  # [expert]: its agreement with the other groups, in standard errors
    posterior: np.ndarray  # [side, object]: the chance of being in the class, if all agreement is due to it

    @property
    def proven(self) -> np.ndarray:
        """The kept experts that clearly agree with other groups."""
        return (self.support > CLEAR) & (self.shares > 0)

    def explains_agreement(self, groups: Groups) -> bool:
        """Whether different groups are unrelated within the class and outside it, as the model takes them to be."""
        if not self.proven.any():
            return False
        pairs = ~groups.together * np.outer(self.shares, self.shares)
        negative = (self.evidence[0], 1 - self.posterior.sum(0))
        for evidence, inside in [negative, *zip(self.evidence, self.posterior, strict=True)]:
            residual = evidence - (evidence @ inside / max(inside.sum(), 1))[:, None]
            if standard_score(inside * (residual * (pairs @ residual)).sum(0)) > CLEAR:
                return False
        return True

    def by_side(self, borrowed: np.ndarray | None = None) -> np.ndarray:
        """`[side, object]`: the summed evidence, of the objects or of ones that are `borrowed[expert, object]`."""
        if borrowed is None:
            borrowed = np.broadcast_to(np.arange(self.evidence.shape[2]), self.evidence.shape[1:])
        total = np.zeros((len(self.evidence), borrowed.shape[1]))
        for expert in np.flatnonzero(self.shares):
            total += self.shares[expert] * self.evidence[:, expert].take(borrowed[expert], axis=1)
        return total

    def score(self, borrowed: np.ndarray | None = None) -> np.ndarray:
        """The log likelihood ratio of the class, on the better side."""
        return self.by_side(borrowed).max(0)

    @property
    def weights(self) -> np.ndarray:
        """Each expert's part in the lead that the class has over the other objects."""
        inside = np.einsum("seo,so->e", self.evidence, self.posterior) / self.posterior.sum()
        lead = self.shares * np.maximum(inside - self.evidence.mean((0, 2)), np.finfo(float).eps)
        return lead / lead.sum()


class _Heights(NamedTuple):
    """How high each object stands with each expert, and the same in bins, so that a line is fitted to few points."""

    height: np.ndarray  # [side, expert, object]
    known: np.ndarray  # [side, expert, object]
    bin: np.ndarray  # [side, expert, object]; bin 0 holds the gaps, and counts for nothing
    size: np.ndarray  # [expert, bin]
    middle: np.ndarray  # [expert, bin]


def fit_model(panel: Panel, groups: Groups) -> Model:
    heights = _heights(panel)
    plain = _unweighted(heights, groups)
    if groups.count == 1:
        return plain
    model, slopes = _fit(heights, groups, plain.posterior)
    proven = (model.support > CLEAR) & (slopes > 0)
    if not proven.any():
        return Model(plain.evidence, plain.shares, model.support, plain.posterior)
    kept = proven | (slopes > _FAINT * np.median(slopes[proven]))
    return Model(model.evidence * kept[:, None], groups.shares(kept), model.support, model.posterior)


def _heights(panel: Panel) -> _Heights:
    """The mean of a rank's normal quantile and of its logarithm, as in Stouffer's method and in the rank product.

    The first suits a class that is shifted as a whole, and the second one of which each expert sees only a part.
    """
    above = np.stack([share_above(panel.sided[:, expert]) for expert in range(panel.experts)], axis=1)
    known, height = ~np.isnan(above), np.nan_to_num(-(ndtri(above) + np.log(above)) / 2)
    bins = np.where(known, 1 + ((height - height.min()) * _BINS_PER_UNIT).astype(np.intp), 0)
    size = _by_bin(bins, known)
    return _Heights(height, known, bins, size, _by_bin(bins, height) / np.maximum(size, 1))


def _by_bin(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    count = bins.max() + 1
    return np.array([np.bincount(bins[:, e].ravel(), values[:, e].ravel(), count) for e in range(bins.shape[1])])


def _unweighted(heights: _Heights, groups: Groups) -> Model:
    """Every group counts the same: the start of the fit, and the result where agreement teaches nothing."""
    mean = (heights.size * heights.middle).sum(1) / heights.size.sum(1)
    evidence = (heights.height - mean[:, None]) * heights.known
    shares = groups.shares(np.ones(len(mean)))
    total = np.einsum("seo,e->so", evidence, shares)
    best = total.max(0)
    # Objects that nobody lists tie for last, and are never part of the start.
    top = (best >= np.quantile(best, 1 - _FIRST_SHARE)) & ((best > best.min()) | (best == best.max()))
    return Model(evidence, shares, np.zeros(len(mean)), top * np.exp(total - logsumexp(total, axis=0)))


def _fit(heights: _Heights, groups: Groups, posterior: np.ndarray) -> tuple[Model, np.ndarray]:
    shares, sides = groups.shares(np.ones(len(groups.number))), len(posterior)
    lines = np.tile([logit(_FIRST_SHARE), 0.0], (len(shares), 1))  # [expert, (intercept, slope)]
    seen = np.repeat(posterior[:, None], len(shares), axis=1)
    copied = np.flatnonzero(groups.together.sum(1) > 1).tolist()
    for _ in range(_ROUNDS):
        positives = _by_bin(heights.bin, seen * heights.known)
        before, lines = lines, _fit_lines(heights, positives, lines)
        evidence = _evidence(heights, positives, lines)
        share = np.clip(posterior.sum(0).mean(), 1 / posterior.shape[1], _LARGEST_SHARE)
        odds = np.einsum("seo,e->so", evidence, shares) + logit(share) - np.log(sides)
        posterior = _posterior(odds)
        seen[:] = posterior[:, None]
        for expert in copied:  # it is judged as if it alone spoke for its group
            seen[:, expert] = _posterior(odds - _of_group(evidence, groups, shares, expert) + evidence[:, expert])
        if np.abs(lines - before)[:, 1].max() < _SETTLED:
            break
    support = [
        _support(heights, e, _posterior(odds - _of_group(evidence, groups, shares, e))) for e in range(len(shares))
    ]
    return Model(evidence, shares, np.array(support), posterior), lines[:, 1]


def _fit_lines(heights: _Heights, positives: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Each expert's logistic regression of the class on height, by Newton's method."""
    basis = np.stack([np.ones(heights.middle.shape), heights.middle], axis=2)  # [expert, bin, coefficient]
    prior = np.array([1e-6, _PRIOR_PRECISION])  # the intercept is free
    for _ in range(_NEWTON_STEPS):
        chance = expit(np.einsum("ebc,ec->eb", basis, lines))
        gradient = np.einsum("ebc,eb->ec", basis, positives - heights.size * chance)
        gradient -= prior * (lines - [0, _USUAL_SLOPE])
        curvature = np.einsum("ebc,eb,ebd->ecd", basis, heights.size * chance * (1 - chance), basis) + np.diag(prior)
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        lines = lines + step / np.maximum(np.abs(step).max(1, keepdims=True), 1)  # a long step would overshoot
    return lines


def _evidence(heights: _Heights, positives: np.ndarray, lines: np.ndarray) -> np.ndarray:
    intercepts, slopes = lines.T
    base = logit((positives.sum(1) + 0.5) / (heights.size.sum(1) + 1))
    speaks = heights.known & (slopes > 0)[:, None]
    return ((intercepts - base)[:, None] + slopes[:, None] * heights.height) * speaks


def _of_group(evidence: np.ndarray, groups: Groups, shares: np.ndarray, expert: int) -> np.ndarray:
    """`[side, object]`: the evidence of this expert and its copies."""
    members = groups.together[expert]
    return np.einsum("seo,e->so", evidence[:, members], shares[members])


def _posterior(odds: np.ndarray) -> np.ndarray:
    """From each side's log odds against being a negative."""
    ratio = np.exp(np.minimum(odds, 500))
    return ratio / (1 + ratio.sum(0))


def _support(heights: _Heights, expert: int, by_others: np.ndarray) -> float:
    known = heights.known[:, expert]
    height, opinion = heights.height[:, expert][known], by_others[known]
    return float(standard_score((height - height.mean()) * (opinion - opinion.mean())))
