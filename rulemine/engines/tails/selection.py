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

_SHARPNESS = 20.0  # a scorer 5% weaker than the best gets 1/e of its weight
_MOST_SHORTFALL = 0.3  # a weight this far down is a quarter of a percent, and not worth scoring again
_DOUBT = 6.0  # standard errors of a count, added to a strength before others are compared with it
_MOST_GROUPS = 8  # of near-copies; later ones have next to no weight
_COMPLEMENT_LEVEL = 0.02  # a wrong complement puts noise at the top, so it has a stricter test than the verdict's
_WITNESS = 0.6  # a priori agreement, relative to that of exact copies, from which two scorers see the same thing
_BLIND = Note("blind", "it scores the data and the null samples alike, so it ignores the conditions")
_INVERTED = Note("inverted", "it puts first the objects that change least")
_BY_CHANCE = Note("by_chance", "null samples explain its top objects")
_ONE_OF_MANY = Note("one_of_many", "among this many scorers, chance could explain its top objects")
_RULE_ONLY = Note("rule_only", "rule_only is set")


def select_by_tails(survey: Survey, pool: Sequence[Scorer]) -> Selection:
    """Keep the scorers whose top lists the null explains least, and weight them sharply by that."""
    strength, significance = np.where(survey.blind, -1, _strength(survey)), tail_significance(survey)
    inverted = np.array([scorer.inverted for scorer in pool])
    rule_only = np.array([scorer.rule_only for scorer in pool])
    eligible = ~(survey.blind | inverted | rule_only)
    passes = _convincing(survey, pool, significance.passes & eligible, significance.clear(TAIL_LEVEL) & eligible)
    cases = [
        (survey.blind, _BLIND),
        (inverted, _INVERTED),
        (rule_only, _RULE_ONLY),
        (significance.passes, _ONE_OF_MANY),
    ]
    reasons = first_reasons(cases, _BY_CHANCE)
    # Where no scorer even beats its own null samples, the data cannot choose, and the first of the pool orders.
    kept = or_best(passes, np.where(eligible, np.where(significance.passes, significance.observed, 0), -1), reasons)

    lead = int(np.argmax(np.where(kept, strength, -np.inf)))
    best = max(float(strength[lead]), 0.0)
    against = (survey.a_priori[lead] < 0) & (survey.observed[lead] < 0)
    # A small strength is mostly noise, so a difference between small ones counts for less.
    shortfall = np.maximum(best - strength, 0) / (best + _DOUBT * np.sqrt(best + 1))
    for i in np.flatnonzero(passes):
        share = float(strength[i] / best) if best else 1.0
        if i == lead:
            reasons[i] = Note("leads", "its top objects exceed chance, and it leads the ranking")
        elif against[i]:
            kept[i], reasons[i] = False, Note("against", f"it ranks against {pool[lead].name}")
        elif shortfall[i] > _MOST_SHORTFALL:
            kept[i], reasons[i] = False, Note("weak", f"only {share:.0%} of the strength of {pool[lead].name}", share)
        else:
            text = f"its top objects exceed chance, with {share:.0%} of the leading scorer's strength"
            reasons[i] = Note("strong", text, share)
    selection = share_weights(survey, pool, np.where(kept, np.exp(-_SHARPNESS * shortfall), 0), reasons, _MOST_GROUPS)

    other_side = passes & against & significance.clear(_COMPLEMENT_LEVEL) & (strength >= 1)
    if not other_side.any() or best < 1:
        return selection
    other = int(np.argmax(np.where(other_side, strength, 0)))
    reasons[other] = Note(
        "complement", f"it finds objects that {pool[lead].name} puts last, and they are merged into the ranking"
    )
    # The handicap lines up the ends of the two classes.
    handicap = ndtri(best / survey.objects) - ndtri(strength[other] / survey.objects)
    return replace(selection, complement=other, handicap=float(handicap))


def _convincing(survey: Survey, pool: Sequence[Scorer], passes: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """Among many scorers some pass by chance, so those that are `clear` of the whole pool's chance come first.

    Failing them, one that passes needs a witness: a like scorer of another family that passes too.
    """
    if clear.any():
        return passes & clear
    families, own = np.array([scorer.family.name for scorer in pool]), np.diag(survey.a_priori)
    alike = survey.a_priori >= _WITNESS * np.maximum.outer(own, own)
    return passes & (alike & (families[:, None] != families) & passes).any(1)


def _strength(survey: Survey) -> np.ndarray:
    """Average precision times the number of positives, with "more than chance gives" in place of the labels."""
    excess = survey.tail - survey.null_tail.mean(0) - survey.null_tail.std(0)
    found = np.maximum.accumulate(np.maximum(excess, 0), axis=1)
    return (np.diff(found, prepend=0) * found / np.maximum(survey.tail, 1)).sum(1)
