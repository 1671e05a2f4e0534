"""What the result says about a panel: each expert's standing, the vote, and why each object stands where it does."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from pydantic import Field

from rulemine import errors
from rulemine.data.view import TableView
from rulemine.io.stored import Stored
from rulemine.kinds.contract import Listing
from rulemine.kinds.studies.effects import Z_95, Pooled
from rulemine.kinds.studies.families import Vote
from rulemine.kinds.studies.panel import Panel
from rulemine.kinds.table_picture import TablePicture
from rulemine.notes import Note
from rulemine.rules.predicate import Predicate, plain_predicates, term_masks
from rulemine.scorers.plain import ColumnValue
from rulemine.scorers.scorer import Scorer, score_all

_NAMED = 6  # experts in a reason
_FOREST_OBJECTS, _FOREST_STUDIES = 6, 20  # fit on a page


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
    shared: int | None = None  # of the objects that it scored, those that another expert scored too
    lost_without: int | None = None  # the listed objects that would fail the rule without its vote


class VoteProfile(Stored):
    needed: int
    voters: int
    sides: int


class PanelProfile(Stored):
    experts: list[ExpertProfile]  # the heaviest first, and copies together
    vote: VoteProfile | None
    separate: bool = False  # whether the null objects showed every pair of studies to be separate


class VoterProfile(Stored):
    name: str
    votes_for: int
    votes_against: int
    points_for: float | None  # what such a vote adds to the score; None if the voter gave none
    points_against: float | None


class ForestRow(Stored):
    """One object's effects, each with the two ends of its 95% interval."""

    id: str
    studies: list[list[float | None]]
    pooled: list[float]
    i_squared: float | None


class Forest(Stored):
    studies: list[str]
    rows: list[ForestRow]  # the best-ranked objects that have an effect


class ScoresPicture(TablePicture):
    panel: PanelProfile | None = None  # None where no column is a scorer
    voters: list[VoterProfile] = Field(default=[])
    forest: Forest | None = None


def profile(
    view: TableView, panel: Panel, orientation: np.ndarray, listing: Listing, *, separate: bool
) -> PanelProfile | None:
    places = _scorers_of_columns(listing)
    if not places:
        return None
    weights, tested = listing.selection.shares, {test.source for test in plain_predicates(listing.terms)}
    experts, group_weights, known = [], {}, ~np.isnan(view.values)
    in_several = known.sum(0) > 1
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
                scored=known[expert].sum(),
                top_list=panel.top_list[expert],
                signed_p=panel.p_values[expert] and panel.signed[expert],
                votes=bool(_sources(listing.pool[place]) & tested),
                eps_x=round(rates.eps_x, 4) if rates else None,
                eps_y=round(rates.eps_y, 4) if rates else None,
                shared=(known[expert] & in_several).sum(),
                lost_without=lost_without(listing, listing.pool[place]),
            )
        )
        group_weights[name] = max(
            weights[i] for i in places.values() if listing.pool[i].group == (group or name) or i == place
        )
    experts.sort(key=lambda e: (-group_weights[e.name], min([e.name, *e.copies]), -e.weight))
    return PanelProfile.of(experts=experts, vote=_vote(view, listing), separate=separate)


def lost_without(listing: Listing, scorer: Scorer) -> int | None:
    """How many listed objects would fail the rule, as it stands, if this scorer's tests never held."""
    if not listing.terms:
        return None
    gaps, own = np.full(len(listing.score), np.nan), _sources(scorer)
    sources = {test.source for test in plain_predicates(listing.terms)}
    values = {source: gaps if source in own else listing.values[source] for source in sources}
    return int((listing.listed & ~term_masks(listing.terms, values, len(gaps)).any(0)).sum())


def _sources(scorer: Scorer) -> set[str]:
    """The names under which a rule may test it."""
    return {f"scorer:{scorer.name}", *[f"column:{scorer.family.part}"] * isinstance(scorer.family, ColumnValue)}


def voters(view: TableView, listing: Listing) -> list[VoterProfile]:
    """The busiest first."""
    points = {name: np.zeros(2) for name in view.names}
    for voice in listing.ranking.voices:
        if isinstance(family := voice.scorer.family, Vote):
            state, way = voice.scorer.state, -1 if voice.scorer.opposite else 1
            points[family.part] += voice.add(way * np.array([state["yes"], state["no"]]))
    found = [
        VoterProfile.of(
            name=name,
            votes_for=(votes > 0).sum(),
            votes_against=(votes < 0).sum(),
            points_for=points[name][0].round(2) if (votes > 0).any() else None,
            points_against=points[name][1].round(2) if (votes < 0).any() else None,
        )
        for name, votes in zip(view.names, view.values, strict=True)
    ]
    return sorted(found, key=lambda voter: -voter.votes_for - voter.votes_against)


def forest(ids: np.ndarray, effects: Mapping[str, np.ndarray], pooled: Pooled, listing: Listing) -> Forest | None:
    """Of the list, or without one of the ranking. `effects` has each study's effect and error for each object."""
    order = listing.order[listing.listed[listing.order]] if listing.terms else listing.order
    studies = list(effects)[:_FOREST_STUDIES]
    rows = [
        ForestRow.of(
            id=ids[own],
            studies=[effects[name][own, 0] + np.array([0, -Z_95, Z_95]) * effects[name][own, 1] for name in studies],
            pooled=[pooled.effect[own], pooled.effect_low[own], pooled.effect_high[own]],
            i_squared=pooled.i_squared[own],
        )
        for own in order[~np.isnan(pooled.effect[order])][:_FOREST_OBJECTS]
    ]
    return Forest(studies=studies, rows=rows) if rows else None


def warnings(panel: PanelProfile, told: Sequence[str]) -> list[Note]:
    """`told` are the experts that another warning already says to be the other way round."""
    notes = []
    if against := [e.name for e in panel.experts if e.standing == "against" and e.name not in told]:
        plain = f"These experts rank against the others: {errors.listing(against)}."
        advice = "Check their place in `ascending`, or for a signed score which way round its comparison is."
        notes.append(Note("against", f"{plain} {advice}", plain=plain))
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


def reasons(view: TableView, panel: Panel, listing: Listing, objects: np.ndarray) -> list[str]:
    """For each object the experts that voted for it, with their values; without a rule, those that speak for it."""
    names, kept = np.array(view.names), [scorer.family.part for scorer in listing.ranking.scorers]
    unmeasured = np.isnan(view.values[:, objects])[np.isin(names, kept) & ~panel.top_list].sum(0)
    opinions = partial(_opinions, view, panel, listing)
    told = _voted(listing, objects, opinions) if listing.terms else _backed(view, listing, objects, opinions)
    return [
        f"{text[0].upper()}{text[1:]}{f'; {gaps} did not measure it' if gaps else ''}."
        for text, gaps in zip(told, unmeasured.tolist(), strict=True)
    ]


def _voted(listing: Listing, objects: np.ndarray, opinions: Callable[[Sequence[str], int], str]) -> list[str]:
    """By the line that an object meets or comes closest to; of equally close ones, by that on its own side."""
    lines = [_as_vote(term) for term in listing.terms]
    passed = [np.array([t.holds(listing.values[t.source][objects]) for t in tests]) for _, tests in lines]
    signed = {source for scorer in listing.pool if scorer.signed for source in _sources(scorer)}
    sides = [next((int(t.op == "<=") for t in tests if t.source in signed), None) for _, tests in lines]
    lead = np.array([own.sum(0) - needed for own, (needed, _) in zip(passed, lines, strict=True)])
    on_side = np.array([listing.ranking.side[objects] == side for side in sides])
    sentences = []
    for place, line in enumerate((2 * lead + on_side).argmax(0).tolist()):
        (needed, tests), side = lines[line], sides[line]
        sources = [test.source for test, holds in zip(tests, passed[line][:, place], strict=True) if holds]
        count = f"{len(sources)} of {len(tests)}"
        text = f"passes {count} tests" if side is None else f"{('up', 'down')[side]} by the rule’s cuts in {count}"
        sentences.append(f"{text} ({needed} needed)" + (f": {opinions(sources, objects[place])}" if sources else ""))
    return sentences


def _backed(
    view: TableView, listing: Listing, objects: np.ndarray, opinions: Callable[[Sequence[str], int], str]
) -> list[str]:
    ranking, backing = listing.ranking, np.zeros((len(view.names), len(objects)))
    for voice in ranking.voices:
        if isinstance(voice.scorer.family, ColumnValue):
            above_usual = voice.add(score_all([voice.scorer], view.take(objects))[0]) - voice.gap
            backing[view.names.index(voice.scorer.family.part)] += above_usual * (ranking.side[objects] == voice.side)
    sentences = []
    for own, points in zip(objects.tolist(), backing.T, strict=True):
        backers = [f"column:{view.names[e]}" for e in np.argsort(-points, kind="stable") if points[e] > 0]
        sentences.append(f"rated above the usual by {opinions(backers, own)}" if backers else "no expert rates it high")
    return sentences


def _opinions(view: TableView, panel: Panel, listing: Listing, sources: Sequence[str], own: int) -> str:
    said = []
    for source in sources[:_NAMED]:
        kind, _, name = source.partition(":")
        if kind == "scorer":
            scorer = next(scorer for scorer in listing.pool if scorer.name == name)
            said.append(f"{scorer.part} ({listing.values[source][own]:.4g})")
            continue
        expert = view.names.index(name)
        value = view.values[expert, own]
        if panel.p_values[expert]:
            said.append(f"{name} (p = {10 ** -abs(value) if panel.signed[expert] else value:.2g})")
        else:
            said.append(f"{name} (listed)" if view.shared(_sets)[expert] else f"{name} ({value:.4g})")
    return ", ".join(said) + (f" and {len(sources) - _NAMED} more" if len(sources) > _NAMED else "")


def _sets(view: TableView) -> np.ndarray:
    return np.asarray(np.nanmin(view.values, axis=1) == np.nanmax(view.values, axis=1))
