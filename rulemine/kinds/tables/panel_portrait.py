"""What the result says about a panel: each expert's standing, the vote, and why each object stands where it does."""

from collections.abc import Sequence

import numpy as np

from rulemine.data.view import TableView
from rulemine.engines.panel.engine import PanelOutcome
from rulemine.engines.panel.panel import Panel, by_size, normal_ranks, unit_rows
from rulemine.engines.panel.standing import copies_of
from rulemine.errors import listing
from rulemine.io.stored import Stored
from rulemine.kinds.tables.picture import TablePicture

_MOST_COMPARED = 40  # experts, which is what a matrix can name on one page
_NAMED = 3  # experts in each part of a reason


class ExpertProfile(Stored):
    name: str
    standing: str  # the code of its reason in scorers.csv
    weight: float
    turned: bool
    copies: list[str]
    scored: int  # objects
    top_list: bool
    signed_p: bool  # its score is -log10 of a p-value, with the sign of the change
    votes: bool
    eps_x: float | None
    eps_y: float | None


class VoteProfile(Stored):
    needed: int
    voters: int
    sides: int


class PanelProfile(Stored):
    experts: list[ExpertProfile]  # the heaviest first, and copies together
    correlation: list[list[float]]  # of the ranks of the first of them, each the right way up
    vote: VoteProfile | None


class ScoresPicture(TablePicture):
    panel: PanelProfile | None = None  # None where another engine ran


def profile(outcome: PanelOutcome, names: Sequence[str], signed_p: Sequence[str]) -> PanelProfile:
    inquiry, ballot, weights = outcome.inquiry, outcome.ballot, outcome.selection.weights
    panel, groups = inquiry.panel, inquiry.groups
    order = np.lexsort((-weights, groups.number, -(groups.together * weights).max(1))).tolist()
    voters = [test.expert for test in ballot.tests] if ballot else []
    experts = [
        ExpertProfile.of(
            name=names[expert],
            standing=outcome.selection.reasons[expert].code,
            weight=weights[expert],
            turned=inquiry.orientation[expert] < 0,
            copies=copies_of(inquiry, expert, names),
            scored=np.count_nonzero(~np.isnan(panel.scores[expert])),
            top_list=panel.top_list[expert],
            signed_p=names[expert] in signed_p,
            votes=expert in voters,
            eps_x=outcome.scorer_columns["eps_x"][expert],
            eps_y=outcome.scorer_columns["eps_y"][expert],
        )
        for expert in order
    ]
    sides = 2 if panel.signed[voters].any() else 1
    vote = VoteProfile(needed=ballot.needed, voters=len(voters), sides=sides) if ballot else None
    return PanelProfile.of(experts=experts, correlation=_correlation(panel, order[:_MOST_COMPARED]), vote=vote)


def _correlation(panel: Panel, experts: list[int]) -> np.ndarray:
    """An unsigned expert can agree only with the size of a signed score."""
    scores, signed = panel.filled[experts], panel.signed[experts]
    plain, sizes = (unit_rows(normal_ranks(values)) for values in (scores, by_size(scores, signed)))
    return np.where(signed[:, None] == signed, plain @ plain.T, sizes @ sizes.T).round(3)


def reasons(outcome: PanelOutcome, view: TableView, objects: np.ndarray) -> list[str]:
    """For each object: its votes, the experts that speak most for it with their values, and those without a score."""
    inquiry, ballot = outcome.inquiry, outcome.ballot
    panel, model, names = inquiry.panel, inquiry.model, np.array(view.names)
    kept, sides = model.shares > 0, model.by_side()[:, objects].argmax(0)
    if ballot:
        votes = np.sum([panel.sided[:, test.expert, objects] >= test.cut for test in ballot.tests], axis=0)
        sides = np.where(votes.max(0) >= ballot.needed, votes.argmax(0), sides)
    sentences = []
    for place, (own, side) in enumerate(zip(objects.tolist(), sides.tolist(), strict=True)):
        gaps = np.isnan(view.values[:, own])
        evidence = np.where(kept & ~gaps, model.shares * model.evidence[side, :, own], 0)
        backers = [e for e in np.argsort(-evidence, kind="stable")[:_NAMED] if evidence[e] > 0]
        clauses = []
        if ballot and len(ballot.tests) > 1:
            clauses.append(f"passes {votes[side, place]} of {len(ballot.tests)} tests ({ballot.needed} needed)")
        if backers:
            direction = ("goes up, ", "goes down, ")[side] if panel.signed[backers].any() else ""
            values = ", ".join(_opinion(view, expert, own) for expert in backers)
            clauses.append(f"{direction}backed most by {values}")
        else:
            clauses.append("no trusted expert speaks for it")
        unlisted = panel.unlisted[:, own]
        for words, absent in (("not listed by", unlisted), ("not measured by", gaps & ~unlisted)):
            if (kept & absent).any():
                clauses.append(f"{words} {listing(names[kept & absent].tolist(), _NAMED)}")
        sentence = "; ".join(clauses)
        sentences.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return sentences


def _opinion(view: TableView, expert: int, own: int) -> str:
    said = "listed" if view.shared(_sets)[expert] else f"{view.values[expert, own]:.4g}"
    return f"{view.names[expert]} ({said})"


def _sets(view: TableView) -> np.ndarray:
    return np.asarray(np.nanmin(view.values, axis=1) == np.nanmax(view.values, axis=1))
