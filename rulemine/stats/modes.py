"""Whether some values form a second mode above the main one."""

import numpy as np
from scipy.special import bdtr

_FEWEST_VALUES = 20  # distinct ones; with fewer, any gap is part of the column's coding
_FEWEST_ROWS = 10  # in a mode; fewer have no density to speak of
_SIZES = 30  # of a mode, that are tried: neighbouring sizes then differ by about a quarter
_MARGINS = (4, 8)  # a mode's window leaves out one in so many of its values at each end, which may straggle
_VALLEY_WIDTHS, _VALLEY_OFFSETS = (0.5, 1, 2, 4), np.arange(8) / 4  # tried before each window, in widths of the mode
_ROUNDING_STEPS = 4  # that a window spans at least, so that heaps at round numbers are no modes
_DEEPEST_SHOULDER = 0.5  # a valley is at most this dense, relative to the mode beyond it; above it lies a mere shoulder
_SHRINK = 64  # values are divided by this, so that no window overflows


@np.errstate(over="ignore")  # an infinite density or width compares as it should
def upper_mode(values: np.ndarray, level: float, deepest_shoulder: float = _DEEPEST_SHOULDER) -> np.ndarray:
    """The positions of the values in a mode above the main one, if one is significant at this level.

    Past a single peak density only falls, so a window that is denser than one before it shows a second mode.
    """
    x, nobody = np.sort(values[np.isfinite(values)]) / _SHRINK, np.empty(0, int)
    steps = np.diff(x)[x[1:] > x[:-1]]
    if len(steps) < _FEWEST_VALUES or len(x) < 4 * _FEWEST_ROWS:
        return nobody
    sizes = np.geomspace(_FEWEST_ROWS, len(x) // 2, _SIZES).astype(int)
    size, margin, ratio, offset = (a.ravel() for a in np.meshgrid(sizes, _MARGINS, _VALLEY_WIDTHS, _VALLEY_OFFSETS))

    step, start = np.median(steps), len(x) - size
    low, high = x[start + size // margin], x[-1 - size // margin]
    narrowest = np.maximum(_ROUNDING_STEPS * step, _quartile_range(x, start) / 2)
    peak_width = np.maximum(high - low, narrowest)
    in_peak = np.searchsorted(x, low + peak_width, "right") - np.searchsorted(x, low)

    # Rounded values lie on a grid. The valley spans whole steps; the peak holds both its ends, so one step more.
    valley_width, valley_end = np.maximum(ratio * peak_width, narrowest), low - offset * peak_width
    valley_width -= valley_width % step
    peak_width += step
    before = np.searchsorted(x, valley_end - valley_width)
    in_valley = np.searchsorted(x, valley_end) - before

    shoulder = in_valley / in_peak * (peak_width / valley_width)
    # In a skewed column a third of the values can lie before the main peak, but they are sparser than the valley.
    past_peak = (before > len(x) / 3) & (in_valley / valley_width * _quartile_range(x, before) <= before / 2)
    separate = (shoulder <= deepest_shoulder) & past_peak
    p_values = np.where(separate, bdtr(in_valley, in_valley + in_peak, valley_width / (valley_width + peak_width)), 1)
    best = np.lexsort((-in_peak, p_values))[0]
    if not p_values[best] < level:
        return nobody
    beyond = np.flatnonzero(values / _SHRINK >= valley_end[best] - valley_width[best] / 2)
    beyond = beyond[np.argsort(values[beyond], kind="stable")]
    # The valley's density could go on without a second mode, so that share of the rows, evenly spread, stays.
    staying = np.diff(np.floor(np.arange(len(beyond) + 1) * shoulder[best])) > 0
    return beyond[~staying]


def _quartile_range(ordered: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The interquartile range of the `count` lowest values."""
    return ordered[3 * count // 4] - ordered[count // 4]
