"""Kind `table`."""

from pathlib import Path

import pandas as pd

from rulemine import errors
from rulemine.data.dataset import Dataset, Table
from rulemine.data.load import Account, identify, in_canonical_order, read_data
from rulemine.data.view import TableView
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.table_picture import TablePicture, table_picture
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.kinds.tables import families
from rulemine.kinds.tables.families.enriched import GroupedView
from rulemine.kinds.tables.null import table_null
from rulemine.kinds.tables.reading import read_body
from rulemine.notes import Note
from rulemine.nulls.apart import Apart, extreme_values
from rulemine.rules.sources import column_values
from rulemine.spec.model import Spec

_SHOWN_COLUMNS = 6  # in ranking.csv, where no rule brings columns of its own; so many fit across a report's page
_NAMED_EXTREMES = 5  # columns that get a warning each; a table of heavy tails can have dozens


class Tables:
    picture = TablePicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Table]:
        account = Account()
        objects = identify(spec.data, read_data(spec.data, folder, frame, account), account)
        return in_canonical_order(objects, read_body(objects, account, spec.hunches_name), account)

    def set_up(self, spec: Spec, data: Dataset[Table], folder: Path) -> Setup:
        spec = with_defaults(spec, nulls=["copula", "shuffle"], predicates="columns")
        plain, recipe = TableView.of(data.body), TableRecipe.of(data)
        extremes = extreme_values(plain)
        null, shells = table_null(spec, data.body, recipe, extremes)
        view = GroupedView(plain.values, plain.names, plain.columns, shells)
        return Setup(
            spec=spec,
            recipe=recipe,
            view=view,
            null=null,
            default_pool=families.default_pool(view),
            learns_rows=True,
            notes=_notes(view, extremes),
        )

    def portray(self, data: Dataset[Table], setup: Setup, listing: Listing) -> Portrait:
        picture = table_picture(data, listing)
        if any(predicate.source.startswith("column:") for term in listing.terms for predicate in term):
            return Portrait(picture)
        names = [profile.name for profile in picture.columns[:_SHOWN_COLUMNS]]
        return Portrait(picture, appended={f"column:{name}": column_values(name, setup.view) for name in names})

    def recipe(self, stored: Content) -> TableRecipe:
        return TableRecipe.from_stored(stored)


def _notes(view: TableView, extremes: list[Apart]) -> list[Note]:
    notes = [_extreme_note(view, extreme) for extreme in extremes[:_NAMED_EXTREMES]]
    if others := [extreme.column for extreme in extremes[_NAMED_EXTREMES:]]:
        notes.append(Note("towers", f"A few values also lie far beyond the rest in {errors.listing(others)}."))
    return notes


def _extreme_note(view: TableView, extreme: Apart) -> Note:
    turned, count = extreme.sign * view.values[view.names.index(extreme.column)], len(extreme.rows)
    nearest = turned[extreme.rows].min()
    others_end = turned[turned < nearest].max()
    values = "one value lies" if count == 1 else f"{count} values lie"
    text = (
        f"In '{extreme.column}', {values} far {'above' if extreme.sign > 0 else 'below'} all others: after "
        f"{extreme.sign * others_end:,.12g} the next is {extreme.sign * nearest:,.12g}. Check for a typing error, "
        "another unit, or a code that means unknown."
    )
    return Note("tower", text)
