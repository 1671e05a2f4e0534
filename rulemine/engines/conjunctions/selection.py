"""The calibrated selection, for nulls that keep each scorer's distribution."""

from collections.abc import Sequence

import numpy as np

from rulemine.ensemble.selection import Selection, first_reasons, share_weights
from rulemine.ensemble.significance import agreement_significance
from rulemine.ensemble.survey import Survey, mean_with_others
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer

_LEAST_AGREEMENT = 0.25  # relative to the best
_NEAR_COPY = 0.9  # sound outlier scorers all agree closely, and a looser bound would hand the ranking to the odd ones
_MOST_GROUPS = 50


def select_by_agreement(survey: Survey, pool: Sequence[Scorer], sharpness: float) -> Selection:
    """For nulls that no single scorer can exceed: drop the unrelated scorers, and favour the over-correlated."""
    significance = agreement_significance(survey)
    # A scorer and its opposite agree with their own camps equally, so the scorers as given set the direction.
    anchors = np.array([not scorer.opposite for scorer in pool])
    related = ((survey.observed - np.diag(np.diag(survey.observed))) @ anchors) / max(1, anchors.sum() - 1)
    over = mean_with_others(survey.overcorrelation) * significance.passes * significance.any(0.05)
    kept = (related > _LEAST_AGREEMENT * related.max()) | ((over > 0) & (related > 0))
    kept = kept if kept.any() else anchors
    unopposed = "nothing speaks against it, though it agrees with the others no more than on null samples"
    reasons = first_reasons(
        [
            (kept & (over > 0), Note("overcorrelated", "it agrees with the others more than on null samples")),
            (kept, Note("unopposed", unopposed)),
            (related < -_LEAST_AGREEMENT * related.max(), Note("against", "it ranks against the others")),
        ],
        Note("unrelated", "it is almost unrelated to the others"),
    )
    merit = kept * np.exp(sharpness * np.maximum(over, 0) / (over.max() or 1)) * _discernment(survey)
    return share_weights(survey, pool, merit, reasons, _MOST_GROUPS, _NEAR_COPY)


def _discernment(survey: Survey) -> np.ndarray:
    """How many times more null rows than real ones reach a scorer's middling cuts; near 1 on noise.

    A scorer that finds artificial rows stranger than real ones has learnt where the real ones lie. This is the
    mass-volume criterion of Goix ("How to Evaluate the Quality of Unsupervised Anomaly Detection Algorithms?").
    """
    middling = slice(-max(1, survey.tail.shape[1] // 5), None)
    ratio = (survey.null_tail[:, :, middling].mean(0) + 1) / (survey.tail[:, middling] + 1)
    return np.exp(np.log(ratio).mean(1))
