"""The families that only ready-made scores can use."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from rulemine.data.view import View
from rulemine.errors import RulemineError, suggest
from rulemine.scorers.family import Family, Option, State

# A voter starts as right three times in four, with the weight of ten votes on each class. That keeps one with few votes
# from ruling, and the class from changing sides.
_ACCURACY, _PRIOR_VOTES = 0.75, 10.0
_LEAST = 0.01  # points. The spec says what a vote means, so a poor voter counts for next to nothing, but never against
_ROUNDS = 50  # of the fit; the points have settled to two digits by then


class VoteModel(NamedTuple):
    yes: np.ndarray  # [voter]: the log likelihood ratio of a vote for the class
    no: np.ndarray  # [voter]: of a vote against
    members: int  # the objects that are more likely in the class than not


def fit_votes(view: View) -> VoteModel:
    """Dawid and Skene, "Maximum likelihood estimation of observer error-rates using the EM algorithm", given who votes.

    A voter that only ever answers one way shows no error rates given that it votes, so it keeps the prior's odds.
    """
    yes, no = (view.values > 0).astype(float), (view.values < 0).astype(float)
    both_ways = yes.any(1) & no.any(1)
    judged = (yes + no)[both_ways].any(0)  # only these objects tell how common the class is
    up = np.full(len(yes), logit(_ACCURACY))
    down, base = -up, 0.0
    for _ in range(_ROUNDS if both_ways.any() else 0):
        chance = expit(base + up @ yes + down @ no)
        hits, rejections = _share_right(yes @ chance, no @ chance), _share_right(no @ (1 - chance), yes @ (1 - chance))
        up = np.where(both_ways, np.maximum(np.log(hits / (1 - rejections)), _LEAST), up)
        down = np.where(both_ways, np.minimum(np.log((1 - hits) / rejections), -_LEAST), down)
        base = logit((chance[judged].sum() + 1) / (judged.sum() + 2))
    points = (up @ yes + down @ no).round(9)
    return VoteModel(up, down, int((points > np.where(judged, max(-base, 0), 0)).sum()))


def _share_right(right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    return (right + _PRIOR_VOTES * _ACCURACY) / (right + wrong + _PRIOR_VOTES)


class Vote(Family):
    """One voter's evidence. A value above zero is a vote for the class, and one below zero a vote against."""

    name = "vote"
    kinds = ("scores",)
    options: ClassVar[Mapping[str, Option]] = {"column": Option("")}
    gives_points = True

    @property
    def part(self) -> str:
        return str(self.settings["column"])

    def for_data(self, view: View) -> list[dict[str, Any]]:
        if self.part and self.part not in view.names:
            raise RulemineError(f"The column '{self.part}' is not among those in use.{suggest(self.part, view.names)}")
        return [{"column": name} for name in ([self.part] if self.part else view.names)]

    def fit(self, view: View, seed: int) -> State:
        model, voter = view.shared(fit_votes), view.names.index(self.part)
        return {"yes": float(model.yes[voter]), "no": float(model.no[voter])}

    def score(self, view: View, state: State) -> np.ndarray:
        votes = view.values[view.names.index(self.part)]
        return np.select([votes > 0, votes < 0], [state["yes"], state["no"]], np.nan)

    def describe(self, view: View) -> str:
        return f"have the vote of {self.part}"


FAMILIES: tuple[type[Family], ...] = (Vote,)
