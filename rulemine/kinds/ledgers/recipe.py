"""From a ledger's rows to its view, for the run and for later rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import PlainSerializer

from rulemine.data.again import load_again
from rulemine.data.dataset import Column, Dataset
from rulemine.data.derived import derive, operands_of
from rulemine.data.source import Source
from rulemine.data.spelling import respell_missing
from rulemine.data.stored import StoredData
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.stored import Content
from rulemine.kinds.contract import Batch
from rulemine.kinds.ledgers.audit import Audit
from rulemine.kinds.ledgers.book import Book, Headings, count_credits
from rulemine.kinds.ledgers.catalogue import TESTS, chosen_tests, roles_given
from rulemine.kinds.ledgers.entries import Entries, read_entries
from rulemine.kinds.ledgers.history import History, Joined, StoredHistory
from rulemine.kinds.ledgers.view import MONEY, LedgerView
from rulemine.notes import Note
from rulemine.rules.predicate import Predicate
from rulemine.spec.data import DataSpec
from rulemine.spec.ledger import LedgerSpec

_NO_SQL = Note(
    "ledger",
    "SQL cannot express this rule: a ledger's tests compare each row with other rows and with the run's history. "
    "Export the rows and use `rulemine apply`.",
)


class StoredLedger(StoredData):
    ledger: Annotated[LedgerSpec, PlainSerializer(lambda roles: roles.model_dump(exclude_defaults=True))]
    negated: bool
    history: StoredHistory


@dataclass(frozen=True)
class Audited:
    """Some rows after the tests."""

    audit: Audit
    rows: np.ndarray  # where they are in the audit's book
    view: LedgerView

    def reasons(self, positions: np.ndarray) -> Sequence[str]:
        return [self.audit.reason(row) for row in self.rows[positions]]

    def cited(self, positions: np.ndarray) -> Sequence[np.ndarray]:
        """For each of these rows, the ids of the others that its reason names."""
        return [self.audit.book.ids[self.audit.cited(row)] for row in self.rows[positions]]


@dataclass(frozen=True)
class LedgerRecipe:
    spec: DataSpec
    history: History
    negated: bool  # whether the file writes payments with a minus sign, as a bank statement does

    @classmethod
    def of(cls, data: Dataset[Entries]) -> Self:
        amount = data.body.amount
        return cls(data.spec, History(data.ids, data.body), bool((amount < 0).sum() > (amount > 0).sum()))

    @classmethod
    def from_stored(cls, content: Content) -> Self:
        stored = StoredLedger.model_validate(content)
        return cls(stored.data, History.from_stored(stored.history, stored.ledger), stored.negated)

    @property
    def roles(self) -> LedgerSpec:
        return self.history.entries.roles

    @property
    def columns(self) -> tuple[Column, ...]:
        """Of the view, without values."""
        renamed = self.negated or self.roles.amount in (test.column for test in TESTS)
        amount = Column("amount_paid" if renamed else self.roles.amount, "numeric", np.empty(0), suspect="high")
        return amount, *(test.described(roles_given(self.roles)) for test in chosen_tests(self.roles))

    def stored(self) -> StoredLedger:
        history = self.history.stored()
        return StoredLedger(data=self.spec, columns=[], ledger=self.roles, negated=self.negated, history=history)

    def own_rows(self) -> Audited:
        ids = self.history.ids
        return self._audited(Joined(ids, self.history.entries, np.ones(len(ids), bool), np.arange(len(ids))))

    def load(self, source: Source) -> Batch:
        spec, roles = self.spec, self.roles
        numeric = {*roles.numbers, *operands_of(spec, roles.numbers)} - spec.operations.keys()
        wanted = [Column(name, "numeric", np.empty(0)) for name in sorted(numeric)]
        rows = load_again(spec, source, wanted, extra_text=[*roles.texts, *filter(None, [spec.id])])
        label = rows.grid.label
        if absent := [name for name in roles.texts if name not in rows.text]:
            raise RulemineError(f"{label} has no column {listing(absent)}, which the rule's [ledger] names.")

        text = {name: np.where(rows.dropped, "", cells) for name, cells in rows.text.items()}
        grid = Grid(label, text, np.arange(len(rows.ids)) + 1, text.__getitem__, unit="row")
        raw = {column.name: column.values for column in rows.columns}
        numbers = {name: derive(spec, name, raw.__getitem__) for name in roles.numbers}
        entries = read_entries(spec.model_copy(update={"missing": respell_missing(spec, text)}), roles, grid, numbers)
        joined = self.history.join(rows.ids, entries, by_id=spec.id in text and spec.duplicates != "keep")
        audited = self._audited(joined)
        warnings = [*rows.warnings, *_compared(joined)]
        return Batch(rows.ids, rows.dropped, audited.view, warnings, rows.grid, audited.reasons)

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        """Every test needs the history."""
        return self

    def is_text(self, name: str) -> bool | None:
        return next((column.type != "numeric" for column in self.columns if column.name == name), None)

    def sql_table(self, names: Collection[str]) -> Note:
        return _NO_SQL

    def _audited(self, joined: Joined) -> Audited:
        ids, entries, roles = joined.ids, joined.entries, self.roles
        amount = -entries.amount if self.negated else entries.amount
        book = Book(
            ids=ids,
            amount=amount,
            day=entries.day,
            quantity=np.abs(entries.quantity),
            entity=entries.entity,
            document=entries.document,
            peers=entries.peers,
            known=joined.known,
            credits=count_credits(entries.entity, amount),
            roles=roles_given(roles),
            headings=Headings(self.spec.id or "row", *map(roles.heading, ("entity", "document", "peers"))),
            limits=tuple(sorted(set(roles.approval_limits))),
        )
        order = np.lexsort((ids.astype(str), entries.document.codes, entries.day))
        audit = Audit.of(book.take(order), chosen_tests(roles))
        rows = np.argsort(order)[joined.rows]
        points = audit.points()
        evidence = points.sum(0)
        given: dict[str, np.ndarray] = {
            test.name: np.where(earned > 0, counted, np.nan)[rows]
            for test, earned, counted in zip(audit.tests, audit.earned, points, strict=True)
        }
        given[MONEY] = np.where(evidence > 0, audit.money_points(evidence), np.nan).astype(np.float32)[rows]
        values, columns = np.vstack([amount[joined.rows], audit.values[:, rows]]), self.columns
        return Audited(audit, rows, LedgerView(values, tuple(column.name for column in columns), columns, given))


def _compared(joined: Joined) -> list[str]:
    known, again = joined.known.sum(), joined.known[joined.rows].sum()
    if again == len(joined.rows):
        return []
    text = (
        f"The tests compare these rows with each other and with the run's {known:,} rows. Rows in neither are not "
        "seen, so give all rows since the run at once."
    )
    return [f"{text} Of them, {again:,} were recognised as the run's own." if again else text]
