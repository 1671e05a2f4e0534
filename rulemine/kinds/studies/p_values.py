"""What p-values say by themselves: which objects are null, and whether any are not.

Real effects make studies agree where p is small. Shared samples also make them agree where it is large.
"""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

from rulemine.kinds.studies.panel import CLEAR, standard_score

_NULL_REACH = 1.96  # an object is taken for null in a study where its z is within this, so that p is above 0.05
_FEWEST_NULLS = 100  # give a correlation to about 0.13
_STEPS = 100  # of a z and of a correlation, in the table that undoes the cut
_SMALL = 0.01  # the p-values that are counted, and the level for the smallest of all


def null_correlation(signed_p: np.ndarray) -> np.ndarray:
    """The correlation of the studies' noise, from the objects that are null in both; NaN where there are too few.

    Args:
        signed_p: Shape (studies, objects): -log10 of a two-sided p-value, with the sign of the change.
    """
    z = -ndtri(10 ** -np.abs(signed_p) / 2) * np.sign(signed_p)
    null, within = np.abs(z) < _NULL_REACH, np.eye(len(z))
    for first, second in combinations(range(len(z)), 2):
        pair = z[[first, second]][:, null[first] & null[second]]
        enough = pair.shape[1] >= _FEWEST_NULLS and np.ptp(pair, axis=1).all()
        within[first, second] = within[second, first] = np.corrcoef(pair)[0, 1] if enough else np.nan
    whole = np.linspace(-0.999, 0.999, _STEPS + 1)
    return np.interp(within, [_within_reach(correlation) for correlation in whole], whole)


def _within_reach(correlation: float) -> float:
    """What is left of the correlation of two standard normal variables where both are within the reach."""
    x, y = np.meshgrid(*[((np.arange(_STEPS) + 0.5) / _STEPS * 2 - 1) * _NULL_REACH] * 2)
    density = np.exp(-(x**2 - 2 * correlation * x * y + y**2) / (2 * (1 - correlation**2)))
    return float((density * x * y).sum() / (density * x**2).sum())


def exceed_uniform(p_values: np.ndarray) -> bool:
    """Whether there are more small p-values than noise gives, or one far too small. Shared noise causes neither.

    Args:
        p_values: Shape (studies, objects), with NaN for a gap.

    >>> exceed_uniform(np.linspace(0.001, 1, 1000)[None]), exceed_uniform(np.linspace(0.001, 1, 1000)[None] ** 2)
    (False, True)
    """
    known = ~np.isnan(p_values)
    surplus = ((p_values <= _SMALL) - _SMALL * known).sum(0)
    return bool(standard_score(surplus) > CLEAR or np.nanmin(p_values) * known.sum() < _SMALL)
