"""Selection by tail excess, for a null that a single scorer can exceed."""

from collections.abc import Sequence

import numpy as np

from rulemine.notes import Note
from rulemine.nulls.significance import TAIL_LEVEL
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scorer
from rulemine.selection.weights import Selection, first_reasons, near_copies, or_best

# A copy that is 5% weaker than the best gets a fifth of its weight. Among variations the best should rule, while
# unrelated scorers each add evidence, so this is scaled by the root of the a priori agreement.
_SHARPNESS = 30.0
_MOST_SHORTFALL = 0.3  # a scorer that is weaker by more is not worth scoring again
_DOUBT = 6.0  # standard errors of a count, added to a strength before others are compared with it
_MOST_GROUPS = 8  # of near-copies; later ones have next to no weight
_MOST_COPIES = 3  # of one group that are kept: a few average out their sampling errors, and more only cost time
_FAR_BEYOND = 2.0  # times the spread of the null samples' top scores, past the highest of them
_WITNESSES = 2  # families; one may have so heavy a tail that a fluke lies far beyond all its null samples

_BLIND = Note("blind", "it scores the data and the null samples alike, so it ignores the conditions")
_INVERTED = Note("inverted", "it puts first the objects that change least")
_BY_CHANCE = Note("by_chance", "null samples explain its top objects")
_ONE_OF_MANY = Note("one_of_many", "among this many scorers, chance could explain its top objects")


def select_by_tails(pool: Sequence[Scorer], survey: Survey) -> Selection:
    """Keep the scorers whose top lists the null explains least, and weight them sharply by that."""
    strength, tails = np.where(survey.blind, -1, _strength(survey)), survey.tails
    inverted = np.array([scorer.inverted for scorer in pool])
    eligible = ~(survey.blind | inverted | np.array([scorer.rule_only for scorer in pool]))
    clear = tails.clear(TAIL_LEVEL) & eligible
    passes = clear if clear.any() else tails.passes & eligible
    reasons = first_reasons([(survey.blind, _BLIND), (inverted, _INVERTED), (tails.passes, _ONE_OF_MANY)], _BY_CHANCE)
    # Where no scorer even beats its own null samples, the data cannot choose, and the first of the pool orders.
    kept = or_best(passes, np.where(eligible, 0, -1), reasons)
    lead = int(np.argmax(np.where(kept, strength, -np.inf)))
    against = (survey.a_priori[lead] < 0) & (survey.observed[lead] < 0)
    merit = np.zeros(len(pool))
    # Scorers that rank against the leader may see the class's other side, such as falls beside rises.
    for camp in (kept & ~against, clear & against):
        merit += _merit_within(camp, strength, survey, pool, reasons if passes.any() else list(reasons))
    weights = _shared(survey, pool, merit, reasons) * [scorer.block_weight for scorer in pool]
    return Selection(weights, reasons, beyond_chance=beats_chance(pool, survey))


def beats_chance(pool: Sequence[Scorer], survey: Survey) -> bool:
    """Whether some scorer's tail is beyond the null, or the best objects are, each by itself.

    No count can show one or two objects, so it is also enough to score far beyond every null sample.
    """
    highest, typical = survey.null_top.max(0).astype(float), np.median(survey.null_top, axis=0)
    far = (survey.top > highest + _FAR_BEYOND * (highest - typical)) & (highest > typical)
    families = {scorer.family.name for scorer, own in zip(pool, far, strict=True) if own and not scorer.opposite}
    return survey.tails.any(TAIL_LEVEL) or len(families) >= _WITNESSES


def _merit_within(
    camp: np.ndarray, strength: np.ndarray, survey: Survey, pool: Sequence[Scorer], reasons: list[Note]
) -> np.ndarray:
    lead = int(np.argmax(np.where(camp, strength, -np.inf)))
    best = max(float(strength[lead]), 0.0)
    # A small strength is mostly noise, so a difference between small ones counts for less.
    shortfall = np.maximum(best - strength, 0) / (best + _DOUBT * np.sqrt(best + 1))
    varied = sum(scorer.part == pool[lead].part for scorer in pool) > 1
    leader = pool[lead].name if varied else pool[lead].part
    for i in np.flatnonzero(camp):
        share = float(strength[i] / best) if best else 1.0
        if i == lead:
            reasons[i] = Note("leads", "its top objects exceed chance, and it leads the ranking")
        elif shortfall[i] > _MOST_SHORTFALL:
            reasons[i] = Note("weak", f"it finds only {share:.0%} as much beyond chance as {leader}", share)
        else:
            reasons[i] = Note("strong", f"it finds {share:.0%} as much beyond chance as {leader}", share)
    alike = np.clip(survey.a_priori[lead] / max(survey.a_priori[lead, lead], 1e-9), 0, 1)
    return np.where(camp & (shortfall <= _MOST_SHORTFALL), np.exp(-(1 + _SHARPNESS * np.sqrt(alike)) * shortfall), 0)


def _shared(survey: Survey, pool: Sequence[Scorer], merit: np.ndarray, reasons: list[Note]) -> np.ndarray:
    """A group of near-copies has its leader's weight in all, so that repeating a scorer gains it nothing."""
    weights = np.zeros(len(pool))
    for place, (leader, members) in enumerate(near_copies(survey, merit).items()):
        kept = members[:_MOST_COPIES] if place < _MOST_GROUPS else []
        weights[kept] = merit[leader] * merit[kept] / (merit[kept].sum() or 1)
        for i in members[len(kept) :]:
            if kept:
                reasons[i] = Note("near_copy", f"a near-copy of {pool[leader].name}")
            else:
                reasons[i] = Note("outranked", f"{_MOST_GROUPS} other groups rank higher")
        for i in kept[1:]:
            reasons[i] = reasons[i]._replace(text=f"{reasons[i].text}; shares the weight of {pool[leader].name}")
    return weights


def _strength(survey: Survey) -> np.ndarray:
    """Average precision times the number of positives, with "more than chance gives" in place of the labels."""
    excess = survey.tail - survey.null_tail.mean(0) - survey.null_tail.std(0)
    found = np.maximum.accumulate(np.maximum(excess, 0), axis=1)
    return (np.diff(found, prepend=0) * found / np.maximum(survey.tail, 1)).sum(1)
