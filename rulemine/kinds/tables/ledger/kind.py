"""Kind `table` with a `[ledger]` section."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.null import Null
from rulemine.engines.audit.engine import Audits
from rulemine.engines.contract import Outcome
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.tables.ledger.catalogue import TESTS
from rulemine.kinds.tables.ledger.chance import excess
from rulemine.kinds.tables.ledger.entries import Entries
from rulemine.kinds.tables.ledger.picture import LedgerPicture
from rulemine.kinds.tables.ledger.portrait import portrait
from rulemine.kinds.tables.ledger.reading import read_ledger
from rulemine.kinds.tables.ledger.recipe import Audited, LedgerRecipe
from rulemine.kinds.tables.ledger.view import AuditPoints
from rulemine.notes import Note
from rulemine.spec.model import Spec

_NULL = Null(
    count=0,
    description="A ledger with the same customs, in which duplicates, splits and large amounts happen only by accident "
    "and unrelated tests fail on the same row only by coincidence. Its odds are computed, not drawn.",
)


@dataclass(frozen=True, kw_only=True)
class LedgerSetup(Setup):
    recipe: LedgerRecipe
    audited: Audited


class Ledgers:
    picture = LedgerPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Entries]:
        assert spec.ledger is not None
        return read_ledger(spec.data, spec.ledger, folder, frame)

    def set_up(self, spec: Spec, data: Dataset[Entries], folder: Path) -> LedgerSetup:
        recipe = LedgerRecipe.of(data)
        audited = recipe.own_rows()
        return LedgerSetup(
            spec=with_defaults(spec, nulls=["shuffle"], predicates="columns"),
            recipe=recipe,
            audited=audited,
            view=audited.view,
            engine=Audits(_NULL, excess(audited.audit), AuditPoints.name, {test.name: test.column for test in TESTS}),
            default_pool=[{"family": AuditPoints.name}],
            feedback="rows",
            notes=_notes(spec, recipe, audited),
        )

    def portray(self, data: Dataset[Entries], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        assert isinstance(setup, LedgerSetup)
        return portrait(data, setup.recipe, setup.audited, listing)

    def recipe(self, stored: Content) -> LedgerRecipe:
        return LedgerRecipe.from_stored(stored)


def _notes(spec: Spec, recipe: LedgerRecipe, audited: Audited) -> list[Note]:
    notes = []
    if recipe.negated:
        text = f"Most of '{recipe.roles.amount}' is negative, so negative amounts are taken as the payments."
        notes.append(Note("negated", text))
    if credits := np.count_nonzero(audited.audit.book.amount <= 0):
        text = f"Credits and zero amounts ({credits:,}) are not tested. A credit only cancels a duplicate."
        notes.append(Note("credits", text))
    if spec.selection.method == "paper":
        notes.append(
            Note("idle_key", "With [ledger], [selection] has no effect: a test counts by how rarely it fails.")
        )
    return notes
