"""Kind `table` with a `[ledger]` section."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.ledgers.chance import ledger_null
from rulemine.kinds.ledgers.entries import Entries
from rulemine.kinds.ledgers.picture import LedgerPicture
from rulemine.kinds.ledgers.portrait import portrait
from rulemine.kinds.ledgers.reading import read_ledger
from rulemine.kinds.ledgers.recipe import Audited, LedgerRecipe
from rulemine.kinds.ledgers.view import AuditPoints
from rulemine.notes import Note
from rulemine.spec.model import Spec


@dataclass(frozen=True, kw_only=True)
class LedgerSetup(Setup):
    recipe: LedgerRecipe
    audited: Audited


class Ledgers:
    picture = LedgerPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Entries]:
        return read_ledger(spec, folder, frame)

    def set_up(self, spec: Spec, data: Dataset[Entries], folder: Path) -> LedgerSetup:
        recipe = LedgerRecipe.of(data)
        audited = recipe.own_rows()
        return LedgerSetup(
            spec=with_defaults(spec, nulls=["shuffle"], predicates="columns"),
            recipe=recipe,
            audited=audited,
            view=audited.view,
            null=ledger_null(audited.view, audited.audit, spec),
            default_pool=[{"family": AuditPoints.name}],
            learns_rows=True,
            notes=_notes(recipe, audited),
        )

    def portray(self, data: Dataset[Entries], setup: Setup, listing: Listing) -> Portrait:
        assert isinstance(setup, LedgerSetup)
        return portrait(data, setup.recipe, setup.audited, listing)

    def recipe(self, stored: Content) -> LedgerRecipe:
        return LedgerRecipe.from_stored(stored)


def _notes(recipe: LedgerRecipe, audited: Audited) -> list[Note]:
    notes = []
    if recipe.negated:
        text = f"Most of '{recipe.roles.amount}' is negative, so negative amounts are taken as the payments."
        notes.append(Note("negated", text))
    if credits := np.count_nonzero(audited.audit.book.amount <= 0):
        text = f"Credits and zero amounts ({credits:,}) are not tested. A credit only cancels a duplicate."
        notes.append(Note("credits", text))
    return notes
