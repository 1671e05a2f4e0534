"""Kind `scores`."""

from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from rulemine.data.again import load_again
from rulemine.data.dataset import Dataset, Table
from rulemine.data.load import Account, identify, in_canonical_order, read_data
from rulemine.data.view import TableView
from rulemine.errors import RulemineError, listing
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.studies import portrait
from rulemine.kinds.studies.copies import find_groups
from rulemine.kinds.studies.effects import pool, without_copies
from rulemine.kinds.studies.families import fit_votes
from rulemine.kinds.studies.gaps import panel_of
from rulemine.kinds.studies.joining import join_files
from rulemine.kinds.studies.null import Noise, panel_null, votes_null
from rulemine.kinds.studies.orientation import orient, other_way_round
from rulemine.kinds.studies.panel import SKEWED, Panel, joint_skewness
from rulemine.kinds.studies.portrait import ScoresPicture
from rulemine.kinds.studies.reading import Experts, read_experts, with_names_spelled
from rulemine.kinds.studies.votes import VotesRecipe, VotesView, read_voters, vote_reasons, voting_columns
from rulemine.kinds.table_picture import table_picture
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.notes import Note
from rulemine.nulls.base import Null
from rulemine.nulls.supplied import supplied_null
from rulemine.rules.describe import Shape
from rulemine.spec.data import DataSpec
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate
from rulemine.spec.scores import ScoreFile
from rulemine.stats.published import published

_RANKING_KEYS = ("signed", "universe", "top_lists", "complete")
_BOTTOM = Note(
    "bottom",
    "The experts agree most on their lowest scores, but higher was taken as better. If lower is better, list them in "
    "`ascending`.",
    plain="The experts agree most on their lowest scores, but higher was taken as better.",
)


@dataclass(frozen=True, kw_only=True)
class PanelSetup(Setup):
    view: TableView
    panel: Panel  # the right way up
    orientation: np.ndarray  # [expert]: -1 if it was turned round
    together: np.ndarray  # [expert, expert]: whether two are copies
    separate: bool  # whether the null objects showed every pair of studies to be separate
    opposed: list[str]  # the signed studies that seem to compare the other way round


class Scores:
    picture = ScoresPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Experts]:
        account, given = Account(), spec.data
        if given.files and frame is None:
            return _read_files(given, folder)
        grid = read_data(given, folder, frame, account)
        if given.votes:
            voting = voting_columns(given, grid)
            objects = identify(given, grid, account, not_ids=voting)
            return in_canonical_order(objects, read_voters(objects, voting, account), account)
        objects = with_names_spelled(identify(given, grid, account))
        return in_canonical_order(objects, read_experts(objects, account), account)

    def set_up(self, spec: Spec, data: Dataset[Experts], folder: Path) -> Setup:
        return _votes_setup(spec, data) if spec.data.votes else _panel_setup(spec, data, folder)

    def portray(self, data: Dataset[Experts], setup: Setup, listing: Listing) -> Portrait:
        if isinstance(setup, PanelSetup):
            return _panel_portrait(data, setup, listing)
        view = cast(VotesView, setup.view)
        table = view.with_tallies()
        columns = tuple(replace(column, values=own) for column, own in zip(table.columns, table.values, strict=True))
        picture = table_picture(replace(cast(Dataset[Table], data), body=Table(columns)), listing)
        return Portrait(
            ScoresPicture.of(**picture.content(), voters=portrait.voters(view, listing)),
            appended={f"column:{column.name}": column.values for column in columns},
            reasons=partial(vote_reasons, view),
        )

    def recipe(self, stored: Content) -> TableRecipe:
        recipe = TableRecipe.from_stored(stored)
        return VotesRecipe(recipe.spec, recipe.columns) if recipe.spec.votes else recipe


def _read_files(given: DataSpec, folder: Path) -> Dataset[Experts]:
    joined = join_files(given, folder)
    account = Account(dropped=joined.dropped, inputs=joined.inputs)
    objects = with_names_spelled(identify(joined.spec, joined.grid, account))
    body = read_experts(objects, account)
    effects = {
        column.name: numbers[["effect", "error"]].reindex(objects.ids).to_numpy()
        for column in body.columns
        if (numbers := joined.numbers.get(column.name)) is not None and "effect" in numbers
    }
    data = in_canonical_order(objects, replace(body, p_values=joined.p_values, effects=effects), account)
    return replace(data, spec=data.spec.model_copy(update={"id": given.id, "drop": given.drop}))


def _votes_setup(spec: Spec, data: Dataset[Experts]) -> Setup:
    if spec.null.path is not None:
        raise RulemineError("null.path does not go with data.votes: a list from votes is not measured against chance.")
    spec, view = with_defaults(spec, nulls=["shuffle"], predicates="columns"), VotesView.of(data.body)
    return Setup(
        spec=spec,
        recipe=VotesRecipe.of(cast(Dataset[Table], data)),
        view=view,
        null=votes_null(spec, view, view.shared(fit_votes).members),
        default_pool=[{"family": "vote"}],
    )


def _panel_setup(spec: Spec, data: Dataset[Experts], folder: Path) -> PanelSetup:
    spec = with_defaults(spec, nulls=["copula", "shuffle", "supplied"], predicates="columns")
    given, steps, notes = panel_of(data)
    if given.signed.any() and min(spec.rule.max_terms, spec.rule.max_predicates) < 2:
        raise RulemineError(
            "Signed scores need a line for each side: rule.max_terms and max_predicates must be 2 or more."
        )
    noise = Noise.of(given)
    groups = find_groups(given, noise.separate)
    orientation = orient(given, groups)
    panel = given.turned(orientation)
    view = _as_read(TableView.of(data.body), panel, orientation, groups.together)
    if not given.stated.any() and joint_skewness(panel.scores[~panel.top_list]) < -SKEWED:
        notes.append(_BOTTOM)
    opposed = np.array(view.names)[panel.signed][other_way_round(panel.scores[panel.signed])].tolist()
    inputs: dict[str, str] = {}
    if spec.null.path is None:
        null: Null = panel_null(spec, view, panel, noise, groups)
    else:
        path = locate(folder, spec.null.path)
        null, inputs = _supplied_null(spec, view, path), {spec.null.path: sha256(path.read_bytes()).hexdigest()}
    return PanelSetup(
        spec=spec,
        recipe=_recipe(data),
        view=view,
        null=null,
        default_pool=[{"family": "column"}],
        shape=Shape(votes=True, least_votes=2),
        steps=steps,
        notes=[*notes, *_direction_notes(spec.data, opposed), *_notes(view, orientation), *_effect_notes(data, noise)],
        inputs=inputs,
        panel=panel,
        orientation=orientation,
        together=groups.together,
        separate=spec.null.method == "copula" and noise.extent < 1,
        opposed=opposed,
    )


def _panel_portrait(data: Dataset[Experts], setup: PanelSetup, listing: Listing) -> Portrait:
    view, panel, effects = setup.view, setup.panel, data.body.effects
    profile = portrait.profile(view, panel, setup.orientation, listing, separate=setup.separate)
    turned = [view.names[expert] for expert in np.flatnonzero(setup.orientation < 0)]
    last, forest = {}, None
    if any(scorer.signed for scorer in listing.ranking.scorers):
        last["signed_score"] = np.where(listing.ranking.side, -listing.score, listing.score)
    if effects:
        studies, (sizes, errors) = [view.names.index(name) for name in effects], np.array([*effects.values()]).T
        pooled = pool(without_copies(sizes.T, setup.together[np.ix_(studies, studies)]), errors.T)
        last |= {name: published(own) for name, own in pooled._asdict().items()}
        forest = portrait.forest(data.ids, effects, pooled, listing)
    picture = table_picture(cast(Dataset[Table], data), listing)
    return Portrait(
        ScoresPicture.of(**picture.content(), panel=profile, forest=forest),
        appended={f"column:{name}": values for name, values in zip(view.names, view.values, strict=True)},
        last=last,
        scorers={
            "orientation": np.array([-1 if s.family.part in turned else 1 for s in listing.pool]),
            "lost_without": np.array([portrait.lost_without(listing, scorer) for scorer in listing.pool], float),
        },
        reasons=partial(portrait.reasons, view, panel, listing) if profile else None,
        notes=portrait.warnings(profile, setup.opposed) if profile else [],
    )


def _as_read(view: TableView, panel: Panel, orientation: np.ndarray, together: np.ndarray) -> TableView:
    """With what is known of each expert in its column, where the family `column` finds it."""
    columns = [
        replace(
            column,
            suspect="low" if orientation[expert] < 0 else column.suspect,
            signed=bool(panel.signed[expert]),
            top_list=bool(panel.top_list[expert]),
            copy_of=view.names[together[expert].argmax()] if together[expert].sum() > 1 else "",
        )
        for expert, column in enumerate(view.columns)
    ]
    return replace(view, columns=tuple(columns))


def _supplied_null(spec: Spec, view: TableView, path: Path) -> Null:
    rows = load_again(spec.data.model_copy(update={"drop": [], "files": []}), path, view.columns, extra_text=["sample"])
    values = np.array([column.values for column in rows.columns])
    return supplied_null(view, values, rows.text.get("sample"), spec.null.samples, spec.seed)


def _direction_notes(spec: DataSpec, opposed: list[str]) -> list[Note]:
    notes = []
    if turned := [file.name for file in spec.files if file.reversed]:
        notes.append(Note("reversed", f"Up and down were swapped in {listing(turned, len(turned))}, as the spec asks."))
    if opposed:
        plain = (
            f"What goes up in {listing(opposed, len(opposed))} goes down in the others: either side may compare the "
            "other way round, which hides what they agree on."
        )
        advice = "add reversed = true to those entries of data.files" if spec.files else "change those columns' signs"
        notes.append(Note("opposed", f"{plain} If so, {advice}.", plain=plain))
    return notes


def _effect_notes(data: Dataset[Experts], noise: Noise) -> list[Note]:
    names, notes = [column.name for column in data.body.columns], []
    pooled = np.isin(names, list(data.body.effects))
    if pooled.any() and not pooled.all():
        without = listing(name for name in names if name not in data.body.effects)
        notes.append(Note("unpooled", f"The pooled effect leaves out {without}, for want of an effect with an error."))
    if noise.shared[np.ix_(pooled, pooled)].any():
        text = "The pooled effect takes one of each group of copies. Other shared noise makes its interval too narrow."
        notes.append(Note("pooled_noise", text))
    return notes


def _notes(view: TableView, orientation: np.ndarray) -> list[Note]:
    notes = []
    if turned := [name for name, way in zip(view.names, orientation, strict=True) if way < 0]:
        plain = f"These experts were upside down and were turned round: {listing(turned, len(turned))}."
        advice = "If lower is better in them, list them in `ascending`; if not, look for a mistake in their scores."
        notes.append(Note("turned", f"{plain} {advice}", plain=plain))
    for first in dict.fromkeys(column.copy_of for column in view.columns if column.copy_of):
        copies = listing(column.name for column in view.columns if column.copy_of == first)
        notes.append(Note("copies", f"These experts behave as copies, so together they count about once: {copies}."))
    return notes


def _recipe(data: Dataset[Experts]) -> TableRecipe:
    """New rows come as one table, so the keys that only shaped the ranking or the join stay out of rule.json."""
    files = [ScoreFile(name=file.name, path=file.path, column=file.column or "") for file in data.spec.files]
    unset = {key: DataSpec.model_fields[key].default for key in _RANKING_KEYS}
    spec = data.spec.model_copy(update={"files": files, **unset})
    return TableRecipe.of(replace(cast(Dataset[Table], data), spec=spec))
