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
from rulemine.kinds.studies.gaps import panel_of
from rulemine.kinds.studies.joining import join_files
from rulemine.kinds.studies.null import panel_null
from rulemine.kinds.studies.orientation import orient
from rulemine.kinds.studies.panel import SKEWED, Panel, joint_skewness
from rulemine.kinds.studies.portrait import ScoresPicture
from rulemine.kinds.studies.reading import Experts, read_experts, with_names_spelled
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


class Scores:
    picture = ScoresPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Experts]:
        account, given = Account(), spec.data
        if not given.files or frame is not None:
            objects = with_names_spelled(identify(given, read_data(given, folder, frame, account), account))
            return in_canonical_order(objects, read_experts(objects, account), account)
        joined = join_files(given, folder)
        account.inputs, account.dropped = joined.inputs, joined.dropped
        objects = with_names_spelled(identify(joined.spec, joined.grid, account))
        body = replace(read_experts(objects, account), signed_p=joined.signed_p)
        data = in_canonical_order(objects, body, account)
        return replace(data, spec=data.spec.model_copy(update={"id": given.id, "drop": given.drop}))

    def set_up(self, spec: Spec, data: Dataset[Experts], folder: Path) -> PanelSetup:
        spec = with_defaults(spec, nulls=["copula", "shuffle", "supplied"], predicates="columns")
        given, steps, notes = panel_of(data)
        if given.signed.any() and min(spec.rule.max_terms, spec.rule.max_predicates) < 2:
            raise RulemineError(
                "Signed scores need a line for each side: rule.max_terms and max_predicates must be 2 or more."
            )
        groups = find_groups(given)
        orientation = orient(given, groups)
        panel = given.turned(orientation)
        view = _as_read(TableView.of(data.body), panel, orientation, groups.together)
        if not given.stated.any() and joint_skewness(panel.scores[~panel.top_list]) < -SKEWED:
            notes.append(_BOTTOM)
        null, inputs = _null(spec, view, panel, folder)
        return PanelSetup(
            spec=spec,
            recipe=_recipe(data),
            view=view,
            null=null,
            default_pool=[{"family": "column"}],
            shape=Shape(votes=True, least_votes=2),
            steps=steps,
            notes=[*notes, *_notes(view, orientation)],
            inputs=inputs,
            panel=panel,
            orientation=orientation,
        )

    def portray(self, data: Dataset[Experts], setup: Setup, listing: Listing) -> Portrait:
        assert isinstance(setup, PanelSetup)
        view, panel = setup.view, setup.panel
        profile = portrait.profile(view, panel, setup.orientation, listing, data.body.signed_p)
        turned = [view.names[expert] for expert in np.flatnonzero(setup.orientation < 0)]
        return Portrait(
            ScoresPicture.of(**table_picture(cast(Dataset[Table], data), listing).content(), panel=profile),
            appended={f"column:{name}": values for name, values in zip(view.names, view.values, strict=True)},
            scorers={"orientation": np.array([-1 if s.family.part in turned else 1 for s in listing.pool])},
            reasons=partial(portrait.reasons, view, listing) if profile else None,
            notes=portrait.warnings(profile) if profile else [],
        )

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)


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


def _null(spec: Spec, view: TableView, panel: Panel, folder: Path) -> tuple[Null, dict[str, str]]:
    """The null, and the files that it was read from with their hashes."""
    if spec.null.path is None:
        return panel_null(spec, view, panel), {}
    path = locate(folder, spec.null.path)
    rows = load_again(spec.data.model_copy(update={"drop": [], "files": []}), path, view.columns, extra_text=["sample"])
    values = np.array([column.values for column in rows.columns])
    supplied = supplied_null(view, values, rows.text.get("sample"), spec.null.samples, spec.seed)
    return supplied, {spec.null.path: sha256(path.read_bytes()).hexdigest()}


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
