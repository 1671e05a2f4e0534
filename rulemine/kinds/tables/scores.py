"""Kind `scores`."""

from dataclasses import replace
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
from rulemine.engines.conjunctions.engine import Conjunctions
from rulemine.engines.contract import Outcome
from rulemine.engines.panel.engine import PanelEngine, PanelOutcome
from rulemine.engines.panel.inquiry import Premises
from rulemine.engines.panel.panel import by_size
from rulemine.engines.tails.engine import Tails
from rulemine.errors import RulemineError
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.tables import panel_portrait, portrait
from rulemine.kinds.tables.copula import copula_null
from rulemine.kinds.tables.experts import Experts, read_experts, with_names_spelled
from rulemine.kinds.tables.joining import join_files
from rulemine.kinds.tables.modes import column_modes
from rulemine.kinds.tables.panel import panel_of
from rulemine.kinds.tables.panel_portrait import ScoresPicture
from rulemine.kinds.tables.recipe import TableRecipe
from rulemine.kinds.tables.supplied import supplied_null
from rulemine.notes import Note
from rulemine.spec.data import DataSpec
from rulemine.spec.model import ScorerSpec, Spec
from rulemine.spec.paths import locate
from rulemine.spec.scores import ScoreFile

_SURVEY_ROWS = 50_000  # a ready-made score costs nothing to compute
_SHARPNESS = 2.0  # as in the papers
_LARGEST_MODE = 1 / 3  # of the objects; more are a part of the population, not a class
_PANEL_KEYS = ("universe", "top_lists", "complete")


class Scores:
    picture = ScoresPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Experts]:
        account, given = Account(), spec.data
        if not given.files or frame is not None:
            objects = with_names_spelled(identify(given, read_data(given, folder, frame, account), account))
            return in_canonical_order(objects, read_experts(objects, account, {}), account)
        joined = join_files(given, folder)
        account.inputs, account.dropped = joined.inputs, joined.dropped
        objects = with_names_spelled(identify(joined.spec, joined.grid, account))
        body = replace(read_experts(objects, account, joined.unscored), signed_p=joined.signed_p)
        data = in_canonical_order(objects, body, account)
        return replace(data, spec=data.spec.model_copy(update={"id": given.id, "drop": given.drop}))

    def set_up(self, spec: Spec, data: Dataset[Experts], folder: Path) -> Setup:
        spec = with_defaults(spec, nulls=["copula", "shuffle", "supplied"], predicates="columns")
        plain_pool = len(spec.scorers) <= 1 and all(map(_is_every_column, spec.scorers))
        as_given = plain_pool and spec.selection.method == "calibrated" and spec.rule.predicates == "columns"
        return _as_panel(spec, data) if as_given and spec.null.path is None else _as_pool(spec, data, folder)

    def portray(self, data: Dataset[Experts], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        view = TableView.of(data.body)
        inputs = {f"column:{name}": values for name, values in zip(view.names, view.values, strict=True)}
        picture = portrait.picture(cast(Dataset[Table], data), listing).content()
        if not isinstance(outcome, PanelOutcome):
            return Portrait(ScoresPicture.of(**picture), appended=inputs)
        profile = panel_portrait.profile(outcome, view.names, data.body.signed_p)
        reasons = partial(panel_portrait.reasons, outcome, view)
        return Portrait(ScoresPicture.of(**picture, panel=profile), appended=inputs, reasons=reasons)

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)


def _is_every_column(block: ScorerSpec) -> bool:
    """Whether the block is the default pool, perhaps spelled out as a result folder has it."""
    given = {key: value for key, value in block.options.items() if value}
    return block.family in ("default", "column") and given in ({}, {"features": "all"})


def _as_panel(spec: Spec, data: Dataset[Experts]) -> Setup:
    view = TableView.of(data.body)
    panel, steps, notes = panel_of(data)
    if panel.signed.any() and min(spec.rule.max_terms, spec.rule.max_predicates) < 2:
        raise RulemineError(
            "Signed scores need a line for each side: rule.max_terms and max_predicates must be 2 or more."
        )
    apart = _separate_mode(replace(view, values=by_size(view.values, panel.signed)))
    premises = Premises(
        apart=np.pad(apart, (0, panel.size - view.size)),
        independent=spec.null.method == "shuffle",
        universe_known=spec.data.universe is not None,
    )
    return Setup(
        spec=spec,
        recipe=_recipe(data),
        view=view,
        engine=PanelEngine(view, panel, premises, spec),
        default_pool=[{"family": "column"}],
        steps=steps,
        notes=[_no_null_scores(spec), *notes],
    )


def _separate_mode(view: TableView) -> np.ndarray:
    """Of the modes that single experts show, the one of median size: each has strays, so their union is too large."""
    modes = {
        e: rows for e, rows in column_modes(view, of_scores=True).items() if len(rows) <= _LARGEST_MODE * view.size
    }
    apart = np.zeros(view.size, bool)
    if modes:
        expert = sorted(modes, key=lambda e: len(modes[e]))[len(modes) // 2]
        rows = modes[expert]
        # A mode spares an even spread of its rows for chance. That suits p-values; a statistic's tail falls off.
        if view.columns[expert].suspect == "high":
            rows = np.argsort(-view.values[expert], kind="stable")[: len(rows)]
        apart[rows] = True
    return apart


def _as_pool(spec: Spec, data: Dataset[Experts], folder: Path) -> Setup:
    """Each score is a scorer like any other: against supplied null scores, or among scorers of the spec's own."""
    columns = tuple(replace(c, suspect=None) if c.name in data.spec.signed else c for c in data.body.columns)
    data, notes = replace(data, body=replace(data.body, columns=columns)), []
    if unused := [key for key in _PANEL_KEYS if getattr(spec.data, key)]:
        text = (
            f"data.{' and data.'.join(unused)} had no effect. With null.path, scorers of your own, rule.predicates = "
            '"scorers" or selection.method = "paper", every gap ranks last.'
        )
        notes.append(Note("not_a_panel", text))
    view = TableView.of(data.body)
    pool = [{"family": "column"}]
    if signed := data.spec.signed:  # these engines rank by one score, so a rise and a fall have to meet in it
        pool = [{"family": "column", "column": n, "direction": "both" if n in signed else ""} for n in view.names]
        notes.append(Note("sides_apart", "Signed scores were ranked by their size, whether or not their sides agree."))
    setup = partial(Setup, spec=spec, recipe=_recipe(data), view=view, default_pool=pool)
    if spec.null.path is None:
        null = copula_null(view, spec.null.samples, spec.seed, correlated=spec.null.method == "copula", of_scores=True)
        return setup(engine=Conjunctions(null, _SHARPNESS, _SURVEY_ROWS), notes=[_no_null_scores(spec), *notes])
    path = locate(folder, spec.null.path)
    rows = load_again(spec.data.model_copy(update={"drop": [], "files": []}), path, view.columns, extra_text=["sample"])
    values = np.array([column.values for column in rows.columns])
    supplied = supplied_null(view, values, rows.text.get("sample"), spec.null.samples, spec.seed)
    return setup(engine=Tails(supplied), notes=notes, inputs={spec.null.path: sha256(path.read_bytes()).hexdigest()})


def _recipe(data: Dataset[Experts]) -> TableRecipe:
    """New rows come as one table, so the keys that only shaped the ranking or the join stay out of rule.json."""
    files = [ScoreFile(name=file.name, path=file.path, column=file.column or "") for file in data.spec.files]
    unset = {key: DataSpec.model_fields[key].default for key in ("signed", *_PANEL_KEYS)}
    spec = data.spec.model_copy(update={"files": files, **unset})
    return TableRecipe.of(replace(cast(Dataset[Table], data), spec=spec))


def _no_null_scores(spec: Spec) -> Note:
    if spec.null.method == "copula":
        allowed = "Their usual agreement was allowed for, but only roughly."
    else:
        allowed = "The scores were treated as independent, so any agreement counts as a finding."
    plain = f"Tools that ran on the same data also agree on noise. {allowed}"
    text = (
        f"No null scores were supplied, and tools that ran on the same data also agree on noise. {allowed} "
        "For a firmer answer, run the same tools on null data and give the result as null.path."
    )
    return Note("no_null_scores", text, plain=plain)
