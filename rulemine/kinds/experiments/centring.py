"""Each sample's offset from a common level, judged on the rows that change least.

A median would do if few rows changed. When a fifth of them move one way it lands between the changed and the
unchanged rows, and then every unchanged row seems to move the other way.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr

from rulemine.kinds.experiments.changes import changes, moderated_changes
from rulemine.kinds.experiments.mixture import mixture_weights
from rulemine.kinds.experiments.noise import moderated_variance, noise_prior, typical_df
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.kinds.experiments.residuals import residuals

_FEWEST_ROWS = 50  # with fewer, an offset cannot be told from a change
# Centring data that needs none does harm, so both tests ask for evidence that chance gives less than once in 1,000.
_LEVEL_P_VALUE = 1e-4
_OFFSET_LOG_LIKELIHOOD = 6.0
_WILDEST = 2.0  # standard deviations; residuals are clipped here, so that a few rows cannot move a sample's level
_BULK = 0.3  # the quantile of the changes' distances from their peak that measures its width
_KERNEL_WIDTH = 1.1  # in widths of the peak: narrower is noisy, and wider feels the changed rows
_CLIMBS = 30  # each halves the distance to the peak
_FARTHEST = 8.0  # standard scores beyond this are all alike in being no chance
_EFFECTS = np.array([0, 1.5, 2, 3, 4, 5, 6.5, 8, -1.5, -2, -3, -4, -5, -6.5, -8])  # in standard errors


def sample_offsets(view: Prepared) -> np.ndarray:
    """What to subtract from each sample; all zero when nothing shows that the samples differ in level.

    Data that needs no centring is left alone, because centring discards the direction of many weak changes.
    """
    samples = len(view.names)
    if np.isfinite(view.shared(changes).level).sum() < _FEWEST_ROWS:
        return np.zeros(samples)
    within = np.array([_median(row) for row in view.shared(residuals)])
    levelled = replace(view, values=view.values - within[:, None].astype(np.float32))
    change, error = moderated_changes(levelled, levelled.shared(noise_prior))
    measured, df = np.isfinite(change) & ~levelled.shared(changes).unmeasured, typical_df(levelled)
    peaks, needed = np.zeros(len(change)), _replicates_differ(view)
    for comparison, rows in enumerate(measured):
        if rows.sum() >= _FEWEST_ROWS:
            own_change, own_error = change[comparison, rows], error[comparison, rows]
            peaks[comparison] = _mode(own_change, own_error)
            gain = _fit((own_change - peaks[comparison]) / own_error, df) - _fit(own_change / own_error, df)
            needed = needed or gain > _OFFSET_LOG_LIKELIHOOD
    offsets = within + view.design.tested @ view.design.effects(peaks)
    return offsets - offsets.mean() if needed else np.zeros(samples)


def _median(values: np.ndarray) -> float:
    present = values[np.isfinite(values)]
    return float(np.median(present)) if len(present) else 0.0


def _replicates_differ(view: Prepared) -> bool:
    """Whether replicates of one condition differ in level by more than their noise explains."""
    noise = np.sqrt(moderated_variance(view, view.shared(noise_prior)))
    scaled = np.nan_to_num(np.clip(view.shared(residuals) / noise, -_WILDEST, _WILDEST))
    z_squared = scaled.sum(1) ** 2 / np.maximum((scaled**2).sum(1), 1e-12)
    df = max(np.median(view.shared(changes).df), 1)
    return bool(chdtrc(df, z_squared.mean() * df) < _LEVEL_P_VALUE)


def _mode(change: np.ndarray, error: np.ndarray) -> float:
    """The peak of the changes: from the middle of their shortest half, climb a Gaussian kernel."""
    ordered, half = np.sort(change), len(change) // 2
    start = np.argmin(ordered[half:] - ordered[: len(change) - half])
    centre = np.median(ordered[start : start + half + 1])
    spread = np.quantile(np.abs(change - centre) / error, _BULK) / ndtri((1 + _BULK) / 2)
    width = _KERNEL_WIDTH * error * max(1.0, spread)
    for _ in range(_CLIMBS):
        weight = np.exp(-0.5 * ((change - centre) / width) ** 2) / error
        centre = np.average(change, weights=weight)
    return float(centre)


def _fit(t: np.ndarray, df: float) -> float:
    """The log likelihood of "at least half the rows are unchanged, and the others changed noticeably"."""
    standard = np.clip(ndtri(stdtr(df, t)), -_FARTHEST, _FARTHEST)
    counts, edges = np.histogram(standard, bins=80, range=(-_FARTHEST, _FARTHEST))
    density = np.exp(-0.5 * ((edges[1:] + edges[:-1]) / 2 - _EFFECTS[:, None]) ** 2)
    density = (density + density[0]) / 2
    return float(counts @ np.log(mixture_weights(density, counts, np.ones(len(_EFFECTS))) @ density))
