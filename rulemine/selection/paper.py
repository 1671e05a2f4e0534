"""The selection as the papers print it."""

from collections.abc import Sequence

import numpy as np

from rulemine.notes import Note
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scorer
from rulemine.selection.weights import Selection, first_reasons, or_best
from rulemine.spec.model import SelectionSpec

# Of the largest sum of over-correlations in the camp. A blind scorer falls into one camp or the other by chance, and
# its sum over twenty others can pass a fixed threshold; it does not come near those of scorers that see the class.
_LEAST_SHARE = 0.4
_LOWEST_EXPONENT = -700  # a weight must not underflow to zero, which means "dropped"


def select_as_published(pool: Sequence[Scorer], survey: Survey, spec: SelectionSpec) -> Selection:
    """Algorithm 1 and section 4 of "Unsupervised one class identification by selecting and combining ...".

    The sums of Algorithm 1 run over the camp that has the class at its top; see `_right_camp`.
    """
    over = survey.overcorrelation
    ranks = np.array([not scorer.rule_only for scorer in pool])
    over = over * np.outer(ranks, ranks)
    retained = ranks & (over.max(1) >= spec.min_overcorrelation)
    camp = _right_camp(over, retained)
    in_camp = over[:, camp].sum(1)
    enough = camp & (in_camp >= spec.sum_overcorrelation)
    kept = enough & (in_camp >= _LEAST_SHARE * in_camp.max())
    reasons = first_reasons(
        [
            (kept, Note("overcorrelated", "over-correlated with other scorers")),
            (enough, Note("far_behind", "its over-correlations sum to far less than those of the best scorers")),
            (camp, Note("small_sum", "its over-correlations sum to less than sum_overcorrelation")),
            (retained, Note("other_camp", "it sides with the scorers that put the class last")),
        ],
        Note("no_overcorrelation", "no over-correlation reaches min_overcorrelation"),
    )
    total = over[:, kept].sum(1) if kept.any() else over.sum(1)
    kept = or_best(kept, np.where(ranks, total, -np.inf), reasons)
    relative = np.where(kept, total - total[kept].max(), 0) / (np.abs(total[kept]).max() or 1)
    weights = kept * np.exp(np.maximum(spec.weight_scale * relative, _LOWEST_EXPONENT)) / _repeats(survey, kept)
    return Selection(weights / weights.sum() * [scorer.block_weight for scorer in pool], reasons)


def _right_camp(over: np.ndarray, retained: np.ndarray) -> np.ndarray:
    """Section 4 of "Unsupervised object ranking using not even weak experts".

    Scorers that put the class first are over-correlated with each other and under-correlated with those that put it
    last, so the leading eigenvector parts the two. The class is a minority, so the right camp's overlap rises more
    sharply; and as overlaps are averaged over list lengths that grow geometrically, its over-correlation is the larger.
    """
    leading = np.linalg.eigh(over * np.outer(retained, retained))[1][:, -1]
    camps = [retained & (leading > 0), retained & (leading < 0)]
    return max(camps, key=lambda camp: (over[np.ix_(camp, camp)].sum() / max(camp.sum(), 1), camp.sum()))


def _repeats(survey: Survey, kept: np.ndarray) -> np.ndarray:
    """How many kept scorers say the same a priori. The paper asks for a basis; dividing by this stands in for one."""
    own = np.sqrt(np.maximum(np.diag(survey.a_priori), np.finfo(np.float32).eps))
    return np.maximum(np.clip(survey.a_priori / np.outer(own, own), 0, 1) @ kept, 1)
