"""The calibrated selection, for nulls that a single scorer can exceed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from rulemine.ensemble.selection import Selection, first_reasons, or_best, share_weights
from rulemine.ensemble.significance import TAIL_LEVEL, tail_significance
from rulemine.ensemble.survey import Survey
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer

_TAIL_SHARPNESS = 20.0  # a scorer 5% weaker than the best gets 1/e of its weight
_MOST_SHORTFALL = 0.3
_DOUBT = 6.0
_LEAST_CAREFUL_STRENGTH = 0.3
_CLOSENESS = 5.0
_MOST_GROUPS = 8
_COMPLEMENT_LEVEL = 0.02
_WITNESS = 0.6  # a priori agreement, relative to that of exact copies
_BLIND = Note("blind", "it scores the data and the null samples alike, so it ignores the conditions")
_INVERTED = Note("inverted", "it puts first the objects that change least")
_BY_CHANCE = Note("by_chance", "null samples explain its top objects")
_ONE_OF_MANY = Note("one_of_many", "among this many scorers, chance could explain its top objects")


def too_faint(survey: Survey, pool: Sequence[Scorer]) -> bool:
    """Whether the null leaves too little to choose by, in a pool that has no scorer to fall back on."""
    return not any(scorer.careful for scorer in pool) and not tail_significance(survey).any(TAIL_LEVEL)


def select_by_tails(survey: Survey, pool: Sequence[Scorer]) -> Selection:
    """Keep the scorers whose top lists the null explains least, and weight them sharply by that.

    Real data has background variation that no null captures whole, and the most sensitive scorers count it as
    signal. So a scorer that discounts the background leads unless it is far weaker, and no other rates above it.
    """
    strength, significance = np.where(survey.blind, -1, _strength(survey)), tail_significance(survey)
    inverted, careful = np.array([(scorer.inverted, scorer.careful) for scorer in pool]).T
    passes = _convincing(survey, pool, significance.passes & ~inverted, significance.clear(TAIL_LEVEL))
    reasons = first_reasons(
        [(survey.blind, _BLIND), (inverted, _INVERTED), (significance.passes, _ONE_OF_MANY)], _BY_CHANCE
    )
    merit = np.where(inverted | survey.blind, -1, np.where(careful, np.inf, significance.observed))
    kept = or_best(passes, merit, reasons)
    careful &= kept & (strength >= _LEAST_CAREFUL_STRENGTH * strength[kept].max())
    lead = int(np.argmax(np.where(careful if careful.any() else kept, strength, -np.inf)))
    relative = strength / strength[lead] if strength[lead] > 0 else np.ones(len(pool))
    against = (survey.a_priori[lead] < 0) & (survey.observed[lead] < 0)
    closeness = np.clip(survey.observed[lead] / (survey.observed[lead, lead] or 1), 0, 1)
    if careful.any():  # among those rated as high as the lead, the closer to it the better
        shortfall = 1 - np.minimum(relative, 1)
        merit = np.exp(_CLOSENESS * (closeness - 1) - _TAIL_SHARPNESS * shortfall)
    else:  # a small strength is mostly noise, so a difference between small ones counts for less
        shortfall = np.maximum(strength[lead] - strength, 0) / (strength[lead] + _DOUBT * np.sqrt(strength[lead] + 1))
        merit = np.exp(-_TAIL_SHARPNESS * shortfall)
    for i in np.flatnonzero(passes):
        reasons[i] = Note(
            "strong",
            f"its top objects exceed chance, with {relative[i]:.0%} of the leading scorer's strength",
            relative[i],
        )
        if against[i]:
            kept[i], reasons[i] = False, Note("against", f"it ranks against {pool[lead].name}")
        elif shortfall[i] > _MOST_SHORTFALL:
            kept[i], reasons[i] = (
                False,
                Note("weak", f"only {relative[i]:.0%} of the strength of {pool[lead].name}", relative[i]),
            )
        elif i == lead:
            reasons[i] = Note("leads", "its top objects exceed chance, and it leads the ranking")
    selection = share_weights(survey, pool, kept * merit, reasons, _MOST_GROUPS)
    other_side = passes & against & significance.clear(_COMPLEMENT_LEVEL) & (strength >= 1)
    if not other_side.any() or strength[lead] < 1:
        return selection
    other = int(np.argmax(other_side * strength))
    reasons[other] = Note(
        "complement", f"it finds objects that {pool[lead].name} puts last, and they are merged into the ranking"
    )
    # The handicap lines up the ends of the two classes.
    ends = ndtri(strength[[other, lead]] / survey.objects)
    return replace(selection, complement=other, handicap=float(ends[1] - ends[0]))


def _convincing(survey: Survey, pool: Sequence[Scorer], passes: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """Among many scorers some pass by chance, so those that are `clear` of the whole pool's chance come first.

    Failing them and a careful scorer, one that passes needs a witness: a like scorer of another family that passes too.
    """
    careful = np.array([scorer.careful for scorer in pool])
    if clear.any() or careful.any():
        return passes & (clear | careful)
    families, own = np.array([scorer.family.name for scorer in pool]), np.diag(survey.a_priori)
    alike = survey.a_priori >= _WITNESS * np.maximum.outer(own, own)
    return passes & (alike & (families[:, None] != families) & passes).any(1)


def _strength(survey: Survey) -> np.ndarray:
    """Average precision times the number of positives, with "more than chance gives" in place of the labels."""
    excess = survey.tail - survey.null_tail.mean(0) - survey.null_tail.std(0)
    found = np.maximum.accumulate(np.maximum(excess, 0), axis=1)
    return (np.diff(found, prepend=0) * found / np.maximum(survey.tail, 1)).sum(1)
