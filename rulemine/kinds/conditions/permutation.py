"""The null for conditions: the labels permuted for all rows at once, within blocks, and then widened.

Permuting alone gives a null that is too narrow for real data, where hidden batches move every row a little. So the
differences between the permuted conditions are scaled until their bulk matches the bulk of the data's: the
empirical null of Efron, "Large-scale simultaneous hypothesis testing", applied to the measurements, so that every
scorer and every conjunction of scorers sees the same widening.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import factorial, prod
from typing import Self

import numpy as np

from rulemine.data.null import Null
from rulemine.errors import RulemineError
from rulemine.kinds.conditions.moments import NoisePrior, between_variance, moderated_variance, moments, noise_prior
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.limits import NOTICEABLE_WIDENING
from rulemine.notes import Note

_BULK = 0.3  # the quantile of the negatives' evidence that measures a sample's width
_PILOT_SAMPLES = 10
_ENUMERATED = 5_000  # labelings; up to this many are listed rather than drawn
_FEWEST_ROWS = 50  # with fewer, a width cannot be measured
_MOST_POSITIVES = 0.5
_PRICE = 1.5  # as in the count of positives
_LARGE_WIDENING = 1.5
_MANY = 50  # permutations; data that beats fewer than these proves little
_CONTINUUM = (
    "The conditions differ in a large share of all rows, and no group stands apart from the rest. Only changes beyond "
    "that general difference were counted, so many smaller real ones are missed. If the samples were handled in "
    "batches or pairs, give them as blocks. If a batch can be ruled out, turn off null.widen in the spec."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationNull(Null):
    view: ConditionsView
    labelings: np.ndarray
    prior: NoisePrior
    negatives: np.ndarray | None = None  # the rows on which a sample's width is measured; None is no widening
    width: float = 0.0  # of a typical permutation. Chance makes some wider than others, so each is scaled to this
    background: np.ndarray | float = 0.0  # each row's typical variance between conditions, relative to its noise
    even: bool = False  # whether the background has no log-normal factor
    seed: int

    def sample(self, index: int, size: int = 0) -> ConditionsView:
        view = replace(self.view, labels=self.labelings[index])
        if self.negatives is None:
            return view
        own, m = _width(_evidence(view, self.prior)[self.negatives], _BULK), view.shared(moments)
        factors = np.sqrt(1 + self.background * self.susceptibility(index)) * (self.width / own if own else 1)
        shift = (factors - 1) * (m.mean - m.level)
        return replace(view, values=view.values + shift.astype(np.float32)[view.labels])

    def susceptibility(self, index: int) -> np.ndarray:
        """A batch moves most rows a little and a few rows a lot, so the background has a log-normal factor."""
        if self.even:
            return np.ones(self.view.size, np.float32)
        return np.exp(np.random.default_rng([self.seed, 5, index]).standard_normal(self.view.size, np.float32))

    def narrow(self) -> Self:
        return replace(self, negatives=None, widening=1.0, notes=())

    def milder(self) -> "PermutationNull | None":
        """An even background, for data whose bulk is wider than every permutation's: its conditions do differ."""
        if self.even or self.widening < (NOTICEABLE_WIDENING if self.count >= _MANY else _LARGE_WIDENING):
            return None
        plain = self.narrow()
        widest = max(_width(_evidence(plain.sample(i), self.prior), 0.5) for i in range(min(self.count, 100)))
        if _width(_evidence(self.view, self.prior), 0.5) <= widest:
            return None
        return replace(_widened(replace(plain, even=True)), notes=(Note("continuum", _CONTINUUM),))


def permutation_null(view: ConditionsView, samples: int, seed: int, *, widen: bool) -> PermutationNull:
    labelings, complete = _labelings(view, samples, np.random.default_rng([seed, 1]))
    if not len(labelings):
        raise RulemineError("The conditions cannot be permuted within the blocks, so chance cannot be measured.")
    within = "" if view.blocks is None else " within blocks"
    which = f"all {len(labelings)} other ways that exist" if complete else f"{len(labelings)} random ways"
    null = PermutationNull(
        count=len(labelings),
        description=f"The samples were regrouped{within} in {which}, ignoring their real conditions.",
        paired=True,
        view=view,
        seed=seed,
        labelings=labelings,
        prior=view.shared(noise_prior),
    )
    return _widened(null) if widen else null


def _evidence(view: ConditionsView, prior: NoisePrior) -> np.ndarray:
    """The root of the moderated F, which scales with the differences between conditions."""
    return np.sqrt(view.shared(between_variance) / view.shared(moderated_variance, prior))


def _width(evidence: np.ndarray, quantile: float) -> float:
    known = evidence[evidence == evidence]
    position = int(quantile * len(known))
    return float(np.partition(known, position)[position]) if len(known) else 0.0


def _widened(null: PermutationNull) -> PermutationNull:
    """Find the width of the data's negatives. It depends on their share, which depends on the width, so iterate."""
    observed = _evidence(null.view, null.prior)
    rows = np.flatnonzero(np.isfinite(observed))
    if len(rows) < _FEWEST_ROWS:
        return null
    rows = rows[np.argsort(-observed[rows], kind="stable")]
    observed, tops = observed[rows], np.arange(1, len(rows) + 1)
    pilots = [_evidence(null.sample(i), null.prior)[rows] for i in range(min(null.count, _PILOT_SAMPLES))]
    # Half of the background grows with a row's noise. The other half is the same for all, and hits quiet rows hardest.
    variance = null.view.shared(moderated_variance, null.prior)
    exposure = (1 + np.median(variance[rows]) / variance) / 2
    exposures = np.array([(exposure * null.susceptibility(i))[rows] for i in range(len(pilots))])
    positives = 0
    for _ in range(8):
        widths = np.array([_width(pilot[positives:], _BULK) for pilot in pilots])
        if widths.min() < 1e-3:  # mostly ties
            return null
        typical = float(np.median(widths))
        wanted = max(_width(observed, _BULK * (1 - positives / len(rows))), typical)
        chance = np.array(pilots)[:, positives:] * (typical / widths)[:, None]
        background = _background(chance, exposures[:, positives:], wanted)
        chance = np.sort(chance * np.sqrt(1 + background * exposures[:, positives:]), axis=None)
        expected = (np.isfinite(chance).sum() - np.searchsorted(chance, observed)) / len(pilots)
        best = np.argmax(tops - _PRICE * expected)
        found = int(np.clip(tops[best] - expected[best], 0, _MOST_POSITIVES * len(rows)))
        if abs(found - positives) <= 0.002 * len(rows):
            break
        positives = found
    note = (
        f"Even the rows that change least differ {wanted / typical:.1f} times as much between the conditions as "
        "replicates suggest. That was counted as background, so small real changes may be missed. It often means "
        "a hidden batch: if the samples were handled in batches or pairs, give them as blocks."
    )
    return replace(
        null,
        notes=(Note("widened", note),) if wanted / typical > _LARGE_WIDENING else (),
        negatives=np.sort(rows[positives:]),
        width=typical,
        background=background * exposure,
        widening=wanted / typical,
    )


def _background(chance: np.ndarray, exposure: np.ndarray, wanted: float) -> float:
    """The variance between conditions, relative to a typical row's noise, that brings `chance` to the wanted width."""
    with np.errstate(divide="ignore"):
        return max(0.0, -_width(-((wanted / chance) ** 2 - 1) / exposure, _BULK))


def _labelings(view: ConditionsView, wanted: int, rng: np.random.Generator) -> tuple[np.ndarray, bool]:
    """Up to `wanted` labelings, and whether they are all there are.

    The observed split is left out under any naming of its groups, since it carries the whole signal. Two namings of
    another split both count, because one-sided scorers tell them apart.
    """
    blocks = np.zeros(len(view.labels), int) if view.blocks is None else view.blocks
    strata = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    total = prod(factorial(len(s)) // prod(map(factorial, Counter(view.labels[s]).values())) for s in strata)
    candidates: Iterator[tuple[np.ndarray, ...]]
    if total <= max(_ENUMERATED, 4 * wanted):
        every = list(product(*(list(_arrangements(view.labels[s])) for s in strata)))
        candidates = (every[i] for i in rng.permutation(len(every)))
    else:
        candidates = (tuple(rng.permutation(view.labels[s]) for s in strata) for _ in range(100 * wanted))
    found: dict[bytes, np.ndarray] = {}
    for parts in candidates:
        labels = np.empty_like(view.labels)
        labels[np.concatenate(strata)] = np.concatenate(parts)
        if len(set(zip(labels, view.labels, strict=True))) > len(view.conditions):
            if len(found) == wanted:
                return np.array(list(found.values())), False
            found[labels.tobytes()] = labels
    return np.array(list(found.values())), True


def _arrangements(labels: np.ndarray) -> Iterator[np.ndarray]:
    """Every distinct order of the labels."""
    rest = labels[labels != labels[0]]
    for places in combinations(range(len(labels)), len(rest)):
        for arranged in _arrangements(rest) if len(rest) else [rest]:
            order = np.full(len(labels), labels[0])
            order[list(places)] = arranged
            yield order
