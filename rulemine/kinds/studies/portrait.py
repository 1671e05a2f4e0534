"""What the result says about a panel: each expert's standing, the vote, and why each object stands where it does."""

from collections.abc import Sequence

import numpy as np

from rulemine import errors
from rulemine.data.view import TableView
from rulemine.io.stored import Stored
from rulemine.kinds.contract import Listing
from rulemine.kinds.studies.panel import Panel, normal_ranks, unit_rows, unsigned
from rulemine.kinds.table_picture import TablePicture
from rulemine.notes import Note
from rulemine.rules.predicate import Predicate, plain_predicates
from rulemine.scorers.plain import ColumnValue
from rulemine.scorers.scorer import score_all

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
    panel: PanelProfile | None = None  # None where no column is a scorer


def profile(
    view: TableView, panel: Panel, orientation: np.ndarray, listing: Listing, signed_p: Sequence[str]
) -> PanelProfile | None:
    places = _scorers_of_columns(listing)
    if not places:
        return None
    weights, tested = listing.selection.shares, {test.source for test in plain_predicates(listing.terms)}
    experts, group_weights = [], {}
    for name, place in places.items():
        expert, rates = view.names.index(name), listing.rates[place]
        group = view.columns[expert].copy_of
        experts.append(
            ExpertProfile.of(
                name=name,
                standing=listing.selection.reasons[place].code,
                weight=weights[place],
                turned=orientation[expert] < 0,
                copies=[c.name for c in view.columns if group and c.copy_of == group and c.name != name],
                scored=np.count_nonzero(~np.isnan(view.values[expert])),
                top_list=panel.top_list[expert],
                signed_p=name in signed_p,
                votes=f"column:{name}" in tested,
                eps_x=round(rates.eps_x, 4) if rates else None,
                eps_y=round(rates.eps_y, 4) if rates else None,
            )
        )
        group_weights[name] = max(
            weights[i] for i in places.values() if listing.pool[i].group == (group or name) or i == place
        )
    experts.sort(key=lambda e: (-group_weights[e.name], min([e.name, *e.copies]), -e.weight))
    compared = [view.names.index(expert.name) for expert in experts[:_MOST_COMPARED]]
    return PanelProfile.of(experts=experts, correlation=_correlation(panel, compared), vote=_vote(view, listing))


def warnings(panel: PanelProfile) -> list[Note]:
    notes = []
    if against := [expert.name for expert in panel.experts if expert.standing == "against"]:
        plain = f"These experts rank against the others: {errors.listing(against)}."
        advice = "Check their place in `ascending`, or for a signed score which way round its comparison is."
        notes.append(Note("against", f"{plain} {advice}", plain=plain))
    if blind := [expert.name for expert in panel.experts if expert.standing == "blind"]:
        text = f"These experts do not agree with the others and were left out: {errors.listing(blind)}."
        notes.append(Note("blind", text))
    return notes


def _scorers_of_columns(listing: Listing) -> dict[str, int]:
    """For each column, the place in the pool of its heaviest scorer."""
    places: dict[str, int] = {}
    for place in np.argsort(-listing.selection.weights, kind="stable").tolist():
        if isinstance(family := listing.pool[place].family, ColumnValue):
            places.setdefault(family.part, place)
    return places


def _vote(view: TableView, listing: Listing) -> VoteProfile | None:
    """The rule as one vote, if it is one. An intersection needs all its tests."""
    signed = {f"column:{column.name}" for column in view.columns if column.signed}
    sides = 2 if any(test.source in signed for test in plain_predicates(listing.terms)) else 1
    if len(listing.terms) != sides:
        return None
    needed, tests = _as_vote(listing.terms[0])
    return VoteProfile(needed=needed, voters=len(tests), sides=sides)


def _as_vote(term: Sequence[Predicate]) -> tuple[int, Sequence[Predicate]]:
    return (int(term[0].value), term[0].tests) if term[0].tests else (len(term), term)


def _correlation(panel: Panel, experts: list[int]) -> np.ndarray:
    """An unsigned expert can agree only with the size of a signed score."""
    scores, signed = panel.filled[experts], panel.signed[experts]
    plain, sizes = (unit_rows(normal_ranks(values)) for values in (scores, unsigned(scores, signed)))
    return np.where(signed[:, None] == signed, plain @ plain.T, sizes @ sizes.T).round(3)


def reasons(view: TableView, listing: Listing, objects: np.ndarray) -> list[str]:
    """For each object: its votes, the experts that speak most for it with their values, and those without a score."""
    ranking, names = listing.ranking, np.array(view.names)
    kept = np.isin(names, [scorer.family.part for scorer in ranking.scorers])
    signed, top_list = (np.array([getattr(c, trait) for c in view.columns]) for trait in ("signed", "top_list"))
    backing = np.zeros((len(names), len(objects)))
    for voice in ranking.voices:
        if isinstance(voice.scorer.family, ColumnValue):
            above_usual = voice.add(score_all([voice.scorer], view.take(objects))[0]) - voice.gap
            backing[view.names.index(voice.scorer.family.part)] += above_usual * (ranking.side[objects] == voice.side)
    sentences = []
    for place, (own, votes) in enumerate(zip(objects.tolist(), _votes(listing, objects), strict=True)):
        gaps, clauses = np.isnan(view.values[:, own]), [votes] if votes else []
        if backers := [e for e in np.argsort(-backing[:, place], kind="stable")[:_NAMED] if backing[e, place] > 0]:
            direction = ("goes up, ", "goes down, ")[ranking.side[own]] if signed[backers].any() else ""
            clauses.append(f"{direction}backed most by {', '.join(_opinion(view, expert, own) for expert in backers)}")
        else:
            clauses.append("no trusted expert speaks for it")
        for words, absent in (("not listed by", gaps & top_list), ("not measured by", gaps & ~top_list)):
            if (kept & absent).any():
                clauses.append(f"{words} {errors.listing(names[kept & absent].tolist(), _NAMED)}")
        sentence = "; ".join(clauses)
        sentences.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return sentences


def _votes(listing: Listing, objects: np.ndarray) -> list[str]:
    """How each object fares in the line that it comes closest to; nothing where that is a single test."""
    lines = [_as_vote(term) for term in listing.terms]
    if not lines:
        return [""] * len(objects)
    passed = np.array([sum(t.holds(listing.values[t.source][objects]) for t in tests) for _, tests in lines])
    closest = (passed - np.array([needed for needed, _ in lines])[:, None]).argmax(0)
    return [
        f"passes {passed[line, place]} of {len(tests)} tests ({needed} needed)" if len(tests) > 1 else ""
        for place, line in enumerate(closest)
        for needed, tests in [lines[line]]
    ]


def _opinion(view: TableView, expert: int, own: int) -> str:
    said = "listed" if view.shared(_sets)[expert] else f"{view.values[expert, own]:.4g}"
    return f"{view.names[expert]} ({said})"


def _sets(view: TableView) -> np.ndarray:
    return np.asarray(np.nanmin(view.values, axis=1) == np.nanmax(view.values, axis=1))
