"""Kind `table`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine import errors
from rulemine.data.dataset import Dataset, Table
from rulemine.data.load import Account, identify, in_canonical_order, read_data
from rulemine.data.null import Null
from rulemine.data.view import TableView
from rulemine.engines.conjunctions.engine import Conjunctions
from rulemine.engines.conjunctions.finding import Focus
from rulemine.engines.conjunctions.towers import Tower, find_towers
from rulemine.engines.contract import Outcome
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.tables import families, portrait
from rulemine.kinds.tables.copula import copula_null
from rulemine.kinds.tables.derived_null import deriving
from rulemine.kinds.tables.families.suspect import Suspect, suspect_share
from rulemine.kinds.tables.picture import TablePicture
from rulemine.kinds.tables.reading import read_body
from rulemine.kinds.tables.recipe import TableRecipe
from rulemine.kinds.tables.screening import screen
from rulemine.notes import Note
from rulemine.rules.sources import column_values
from rulemine.spec.model import Spec
from rulemine.stats.axes import WIDE

_MOST_SURVEY_ROWS = 1_000  # the weights are gentle, so measuring agreement on more rows would hardly move them
_SURVEY_CELLS = 150_000  # of a null sample, so that a wide table's survey takes no longer than one of 150 columns
_FEWEST_SURVEY_ROWS = 100  # shorter top lists could not tell a near-copy from a scorer that merely agrees
_SHARPNESS = 0.25  # over-correlation says little about which outlier detector is best, so it weighs gently
_SHOWN_COLUMNS = 6  # in ranking.csv, where no rule brings columns of its own; so many fit across a report's page
_NAMED_TOWERS = 5  # that get a warning each; a table of heavy tails can have dozens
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
        towers, focus = find_towers(view), _focus(spec, data, view)
        engine = Conjunctions(
            _null(spec, view, data.body, recipe),
            _SHARPNESS,
            survey_rows=int(np.clip(_SURVEY_CELLS // len(view.names), _FEWEST_SURVEY_ROWS, _MOST_SURVEY_ROWS)),
            towers=towers,
            focus=focus,
            fixed_shares={Suspect.name: suspect_share(view)},
        )
        pool, notes = families.default_pool(view), _notes(spec, view, towers, focus)
        return Setup(
            spec=spec, recipe=recipe, view=view, engine=engine, default_pool=pool, notes=notes, feedback="rows"
        )

    def portray(self, data: Dataset[Table], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        picture = portrait.picture(data, listing)
        if any(predicate.source.startswith("column:") for term in listing.terms for predicate in term):
            return Portrait(picture)
        names = [profile.name for profile in picture.columns[:_SHOWN_COLUMNS]]
        return Portrait(picture, appended={f"column:{name}": column_values(name, setup.view) for name in names})

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)


def _null(spec: Spec, view: TableView, table: Table, recipe: TableRecipe) -> Null:
    raw = TableView.of(Table(recipe.raw_columns(table))) if table.operands else view
    null = copula_null(raw, spec.null.samples, spec.seed, correlated=spec.null.method == "copula")
    return deriving(null, recipe) if table.operands else null


def _focus(spec: Spec, data: Dataset[Table], view: TableView) -> Focus | None:
    if len(view.names) <= WIDE or spec.rule.predicates != "columns":
        return None
    chosen = screen(view)
    screened = view.select(chosen)
    table = Table(tuple(data.body.columns[i] for i in chosen), data.body.operands)
    return Focus(screened, _null(spec, screened, table, replace(TableRecipe.of(data), columns=screened.columns)))


def _notes(spec: Spec, view: TableView, towers: list[Tower], focus: Focus | None) -> list[Note]:
    notes = [_tower_note(tower) for tower in towers[:_NAMED_TOWERS]]
    if others := [tower.column for tower in towers[_NAMED_TOWERS:]]:
        notes.append(Note("towers", f"A few values also lie far beyond the rest in {errors.listing(others)}."))
    if focus is not None:
        plain = (
            f"Of the {len(view.names):,} columns, only the {len(focus.view.names)} most likely to hold a group were "
            "tested against chance. The ranking uses all of them."
        )
        text = f"{plain} To choose the columns yourself, name at most {WIDE} in `columns`."
        notes.append(Note("screened", text, plain=plain))
    if spec.null.method == "shuffle":
        notes.append(_SHUFFLED)
    return notes


def _tower_note(tower: Tower) -> Note:
    count = len(tower.rows)
    values = "one value lies" if count == 1 else f"{count} values lie"
    side = "above" if tower.nearest > tower.others_end else "below"
    text = (
        f"In '{tower.column}', {values} far {side} all others: after {tower.others_end:,.12g} the next is "
        f"{tower.nearest:,.12g}. Check for a typing error, another unit, or a code that means unknown."
    )
    return Note("tower", text)
