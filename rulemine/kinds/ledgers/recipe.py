"""From a ledger's rows to its view, for the run and for later rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import PlainSerializer

from rulemine.data.again import load_again
from rulemine.data.dataset import Column, Dataset
from rulemine.data.derived import operands_of
from rulemine.data.lookup import LookupTable
from rulemine.data.source import Source
from rulemine.data.spelling import respell_missing
from rulemine.data.stored import StoredData
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import find
from rulemine.io.stored import Content
from rulemine.kinds.compared import ComparedBatch
from rulemine.kinds.ledgers.audit import Audit
from rulemine.kinds.ledgers.catalogue import TESTS, chosen_tests, roles_given
from rulemine.kinds.ledgers.chance import beyond_chance
from rulemine.kinds.ledgers.checks.reading import date
from rulemine.kinds.ledgers.credits import payments_are_negative
from rulemine.kinds.ledgers.entries import Entries, read_entries
from rulemine.kinds.ledgers.history import History, Joined, StoredHistory
from rulemine.kinds.ledgers.posting import book_of
from rulemine.kinds.ledgers.view import MONEY, LedgerView
from rulemine.notes import Note
from rulemine.rules.predicate import Predicate
from rulemine.spec.data import DataSpec
from rulemine.spec.ledger import LedgerSpec

RELATIVE_AMOUNT = "times_median"  # what a rule tests in place of amounts in several currencies
# A ratio to the usual ignores how much an entity's amounts vary, so in a real ledger it describes the ranking badly.
SIZE_ODDS = Column("size_odds", "numeric", np.empty(0), suspect="high", by_hand=False)
_FIRST_EDITION = (
    "This rule is from an earlier release, so it keeps that release's tests, which miss some duplicates. Run its spec "
    "again to get today's."
)
UNREMEMBERED = "The tests compare these rows with each other and with the run's"  # how a warning starts
_NO_SQL = Note(
    "ledger",
    "SQL cannot express this rule: a ledger's tests compare each row with other rows and with the run's history. "
    "Export the rows and use `rulemine apply`.",
)


class StoredLedger(StoredData):
    ledger: Annotated[LedgerSpec, PlainSerializer(lambda roles: roles.model_dump(exclude_defaults=True))]
    negated: bool
    history: StoredHistory
    edition: Literal[1, 2] = 1  # of the tests. A rule is applied with those that it was found with


@dataclass(frozen=True)
class Audited:
    """Some rows after the tests."""

    audit: Audit
    joined: Joined
    places: np.ndarray  # of the joined rows, in the audit's book
    view: LedgerView

    @cached_property
    def rows(self) -> np.ndarray:
        """Where the rows are in the audit's book."""
        return self.places[self.joined.rows]

    @cached_property
    def in_file(self) -> np.ndarray:
        """Where each row of the audit's book is among the joined ones."""
        return np.argsort(self.places)

    def reasons(self, positions: np.ndarray) -> Sequence[str]:
        return [self.audit.reason(row) for row in self.rows[positions]]

    def cited(self, positions: np.ndarray) -> Sequence[np.ndarray]:
        """For each of these rows, the ids of the others that its reason names."""
        return [self.audit.book.ids[self.audit.cited(row)] for row in self.rows[positions]]

    def unforeseen(self, positions: np.ndarray, tested: Collection[str]) -> np.ndarray:
        """Which of these rows lose money beyond chance, in a way that a rule over the `tested` columns cannot see.

        A rule describes what its run found, and a first quarter without a duplicate must not blind the control to one.
        """
        audit, rows, of_run = self.audit, self.rows[positions], self.audit.book.batch == 0
        direct, found = [place for place, test in enumerate(audit.tests) if test.direct], np.zeros(len(rows), bool)
        for place in direct:
            test, surprise = audit.tests[place], audit.surprise[place]
            kind = audit.values[place] if test.levels else np.zeros(len(surprise))
            seen = kind[of_run][beyond_chance(surprise[of_run], len(direct))]
            unknown = ~np.isin(kind[rows], seen) | (test.name == "duplicate" and test.column not in tested)
            found |= unknown & beyond_chance(surprise[rows], len(direct))
        return found & ~of_run[rows]

    def counterparts(self, positions: np.ndarray) -> pd.DataFrame:
        """Those others, with their cells in the ledger's roles."""
        cited = [self.audit.cited(row) for row in self.rows[positions]]
        others = self.in_file[[other for own in cited for other in own]]
        entries, files = self.joined.entries.take(others), self.joined.files[others]
        cells = {role: text.cells for role, text in entries.texts.items()}
        cells["date"] = np.array(["" if np.isnan(day) else date(day) for day in entries.day], object)
        own = {entries.roles.heading(role): cells[role] for role in entries.roles.columns if role in cells}
        columns = {"counterpart": self.joined.ids[others], "counterpart in": np.where(files == "", "this file", files)}
        return pd.DataFrame(columns | own | entries.cells(), np.repeat(positions, list(map(len, cited))))


@dataclass(frozen=True)
class LedgerRecipe:
    spec: DataSpec
    history: History
    negated: bool  # whether the file writes payments with a minus sign, as a bank statement does
    lookups: Sequence[LookupTable] = ()
    edition: Literal[1, 2] = 2

    @classmethod
    def of(cls, data: Dataset[Entries]) -> Self:
        negated = payments_are_negative(data.body.roles, data.body.amount, data.body.entity)
        return cls(data.spec, History(data.ids, data.body), negated, data.lookups)

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredLedger.model_validate(content)
        history, lookups = History.from_stored(stored.history, stored.ledger), [s.table() for s in stored.lookup_rows]
        return cls(stored.data, history, stored.negated, lookups, stored.edition)

    @property
    def roles(self) -> LedgerSpec:
        return self.history.entries.roles

    @property
    def amount_name(self) -> str:
        """What the results call a row's money, with a payment positive."""
        if self.roles.line:
            return "document_total"
        taken = (RELATIVE_AMOUNT, SIZE_ODDS.name, *(test.column for test in TESTS))
        return "amount_paid" if self.negated or self.roles.amount in taken else self.roles.amount

    @property
    def columns(self) -> tuple[Column, ...]:
        """Of the view, without values."""
        name = RELATIVE_AMOUNT if self.roles.currency else self.amount_name
        tests = chosen_tests(self.roles)
        odds = [SIZE_ODDS] if self.edition > 1 and any(test.compares_sizes for test in tests) else []
        described = (test.described(roles_given(self.roles)) for test in tests)
        return Column(name, "numeric", np.empty(0), suspect="high"), *described, *odds

    def stored(self) -> StoredLedger:
        history = self.history.stored()
        stored = StoredLedger(
            data=self.spec, columns=[], ledger=self.roles, negated=self.negated, history=history, edition=self.edition
        )
        return stored.with_lookups(self.lookups)

    def own_rows(self) -> Audited:
        return self._audited(self.history.alone())

    def load(self, source: Source) -> ComparedBatch:
        spec, roles = self.spec, self.roles
        numeric = sorted({*roles.numbers, *operands_of(spec, roles.numbers)} - {*spec.operations, *roles.texts})
        wanted = [Column(name, "numeric", np.empty(0)) for name in numeric]
        rows = load_again(spec, source, wanted, extra_text=roles.texts)
        grid = rows.grid
        if absent := [name for name in roles.texts if name not in rows.text]:
            raise RulemineError(f"{grid.label} has no column {listing(absent)}, which the rule's [ledger] names.")

        cells = {name: np.where(rows.dropped, "", text) for name, text in rows.text.items()}
        cells |= {column.name: column.values for column in rows.columns}
        own = replace(grid, columns=cells, reread=cells.__getitem__)
        entries = read_entries(spec.model_copy(update={"missing": respell_missing(spec, cells)}), roles, own)
        files = np.full(len(grid), "", object) if grid.files is None else grid.files
        by_id = spec.id is not None and find(spec.id, grid.columns) is not None and spec.duplicates != "keep"
        joined = self.history.join(rows.ids, entries, files, grid.batch_numbers, by_id=by_id)
        audited = self._audited(joined)
        return ComparedBatch(
            rows.ids,
            rows.dropped,
            audited.view,
            [*rows.warnings, *_compared(joined, grid), *[_FIRST_EDITION] * (self.edition == 1)],
            grid,
            audited.reasons,
            first_batch=joined.batch[joined.rows],
            counterparts=audited.counterparts,
            unforeseen=partial(audited.unforeseen, np.flatnonzero(grid.current)),
        )

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        """Every test needs the history."""
        return self

    def is_text(self, name: str) -> bool | None:
        return next((column.type != "numeric" for column in self.columns if column.name == name), None)

    def sql_table(self, names: Collection[str]) -> Note:
        return _NO_SQL

    def _audited(self, joined: Joined) -> Audited:
        book, places = book_of(joined, self.spec.id or "row", negated=self.negated, first_edition=self.edition == 1)
        audit, rows = Audit.of(book, chosen_tests(self.roles)), places[joined.rows]
        points = audit.points()
        evidence = points.sum(0)
        given: dict[str, np.ndarray] = {
            test.name: np.where(earned > 0, counted, np.nan)[rows]
            for test, earned, counted in zip(audit.tests, audit.earned, points, strict=True)
        }
        given[MONEY] = np.where(evidence > 0, audit.money_points(evidence), np.nan).astype(np.float32)[rows]
        amount = book.total / book.usual_amount if self.roles.currency else book.total
        columns = self.columns
        odds = [audit.size_odds()[rows]] if columns[-1] is SIZE_ODDS else []
        values = np.vstack([amount[rows], audit.values[:, rows], *odds])
        view = LedgerView(values, tuple(column.name for column in columns), columns, given)
        return Audited(audit, joined, places, view)


def _compared(joined: Joined, grid: Grid) -> list[str]:
    """A word on what the rows were compared with, unless the earlier months are being remembered."""
    again = np.count_nonzero(joined.batch[joined.rows] == 0)
    if again == len(joined.rows) or grid.batches is not None:
        return []
    text = (
        f"{UNREMEMBERED} {joined.known.sum():,} rows. Rows in neither are not seen, so give all rows since the run at "
        "once, or each month in turn with --remember."
    )
    return [f"{text} Of them, {again:,} were recognised as the run's own." if again else text]
