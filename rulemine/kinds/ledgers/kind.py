"""Kind `table` with a `[ledger]` section."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine import errors
from rulemine.data.dataset import Dataset
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.chance import ledger_null
from rulemine.kinds.ledgers.checks.sizes import LEAST_ROWS
from rulemine.kinds.ledgers.credits import two_sided
from rulemine.kinds.ledgers.entries import Entries
from rulemine.kinds.ledgers.names import spellings
from rulemine.kinds.ledgers.picture import LedgerPicture
from rulemine.kinds.ledgers.portrait import portrait
from rulemine.kinds.ledgers.reading import read_ledger
from rulemine.kinds.ledgers.recipe import Audited, LedgerRecipe
from rulemine.kinds.ledgers.view import AuditPoints
from rulemine.notes import Note
from rulemine.spec.model import Spec

_SHOWN_NAMES = 3  # in a warning; entities.csv has all


@dataclass(frozen=True, kw_only=True)
class LedgerSetup(Setup):
    ledger: LedgerRecipe  # `recipe` may come to be one that wraps it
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
            ledger=recipe,
            audited=audited,
            view=audited.view,
            null=ledger_null(audited.view, audited.audit, spec),
            default_pool=[{"family": AuditPoints.name}],
            learns_rows=True,
            notes=_notes(recipe, audited),
        )

    def portray(self, data: Dataset[Entries], setup: Setup, listing: Listing) -> Portrait:
        assert isinstance(setup, LedgerSetup)
        return portrait(data, setup.ledger, setup.audited, listing)

    def recipe(self, stored: Content) -> LedgerRecipe:
        return LedgerRecipe.from_stored(stored)


def _notes(recipe: LedgerRecipe, audited: Audited) -> list[Note]:
    notes, roles, book = [], recipe.roles, audited.audit.book
    if recipe.negated and not roles.payments:
        text = f"Most of '{roles.amount}' is negative, so negative amounts are taken as the payments."
        notes.append(Note("negated", text))
    if credits := np.count_nonzero(book.amount <= 0):
        text = f"Credits and zero amounts ({credits:,}) are not tested. A credit only cancels its own duplicate."
        if not (roles.payments or roles.side) and two_sided(book.amount, None):
            other = "positive" if recipe.negated else "negative"
            text += f' If they are the payments, set ledger.payments = "{other}".'
        notes.append(Note("credits", text))
    if roles.line:
        whole = np.isnan(book.line_amount[~np.isnan(book.total)]).any()
        text = (
            f"The rows are lines of {len(pd.unique(book.first_line.codes)):,} documents, and '{roles.amount}' is read "
            f"as the amount of the {'whole document' if whole else 'line'}. Each document is tested whole, at its "
            "first line."
        )
        notes.append(Note("lines", text))
    if names := spellings(book.spelling, book.entity):
        shown = "; ".join(errors.listing([name, *names[name]], _SHOWN_NAMES) for name in list(names)[:_SHOWN_NAMES])
        text = (
            f"Different spellings in '{roles.heading('entity')}' were taken as one entity: {shown}. The column "
            f"`spellings` of entities.csv has every such entity ({len(names):,})."
        )
        notes.append(Note("spellings", text))
    return [*notes, *_currency_notes(book)]


def _currency_notes(book: Book) -> list[Note]:
    names, rows = np.r_[["none"], book.currency.levels], np.bincount(book.currency.codes + 1)
    if np.count_nonzero(rows) < 2:
        return []
    text = f"Amounts are compared within each currency: {errors.listing(names[np.flatnonzero(rows)])}."
    if book.limits:
        text += f" The approval limits apply to the rows in '{names[book.main_currency + 1]}', which are the most."
    if len(rare := np.flatnonzero((rows > 0) & (rows < LEAST_ROWS))):
        text += f" The rows in {errors.listing(names[rare])} are too few to judge their size."
    return [Note("currencies", text)]
