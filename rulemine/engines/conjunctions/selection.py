"""The calibrated selection, for nulls that keep each scorer's distribution."""

from collections.abc import Mapping, Sequence

import numpy as np

from rulemine.ensemble.selection import Selection, first_reasons, share_weights
from rulemine.ensemble.significance import agreement_significance
from rulemine.ensemble.survey import Survey, mean_with_others
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer

_LEAST_AGREEMENT = 0.25  # relative to the best; a scorer that ranks at random stays well below it
_NEAR_COPY = 0.9  # sound outlier scorers all agree closely, and a looser bound would hand the ranking to the odd ones
_MOST_GROUPS = 50  # more than the default pool has; further ones cost time and no longer move the ranking
_OVERCORRELATION_LEVEL = 0.05  # it only tilts the weights, so the usual level will do
_MIDDLING_SHARE = 5  # one in so many of the cuts, the loosest ones: their counts are large enough for a ratio


def select_by_agreement(survey: Survey, pool: Sequence[Scorer], sharpness: float) -> Selection:
    """For nulls that no single scorer can exceed: drop the unrelated scorers, and favour the over-correlated."""
    significance = agreement_significance(survey)
    # A scorer and its opposite agree with their own camps equally, so the scorers as given set the direction.
    anchors = np.array([not scorer.opposite for scorer in pool])
    related = ((survey.observed - np.diag(np.diag(survey.observed))) @ anchors) / max(1, anchors.sum() - 1)
    overcorrelated = significance.passes & significance.any(_OVERCORRELATION_LEVEL)
    over = np.where(overcorrelated, mean_with_others(survey.overcorrelation), 0)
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
    # Only the root: where columns are tied exactly, any distance tells null rows from real ones, whatever its worth.
    merit = np.exp(sharpness * np.maximum(over, 0) / (over.max() or 1)) * np.sqrt(_discernment(survey))
    return share_weights(survey, pool, np.where(kept, merit, 0), reasons, _MOST_GROUPS, _NEAR_COPY)


def with_fixed_shares(selection: Selection, pool: Sequence[Scorer], shares: Mapping[str, float]) -> Selection:
    """Give these families their share of the weight. They speak for the spec, so they need not agree with others."""
    weights, reasons, leaders = selection.weights, list(selection.reasons), selection.leaders
    for family, share in shares.items():
        members = [i for i, scorer in enumerate(pool) if scorer.family.name == family and not scorer.opposite]
        if not members or not share:
            continue
        weights = (1 - share) * weights
        weights[members] += share / len(members)
        leaders = list(dict.fromkeys([*members, *leaders]))
        for i in members:
            reasons[i] = Note("asked_for", "it looks where the spec says to look")
    return Selection(weights, reasons, leaders)


def _discernment(survey: Survey) -> np.ndarray:
    """How many times more null rows than real ones reach a scorer's middling cuts; near 1 on noise.

    A scorer that finds artificial rows stranger than real ones has learnt where the real ones lie. This is the
    mass-volume criterion of Goix ("How to Evaluate the Quality of Unsupervised Anomaly Detection Algorithms?").
    """
    middling = slice(-max(1, survey.tail.shape[1] // _MIDDLING_SHARE), None)
    ratio = (survey.null_tail[:, :, middling].mean(0) + 1) / (survey.tail[:, middling] + 1)
    return np.exp(np.log(ratio).mean(1))
