"""The scorers' weights, informed by known positives."""

import numpy as np
from scipy.special import ndtri

from rulemine.ensemble.combine import normal_scores

_DOUBT = 10  # known positives, with which a scorer's weight goes half by them and half by the label-free run
_LEAST_AUC, _MOST_AUC = 0.5, 0.999  # a scorer that is worse than chance has no say, and none is perfect


def weight_factors(scores: np.ndarray, weights: np.ndarray, confirmed: np.ndarray, rejected: np.ndarray) -> np.ndarray:
    """What to multiply each scorer's weight by, from `scores[scorer, object]` and the positions of the verdicts.

    Independent normal scorers are best weighted by how far they shift the positives. That shift is read off each
    scorer's AUC, and compared with the weighted mean, so that scorers which do equally well keep their weights.
    """
    others = np.setdiff1d(np.arange(scores.shape[1]), confirmed)
    shifts = []
    for row in map(normal_scores, scores):
        aucs = [_auc(row[confirmed], row[negatives]) for negatives in (others, rejected) if len(negatives)]
        # The rejected objects count for as much as all the others once they are as many as the confirmed ones.
        auc = np.average(aucs, weights=[len(confirmed), min(len(rejected), len(confirmed))][: len(aucs)])
        shifts.append(ndtri(np.clip(auc, _LEAST_AUC, _MOST_AUC)))
    typical = np.average(shifts, weights=weights)
    trust = len(confirmed) / (len(confirmed) + _DOUBT)
    return 1 - trust + trust * np.array(shifts) / typical if typical > 0 else np.ones(len(scores))


def _auc(positive: np.ndarray, negative: np.ndarray) -> float:
    ordered = np.sort(negative)
    below = np.searchsorted(ordered, positive) + np.searchsorted(ordered, positive, "right")
    return float(below.mean() / (2 * len(ordered)))
