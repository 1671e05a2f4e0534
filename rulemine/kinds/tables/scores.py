"""Kind `scores`."""

from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.again import load_again
from rulemine.data.dataset import Dataset, Table
from rulemine.data.load import Account, identify, in_canonical_order, read_data
from rulemine.data.view import TableView
from rulemine.engines.conjunctions.engine import Conjunctions
from rulemine.engines.contract import Outcome
from rulemine.engines.tails.engine import Tails
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.tables import portrait
from rulemine.kinds.tables.copula import copula_null
from rulemine.kinds.tables.joining import join_files
from rulemine.kinds.tables.picture import TablePicture
from rulemine.kinds.tables.reading import read_body
from rulemine.kinds.tables.recipe import TableRecipe
from rulemine.kinds.tables.supplied import supplied_null
from rulemine.notes import Note
from rulemine.spec.files import locate
from rulemine.spec.model import Spec

_SURVEY_ROWS = 50_000  # a ready-made score costs nothing to compute
_SHARPNESS = 2.0  # as in the papers


class Scores:
    picture = TablePicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Table]:
        account, given = Account(), spec.data
        if not given.files or frame is not None:
            objects = identify(given, read_data(given, folder, frame, account), account)
            return in_canonical_order(objects, read_body(objects, account), account)
        grid, account.inputs, account.dropped = join_files(given, folder)
        objects = identify(given.model_copy(update={"id": grid.row_names, "drop": []}), grid, account)
        data = in_canonical_order(objects, read_body(objects, account), account)
        return replace(data, spec=data.spec.model_copy(update={"id": given.id, "drop": given.drop}))

    def set_up(self, spec: Spec, data: Dataset[Table], folder: Path) -> Setup:
        spec = with_defaults(spec, nulls=["copula", "shuffle", "supplied"], predicates="columns")
        view = TableView.of(data.body)
        setup = partial(Setup, spec=spec, recipe=TableRecipe.of(data), view=view, default_pool=[{"family": "column"}])
        if spec.null.path is not None:
            path = locate(folder, spec.null.path)
            plain = spec.data.model_copy(update={"drop": [], "files": []})
            rows = load_again(plain, path, view.columns, extra_text=["sample"])
            values = np.array([column.values for column in rows.columns])
            supplied = supplied_null(view, values, rows.text.get("sample"), spec.null.samples, spec.seed)
            return setup(engine=Tails(supplied), inputs={spec.null.path: sha256(path.read_bytes()).hexdigest()})
        null = copula_null(view, spec.null.samples, spec.seed, correlated=spec.null.method == "copula", of_scores=True)
        allowed = (
            "Their usual agreement was allowed for, but only roughly."
            if null.correlated
            else "The scores were treated as independent, so any agreement counts as a finding."
        )
        text = (
            f"No null scores were supplied, and tools that ran on the same data also agree on noise. {allowed} "
            "For a firmer answer, run the same tools on null data and give the result as null.path."
        )
        return setup(engine=Conjunctions(null, _SHARPNESS, _SURVEY_ROWS), notes=[Note("no_null_scores", text)])

    def portray(self, data: Dataset[Table], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        return Portrait(portrait.picture(data, listing))

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)
