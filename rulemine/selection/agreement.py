"""Selection by over-correlation at the top: a scorer counts more the better the others bear it out."""

import numpy as np

from rulemine.data.view import evenly
from rulemine.errors import listing
from rulemine.notes import Note
from rulemine.nulls.survey import Survey
from rulemine.scorers.scorer import Scores
from rulemine.selection.evidence import Evidence
from rulemine.selection.weights import DECLARED_FLOOR, FLOOR, Selection, first_reasons

CORROBORATION_LEVEL = 0.05  # the share of runs on noise in which any scorer may be called corroborated
_TOP = 0.1  # of the others' ranking. A smaller top holds too few objects of a small table
_MOST_OBJECTS = 100_000  # more would not move a weight
_CLEAR = 4.0  # standard errors; among dozens of controls none passes by chance
_NAMED = 3  # parts that a reason names

_UNPROVEN = Note("unproven", "the others bear it out no more than chance gives")
_ALONE = Note("unchecked", "there is no other scorer to bear it out")
_AGAINST = Note("against", "it ranks against the others, but its direction stands")
_CONTROL = Note("blind", "it is a control, and the others do not bear it out")


def select_by_agreement(scores: Scores, evidence: Evidence, survey: Survey) -> Selection:
    """Gentle weights: the root of each scorer's lift, with a floor. Only a control has to earn its place."""
    pool = scores.pool
    control = np.array([scorer.is_control for scorer in pool])
    stated = np.array([scorer.weight * (not scorer.rule_only) for scorer in pool])
    lift, sureness = _lifts(scores, evidence, stated * (~control | control.all()))
    dropped = control & (sureness < _CLEAR) & ~control.all()
    floors = np.array([DECLARED_FLOOR if scorer.family.declared else FLOOR for scorer in pool])
    best = lift[~dropped & (stated > 0)].max(initial=0)
    merit = np.sqrt(np.clip(lift / best, floors**2, 1)) if best > 0 else np.ones(len(pool))
    corroborated = survey.corroboration.clear(CORROBORATION_LEVEL)
    reasons = first_reasons(
        [(dropped, _CONTROL), (survey.others.sum(1) == 0, _ALONE), (sureness < -_CLEAR, _AGAINST)], _UNPROVEN
    )
    for i in np.flatnonzero(corroborated & ~dropped).tolist():
        reasons[i] = Note("agrees", f"others bear it out beyond chance, most of all {_partners(scores, survey, i)}")
    return Selection(np.where(dropped, 0, stated * merit), reasons)


def _lifts(scores: Scores, evidence: Evidence, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each scorer's mean evidence in the top of the other groups' ranking, less its overall mean.

    It is given over the evidence's variance, as a regression would weigh it, and in standard errors.
    """
    values = scores.values[:, evenly(scores.objects, _MOST_OBJECTS)]
    sides = np.array([[v.add(row) for v, row in zip(side, values, strict=True)] for side in evidence.voices], "f4")
    totals, groups = np.einsum("sko,k->so", sides, weights), np.array([scorer.group for scorer in scores.pool])
    lift, sureness = np.zeros((2, len(groups)))
    for group in np.unique(groups):
        members = groups == group
        others = totals - np.einsum("sko,k->so", sides[:, members], weights[members])
        top = _top(others.max(0).round(4))  # rounded, so that the subtraction leaves ties as ties
        if top.any():
            own = np.take_along_axis(sides[:, members], others.argmax(0)[None, None], axis=0)[0]
            overall = sides[:, members]
            excess, variance = own[:, top].mean(1) - overall.mean((0, 2)), np.maximum(overall.var((0, 2)), 1e-9)
            lift[members], sureness[members] = excess / variance, excess * np.sqrt(top.sum() / variance)
            for i in np.flatnonzero(members & [scorer.family.control for scorer in scores.pool]):
                sureness[i] /= np.sqrt(_mean_tie(values[i, top]))  # equal rows get one draw, and count once
    return lift, sureness


def _mean_tie(values: np.ndarray) -> float:
    """How many objects have an object's value, on average."""
    return float(np.sum(np.unique(values, return_counts=True)[1] ** 2) / len(values))


def _top(score: np.ndarray) -> np.ndarray:
    """A tie at the cut is left out if it would take in most objects."""
    cut = np.quantile(score, 1 - _TOP)
    return score >= cut if np.mean(score >= cut) <= 1 / 2 else score > cut


def _partners(scores: Scores, survey: Survey, scorer: int) -> str:
    over = np.where(survey.others[scorer], survey.overcorrelation[scorer], 0)
    order = np.argsort(-over, kind="stable")[: max(1, np.count_nonzero(over > over.max() / 2))]
    return listing(list(dict.fromkeys(scores.pool[i].part for i in order))[:_NAMED])
