"""A test for a second mode at the upper end of a sample."""

import numpy as np
from scipy.special import bdtr

_FEWEST_VALUES = 20  # distinct ones; with fewer, any gap is part of the column's coding
_FEWEST_ROWS = 10
_SIZES = 30  # of a mode, that are tried
_DEEPEST_SHOULDER = 0.5  # a valley is at most this dense, relative to the mode beyond it
_VALLEY_WIDTHS, _VALLEY_OFFSETS = (0.5, 1, 2, 4), np.arange(8) / 4  # in widths of the mode


def upper_mode(values: np.ndarray, level: float) -> np.ndarray:
    """The positions of the values in a mode above the main one, if one is significant at this level.

    Past a single peak density only falls, so a window that is denser than one before it shows a second mode.
    """
    x, nobody = np.sort(values[np.isfinite(values)]) / 64, np.empty(0, int)  # scaled so that no window overflows
    steps = np.diff(x)[x[1:] > x[:-1]]
    if len(steps) < _FEWEST_VALUES or len(x) < 4 * _FEWEST_ROWS:
        return nobody
    sizes = np.geomspace(_FEWEST_ROWS, len(x) // 2, _SIZES).astype(int)
    size, margin, ratio, offset = (a.ravel() for a in np.meshgrid(sizes, (4, 8), _VALLEY_WIDTHS, _VALLEY_OFFSETS))
    start = len(x) - size
    low, high = x[start + size // margin], x[-1 - size // margin]
    # A window spans several steps of the column's rounding, so that heaps at round numbers are no modes.
    narrowest = np.maximum(4 * np.median(steps), (x[3 * start // 4] - x[start // 4]) / 2)
    width = np.maximum(high - low, narrowest)
    span, end = np.maximum(ratio * width, narrowest), low - offset * width
    before = np.searchsorted(x, end - span)
    peak, valley = np.searchsorted(x, low + width, "right") - np.searchsorted(x, low), np.searchsorted(x, end) - before
    shoulder = valley / peak * (width / span)
    # In a skewed column a third of the values can lie before the main peak, but they are sparser than the valley.
    past_peak = (before > len(x) / 3) & (valley / span * (x[3 * before // 4] - x[before // 4]) <= before / 2)
    separate = (shoulder <= _DEEPEST_SHOULDER) & past_peak
    p_values = np.where(separate, bdtr(valley, valley + peak, span / (span + width)), 1)
    best = np.lexsort((-peak, p_values))[0]
    if not p_values[best] < level:
        return nobody
    beyond = np.flatnonzero(values / 64 >= end[best] - span[best] / 2)
    beyond = beyond[np.argsort(values[beyond], kind="stable")]
    # The valley's density could go on without a second mode, so that share of the rows stays.
    return beyond[np.diff(np.floor(np.arange(len(beyond) + 1) * shoulder[best])) == 0]
