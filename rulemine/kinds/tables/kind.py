"""Kind `table`."""

from pathlib import Path

import pandas as pd

from rulemine.data.dataset import Dataset, Table
from rulemine.data.load import Account, identify, in_canonical_order, read_data
from rulemine.data.view import TableView
from rulemine.engines.conjunctions.engine import Conjunctions
from rulemine.engines.contract import Outcome
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.tables import families, portrait
from rulemine.kinds.tables.copula import copula_null
from rulemine.kinds.tables.derived_null import deriving
from rulemine.kinds.tables.picture import TablePicture
from rulemine.kinds.tables.reading import read_body
from rulemine.kinds.tables.recipe import TableRecipe
from rulemine.notes import Note
from rulemine.spec.model import Spec

_SURVEY_ROWS = 1_000  # the weights are gentle, so measuring agreement on more rows would hardly move them
_SHARPNESS = 0.25  # over-correlation says little about which outlier detector is best, so it weighs gently
_SHUFFLED = Note("shuffled", "The columns were shuffled, so any ordinary relation between columns counts as a finding.")


class Tables:
    picture = TablePicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Table]:
        account = Account()
        objects = identify(spec.data, read_data(spec.data, folder, frame, account), account)
        return in_canonical_order(objects, read_body(objects, account), account)

    def set_up(self, spec: Spec, data: Dataset[Table], folder: Path) -> Setup:
        spec = with_defaults(spec, nulls=["copula", "shuffle"], predicates="columns")
        view, recipe = TableView.of(data.body), TableRecipe.of(data)
        correlated = spec.null.method == "copula"
        raw = TableView.of(Table(recipe.raw_columns(data.body))) if data.body.operands else view
        null = copula_null(raw, spec.null.samples, spec.seed, correlated=correlated)
        return Setup(
            spec=spec,
            recipe=recipe,
            view=view,
            engine=Conjunctions(deriving(null, recipe) if data.body.operands else null, _SHARPNESS, _SURVEY_ROWS),
            default_pool=families.default_pool(view),
            notes=[] if correlated else [_SHUFFLED],
        )

    def portray(self, data: Dataset[Table], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        return Portrait(portrait.picture(data, listing))

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)
