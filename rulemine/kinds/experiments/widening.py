"""`null.widen = true`: broad differences between the conditions are taken for a hidden batch.

The changes in a permuted sample are scaled until their bulk matches the bulk of the data's. That is the empirical null
of Efron, "Large-scale simultaneous hypothesis testing", applied to the measurements, so that every scorer and every
conjunction of scorers sees the same widening.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rulemine.kinds.experiments.changes import changes
from rulemine.kinds.experiments.noise import NoisePrior, moderated_variance, noise_prior
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.notes import Note
from rulemine.nulls.base import Null

_BULK = 0.3  # the quantile of the negatives' evidence that measures a width; it lies below the weak positives too
_PILOT_SAMPLES = 10  # permutations; the width of one is already a mean over all rows
_FEWEST_ROWS = 50  # with fewer, a width cannot be measured
_MOST_POSITIVES = 0.5  # of the rows; past this the bulk is no longer made of negatives
_PRICE = 1.5  # the positives end where chance explains two thirds of the next rows
_MOST_ROUNDS, _SETTLED = 8, 0.002  # the share of positives settles to this in three or four rounds
_LEAST_WIDTH = 1e-3  # below it the rows are mostly ties
# Data that differ broadly, as tissues do, have no heavier tail than an uneven background would give them, so that
# would hide their largest changes too. It is kept where the data's tail is clearly wider, or the bulk hardly is.
_TAIL, _CLEARLY_WIDER = 0.95, 1.2
_LARGE = 1.5  # chance alone seldom makes data this much wider than its permutations


@dataclass(frozen=True, eq=False)
class Widening:
    prior: NoisePrior
    negatives: np.ndarray  # the rows on which a sample's width is measured
    width: float  # of a typical permutation. Chance makes some wider than others, so each is scaled to this
    background: np.ndarray  # each row's typical variance between conditions, relative to its noise
    factor: float  # how much wider the data's bulk is than a typical permutation's
    uneven: bool  # whether the background has a log-normal factor
    seed: int

    @classmethod
    def of(cls, view: Prepared, plain: Null, seed: int) -> Self | None:
        """A background that matches the data's bulk: an uneven one, unless that would explain the whole tail."""
        prior = view.shared(noise_prior)
        observed, indices = _evidence(view, prior), range(min(plain.count, _PILOT_SAMPLES))
        rows = np.flatnonzero(np.isfinite(observed))
        if len(rows) < _FEWEST_ROWS:
            return None
        rows = rows[np.argsort(-observed[rows], kind="stable")]
        pilots = np.array([plain.sample(i, view.size).shared(_evidence, prior)[rows] for i in indices])
        # Half of the background grows with a row's noise. The other half is the same for all, and hits quiet rows most.
        variance = view.shared(moderated_variance, prior)
        exposure = (1 + np.median(variance[rows]) / variance) / 2

        def fitted(uneven: bool) -> _Bulk | None:
            exposures = np.array([(exposure * _susceptibility(view.size, uneven, seed, i))[rows] for i in indices])
            return _fit_bulk(observed[rows], pilots, exposures)

        fit = fitted(uneven=True)
        uneven = fit is not None and (
            fit.factor < _CLEARLY_WIDER or _quantile(observed, _TAIL) > _CLEARLY_WIDER * fit.tail
        )
        if not uneven:
            fit = fitted(uneven=False)
        if fit is None:
            return None
        negatives = np.sort(rows[fit.positives :])
        return cls(prior, negatives, fit.typical, fit.background * exposure, fit.factor, uneven, seed)

    def added_changes(self, permuted: Prepared, index: int) -> np.ndarray:
        """`[tested column, object]`: what brings the changes of this permuted sample to the data's width."""
        own = _quantile(_evidence(permuted, self.prior)[self.negatives], _BULK)
        factors = np.sqrt(1 + self.background * _susceptibility(permuted.size, self.uneven, self.seed, index))
        if own:
            factors *= self.width / own
        fit = permuted.shared(changes)
        return permuted.design.effects(np.nan_to_num((factors - 1) * np.where(fit.unmeasured, 0, fit.change)))

    def notes(self) -> tuple[Note, ...]:
        if self.factor <= _LARGE:
            return ()
        text = (
            f"Even the rows that change least differ {self.factor:.1f} times as much between the conditions as "
            "replicates suggest. With null.widen = true that is taken for a hidden batch, so real changes may be "
            "missed. If the batches or pairs are known, give them in [design] and remove null.widen."
        )
        plain = (
            "The conditions differ a little in most rows. That was taken for a hidden batch, so only changes beyond it "
            "were counted, and real ones may be missed."
        )
        return (Note("widened", text, plain=plain),)


class _Bulk(NamedTuple):
    positives: int
    typical: float
    background: float
    factor: float
    tail: float  # of the widened permutations


def _fit_bulk(observed: np.ndarray, pilots: np.ndarray, exposures: np.ndarray) -> _Bulk | None:
    """The negatives' width depends on their share, which depends on the width, so the two are found in turn.

    `observed` is descending; `pilots` and `exposures` are `[sample, row]` in its order.
    """
    positives = 0
    for _ in range(_MOST_ROUNDS):
        widths = np.array([_quantile(pilot[positives:], _BULK) for pilot in pilots])
        if widths.min() < _LEAST_WIDTH:
            return None
        typical = float(np.median(widths))
        wanted = max(_quantile(observed, _BULK * (1 - positives / len(observed))), typical)
        chance = pilots[:, positives:] * (typical / widths)[:, None]
        background = _background(chance, exposures[:, positives:], wanted)
        widened = chance * np.sqrt(1 + background * exposures[:, positives:])
        found = _positives(observed, widened)
        if abs(found - positives) <= _SETTLED * len(observed):
            break
        positives = found
    return _Bulk(positives, typical, background, wanted / typical, _quantile(widened, _TAIL))


def _susceptibility(objects: int, uneven: bool, seed: int, index: int) -> np.ndarray:
    """A batch moves most rows a little and a few rows a lot, so the background has a log-normal factor."""
    if not uneven:
        return np.ones(objects, np.float32)
    return np.exp(np.random.default_rng([seed, 5, index]).standard_normal(objects, np.float32))


def _evidence(view: Prepared, prior: NoisePrior) -> np.ndarray:
    """The root of the moderated F, which scales with the changes."""
    return np.sqrt(view.shared(changes).between / view.shared(moderated_variance, prior))


def _quantile(values: np.ndarray, share: float) -> float:
    known = values[values == values]
    position = int(share * len(known))
    return float(np.partition(known, position)[position]) if len(known) else 0.0


def _background(chance: np.ndarray, exposure: np.ndarray, wanted: float) -> float:
    """The variance between conditions, relative to a typical row's noise, that brings `chance` to the wanted width."""
    with np.errstate(divide="ignore"):
        needed = ((wanted / chance) ** 2 - 1) / exposure  # for each row to reach that width
    return max(0.0, -_quantile(-needed, _BULK))


def _positives(observed: np.ndarray, chance: np.ndarray) -> int:
    """How many of the descending `observed` values the widened `chance[sample, row]` does not explain."""
    tops, pooled = np.arange(1, len(observed) + 1), np.sort(chance, axis=None)
    expected = (np.isfinite(pooled).sum() - np.searchsorted(pooled, observed)) / len(chance)
    best = np.argmax(tops - _PRICE * expected)
    return int(np.clip(tops[best] - expected[best], 0, _MOST_POSITIVES * len(observed)))
