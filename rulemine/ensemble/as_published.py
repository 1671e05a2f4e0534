"""The selection as the papers print it."""

import numpy as np

from rulemine.ensemble.selection import Selection, first_reasons, near_copies, or_best
from rulemine.ensemble.survey import Survey
from rulemine.notes import Note
from rulemine.spec.model import SelectionSpec


def select_as_published(survey: Survey, spec: SelectionSpec) -> Selection:
    """Algorithm 1 and section 4 of "Unsupervised one class identification by selecting and combining ..."."""
    over = survey.overcorrelation
    retained = over.max(1) >= spec.min_overcorrelation
    kept = retained & (over[:, retained].sum(1) >= spec.sum_overcorrelation)
    reasons = first_reasons(
        [
            (kept, Note("overcorrelated", "over-correlated with other scorers")),
            (retained, Note("small_sum", "its over-correlations sum to less than sum_overcorrelation")),
        ],
        Note("no_overcorrelation", "no over-correlation reaches min_overcorrelation"),
    )
    total = over[:, kept].sum(1) if kept.any() else over.sum(1)
    kept = or_best(kept, total, reasons)
    relative = np.where(kept, total - total[kept].max(), 0) / (np.abs(total[kept]).max() or 1)
    weights = kept * np.exp(np.maximum(spec.weight_scale * relative, -700))
    return Selection(weights / weights.sum(), reasons, list(near_copies(survey, weights)))
