"""Which scorers make the ranking, with what weight, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rulemine.agreement.survey import Survey, mean_with_others
from rulemine.ensemble.significance import agreement_significance, tail_significance
from rulemine.pool.scorer import Scorer
from rulemine.spec.model import SelectionSpec

_NEAR_COPY = 0.7  # the a priori agreement, relative to that of exact copies, from which scorers share a weight
_TAIL_SHARPNESS = 20.0  # a scorer 5% weaker than the best gets 1/e of its weight
_LEAST_STRENGTH = 0.7  # relative to the best
_LEAST_CAREFUL_STRENGTH = 0.3
_CLOSENESS = 5.0
_LEAST_AGREEMENT = 0.25  # relative to the best
_MOST_COPIES = 3
_MOST_GROUPS = 8
_BLIND = "dropped: it scores the data and the null samples alike, so it ignores the conditions"


@dataclass(frozen=True)
class Selection:
    weights: np.ndarray  # they sum to 1; a dropped scorer has none
    reasons: list[str]
    leaders: list[int]  # the best of each group of near-copies, best first
    complements: list[int] = field(default_factory=list)  # informative, but about other objects than the best is

    @property
    def kept(self) -> np.ndarray:
        """The selected scorers, heaviest first."""
        return np.argsort(-self.weights, kind="stable")[: np.count_nonzero(self.weights)]

    @property
    def illustrated(self) -> list[int]:
        """A few scorers, as unlike as there are, to draw overlap curves of."""
        return list(dict.fromkeys([*self.leaders, *self.kept.tolist()]))[: max(2, min(len(self.leaders), 4))]


def select_as_published(survey: Survey, spec: SelectionSpec) -> Selection:
    """Algorithm 1 and section 4 of "Unsupervised one class identification by selecting and combining ..."."""
    over = survey.overcorrelation
    retained = over.max(1) >= spec.min_overcorrelation
    kept = retained & (over[:, retained].sum(1) >= spec.sum_overcorrelation)
    reasons = np.select(
        [kept, retained],
        [
            "kept: over-correlated with other scorers",
            "dropped: its over-correlations sum to less than sum_overcorrelation",
        ],
        "dropped: no over-correlation reaches min_overcorrelation",
    ).tolist()
    total = over[:, kept].sum(1) if kept.any() else over.sum(1)
    kept = _or_best(kept, total, reasons)
    relative = np.where(kept, total - total[kept].max(), 0) / (np.abs(total[kept]).max() or 1)
    weights = kept * np.exp(np.maximum(spec.weight_scale * relative, -700))
    return Selection(weights / weights.sum(), reasons, list(_groups(survey, weights)))


def select_by_tails(survey: Survey, pool: Sequence[Scorer]) -> Selection:
    """Keep the scorers whose top lists the null explains least, and weight them sharply by that.

    Real data has background variation that no null captures whole, and the most sensitive scorers count it as
    signal. So a scorer that discounts the background leads unless it is far weaker, and no other rates above it.
    """
    strength, passes = np.where(survey.blind, -1, _strength(survey)), tail_significance(survey).passes
    reasons = np.where(survey.blind, _BLIND, "dropped: null samples explain its top objects").tolist()
    kept = _or_best(passes, strength, reasons)
    careful = kept & [s.family.discounts_background and not s.opposite for s in pool]
    careful &= strength >= _LEAST_CAREFUL_STRENGTH * strength[kept].max()
    lead = int(np.argmax(np.where(careful if careful.any() else kept, strength, -np.inf)))
    relative = strength / strength[lead] if strength[lead] > 0 else np.ones(len(pool))
    against = (survey.a_priori[lead] < 0) & (survey.observed[lead] < 0)
    for i in np.flatnonzero(passes):
        reasons[i] = f"kept: its top objects exceed chance, with {relative[i]:.0%} of the leading scorer's strength"
        if against[i]:
            kept[i], reasons[i] = False, f"dropped: it ranks against {pool[lead].name}"
        elif relative[i] < _LEAST_STRENGTH:
            kept[i], reasons[i] = False, f"dropped: only {relative[i]:.0%} of the strength of {pool[lead].name}"
        elif i == lead:
            reasons[i] = "kept: its top objects exceed chance, and it leads the ranking"
    # Among those rated as high as the lead, the closer to it the better.
    closeness = np.clip(survey.observed[lead] / (survey.observed[lead, lead] or 1), 0, 1)
    merit = kept * np.exp(_TAIL_SHARPNESS * (np.minimum(relative, 1) - 1) + _CLOSENESS * (closeness - 1))
    complements = [int(np.argmax(passes * against * strength))] if (passes & against & (strength > 0)).any() else []
    return replace(_shared(survey, pool, merit, reasons, _MOST_GROUPS), complements=complements)


def select_by_agreement(survey: Survey, pool: Sequence[Scorer], sharpness: float) -> Selection:
    """For nulls that no single scorer can exceed: drop the unrelated scorers, and favour the over-correlated."""
    significance = agreement_significance(survey)
    # A scorer and its opposite agree with their own camps equally, so the scorers as given set the direction.
    anchors = np.array([not scorer.opposite for scorer in pool])
    related = ((survey.observed - np.diag(np.diag(survey.observed))) @ anchors) / max(1, anchors.sum() - 1)
    over = mean_with_others(survey.overcorrelation) * significance.passes * significance.any(0.05)
    kept = (related > _LEAST_AGREEMENT * related.max()) | ((over > 0) & (related > 0))
    kept = kept if kept.any() else anchors
    reasons = np.select(
        [kept & (over > 0), kept, related < -_LEAST_AGREEMENT * related.max()],
        [
            "kept: it agrees with the others more than on null samples",
            "kept: nothing speaks against it, though it agrees with the others no more than on null samples",
            "dropped: it ranks against the others",
        ],
        "dropped: it is almost unrelated to the others",
    ).tolist()
    return _shared(survey, pool, kept * np.exp(sharpness * np.maximum(over, 0) / (over.max() or 1)), reasons, 50)


def _strength(survey: Survey) -> np.ndarray:
    """Average precision times the number of positives, with "more than chance gives" in place of the labels."""
    found = np.maximum.accumulate(np.maximum(survey.tail - survey.null_tail.mean(0) - survey.null_tail.std(0), 0), axis=1)
    return (np.diff(found, prepend=0) * found / np.maximum(survey.tail, 1)).sum(1)


def _or_best(kept: np.ndarray, merit: np.ndarray, reasons: list[str]) -> np.ndarray:
    """There is a ranking whatever the verdict, so one scorer always stays."""
    if kept.any():
        return kept.copy()
    reasons[np.argmax(merit)] = "kept only to order the objects: no scorer passed, and this one came closest"
    return np.arange(len(kept)) == np.argmax(merit)


def _groups(survey: Survey, merit: np.ndarray) -> dict[int, list[int]]:
    """In order of merit, each scorer joins the first leader that it nearly copies, or leads a group of its own."""
    own = np.diag(survey.a_priori)
    groups: dict[int, list[int]] = {}
    for i in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)].tolist():
        copied = (j for j in groups if survey.a_priori[i, j] >= _NEAR_COPY * max(own[i], own[j]))
        groups.setdefault(next(copied, i), []).append(i)
    return groups


def _shared(survey: Survey, pool: Sequence[Scorer], merit: np.ndarray, reasons: list[str], most: int) -> Selection:
    """A group of near-copies has its leader's weight in all, so that repeating a scorer gains it nothing."""
    groups, weights = _groups(survey, merit), np.zeros(len(pool))
    for place, (leader, members) in enumerate(groups.items()):
        kept = members[:_MOST_COPIES] if place < most else []
        weights[kept] = merit[leader] * merit[kept] / (merit[kept].sum() or 1)
        for i in members[len(kept) :]:
            reasons[i] = (
                f"dropped: a near-copy of {pool[leader].name}" if kept else f"dropped: {most} other groups rank higher"
            )
        for i in kept[1:]:
            reasons[i] += f"; shares the weight of {pool[leader].name}"
    return Selection(weights / weights.sum(), reasons, list(groups)[:most])
