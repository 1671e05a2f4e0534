"""From a panel to what is known of it: whom to trust, whether there is a class, and who is in it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import softmax

from rulemine.engines.panel.ballot import Belief
from rulemine.engines.panel.chance import Chance, fit_chance
from rulemine.engines.panel.copies import Groups, find_groups
from rulemine.engines.panel.excess import LEAST_REAL_IF_INDEPENDENT, Excess, likely_members, measure_excess, settle
from rulemine.engines.panel.model import Model, fit_model
from rulemine.engines.panel.orientation import orient
from rulemine.engines.panel.panel import CLEAR, Panel
from rulemine.stats.latent import latent_correlation

# Artificial objects for each real one, and the bounds on their number: enough that chance is known better than the
# data is, and for large panels no more scores than fit in some 200 MB.
_DRAWN_PER_OBJECT, _FEWEST_DRAWN, _MOST_DRAWN, _MOST_DRAWN_SCORES = 10, 60_000, 400_000, 6_000_000
_MOST_VOTERS = 30  # a longer rule is not read


@dataclass(frozen=True)
class Premises:
    """What the spec and single columns tell before the experts are compared."""

    apart: np.ndarray  # [object]: in a separate mode of some expert's scores
    independent: bool  # the user vouches that the experts share no noise
    universe_known: bool


@dataclass(frozen=True, eq=False)
class Inquiry:
    panel: Panel  # the right way up
    orientation: np.ndarray
    groups: Groups
    model: Model
    excess: Excess
    # "null": a class exceeds shared noise. "ranking": top lists agree, but do not show why. None: nothing was found.
    basis: Literal["null", "ranking"] | None

    @property
    def chance(self) -> Chance:
        return self.excess.chance

    @property
    def membership(self) -> np.ndarray:
        """Each object's chance of being in the class, or for basis "ranking" whether it is in the top."""
        if self.basis == "ranking":
            return (self.model.posterior.sum(0) > 0.5).astype(float)
        return self.excess.confidence

    @property
    def leaders(self) -> list[int]:
        """The heaviest expert of each kept group, heaviest first."""
        weights = self.model.weights
        first: dict[int, int] = {}
        for expert in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
            first.setdefault(self.groups.number[expert], expert)
        return list(first.values())

    @property
    def voters(self) -> list[int]:
        """A group of copies has one vote. Where there is no other group, the copies vote among themselves."""
        voters = self.leaders if len(self.leaders) > 1 else np.flatnonzero(self.model.shares).tolist()
        return voters[:_MOST_VOTERS]

    def belief(self) -> Belief:
        by_side, membership, voters = self.model.by_side(), self.membership, self.voters
        members = np.flatnonzero(likely_members(membership, self.excess.order))
        on_own_side = self.panel.sided[by_side.argmax(0)[members], :, members].T
        outside = _mean_between(self.chance.correlation[np.ix_(voters, voters)]) if self.basis == "null" else 0.0
        inside = _mean_between(latent_correlation(on_own_side[voters]))
        return Belief(membership * softmax(by_side, axis=0), outside, inside)


def inquire(given: Panel, premises: Premises, seed: int) -> Inquiry:
    groups = find_groups(given)
    orientation = orient(given, groups)
    panel = given.turned(orientation)
    model = fit_model(panel, groups)
    inquiry = partial(Inquiry, panel, orientation, groups, model)

    related = np.eye(panel.experts) if premises.independent else np.ones((panel.experts, panel.experts))
    refit, drawn = partial(fit_chance, panel, related=related, seed=seed), drawn_objects(panel)
    excess = measure_excess(model, refit(np.zeros(panel.size, bool)), drawn)
    # Agreement between groups outlines a class better than a mode does, whose valley may lie far among the negatives.
    if premises.apart.any() and (groups.count == 1 or excess.surprise.max() <= CLEAR):
        excess = measure_excess(model, refit(premises.apart), drawn)
    # How far top lists overlap by chance depends on the universe, and an estimate of it assumes independence.
    measurable = premises.independent or premises.universe_known or not panel.top_list.all()
    if measurable and excess.surprise.max() > CLEAR:
        if not model.explains_agreement(groups):
            return inquiry(settle(excess, model, refit), "null")
        members = likely_members(model.posterior.sum(0), excess.order)
        excess = measure_excess(model, refit(members, related=related * groups.together), drawn)
        return inquiry(replace(excess, least_real=LEAST_REAL_IF_INDEPENDENT), "null")

    # Shared noise shows at the bottom of the rankings. Without one, agreement is neither confirmed nor explained away.
    agree = model.proven.any() and (model.posterior.sum(0) > 0.5).any()
    return inquiry(excess, "ranking" if agree and panel.shows_only_tops and not premises.independent else None)


def drawn_objects(panel: Panel) -> int:
    most = min(_MOST_DRAWN, _MOST_DRAWN_SCORES // panel.experts)
    return min(max(_DRAWN_PER_OBJECT * panel.size, _FEWEST_DRAWN), most)


def _mean_between(correlation: np.ndarray) -> float:
    pairs = correlation[np.triu_indices(len(correlation), 1)]
    return float(pairs.mean()) if len(pairs) else 0.0
