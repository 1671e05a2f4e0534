"""The order in which to review rows, so that a worksheet holds different kinds of finding."""

import numpy as np
from scipy.special import expit

from rulemine.ensemble.feedback import covariance

_REJECTION = 1.0  # the log odds that a row loses when its twin is rejected


def spread_order(placed: np.ndarray, log_odds: np.ndarray, count: int) -> np.ndarray:
    """Positions of `count` rows. Each pick lowers the rows like it, by as much as it is likely to be rejected."""
    likeness = covariance(placed, placed)
    likeness /= np.sqrt(np.outer(np.diag(likeness), np.diag(likeness)))
    merit, order = log_odds.astype(float), []
    for _ in range(min(count, len(merit))):
        pick = int(merit.argmax())
        order.append(pick)
        merit -= _REJECTION * expit(-merit[pick]) * np.maximum(likeness[pick], 0) ** 2
        merit[pick] = -np.inf
    return np.array(order, int)
