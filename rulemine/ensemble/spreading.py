"""The order in which to review rows, so that a worksheet holds different kinds of finding."""

import numpy as np
from scipy.special import expit

from rulemine.ensemble.feedback import covariance

_REJECTION = 0.3  # the log odds that a row loses to a twin on the same sheet; more costs finds within a large class
_NEARNESS = 6  # the power of the likeness, which spares rows that are merely similar


def spread_order(placed: np.ndarray, log_odds: np.ndarray, count: int) -> np.ndarray:
    """Positions of `count` rows. Each pick lowers the rows like it, by as much as it is likely to be rejected."""
    likeness = covariance(placed, placed)
    likeness /= np.sqrt(np.outer(np.diag(likeness), np.diag(likeness)))
    merit, order = log_odds.astype(float), []
    for _ in range(min(count, len(merit))):
        pick = int(merit.argmax())
        order.append(pick)
        merit -= _REJECTION * expit(-merit[pick]) * np.maximum(likeness[pick], 0) ** _NEARNESS
        merit[pick] = -np.inf
    return np.array(order, int)
