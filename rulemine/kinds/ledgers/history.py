"""The run's own rows, which rule.json keeps so that later rows can be compared with them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rulemine.io.stored import Exact, Stored
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Text
from rulemine.kinds.ledgers.entries import Entries
from rulemine.spec.ledger import LedgerSpec


class StoredText(Stored):
    levels: list[str]
    codes: Exact


class StoredHistory(Stored):
    """A role that no column has is None."""

    ids: list[str]
    amount: Exact
    quantity: Exact = None
    day: Exact = None
    entity: StoredText | None = None
    document: StoredText | None = None
    peers: StoredText | None = None


class Joined(NamedTuple):
    """The history and some new rows as one ledger."""

    ids: np.ndarray
    entries: Entries
    known: np.ndarray  # which rows are of the history
    rows: np.ndarray  # where the new rows are


@dataclass(frozen=True)
class History:
    ids: np.ndarray
    entries: Entries

    @classmethod
    def from_stored(cls, stored: StoredHistory, roles: LedgerSpec) -> Self:
        size = len(stored.ids)

        def numbers(values: object) -> np.ndarray:
            if values is None:
                return np.full(size, np.nan)
            if not isinstance(values, np.ndarray) or values.shape != (size,) or values.dtype.kind not in "if":
                raise ValueError("the columns of 'history' are not numbers for each of its rows.")
            return values.astype(float)

        def text(column: StoredText | None) -> Text:
            if column is None:
                return Text(np.full(size, -1), np.empty(0, object))
            codes = numbers(column.codes)
            if not ((codes >= -1) & (codes < len(column.levels))).all():
                raise ValueError("a column of 'history' lacks some of its levels.")
            return Text(codes.astype(int), np.array(column.levels, object))

        amount, quantity, day = map(numbers, (stored.amount, stored.quantity, stored.day))
        entity, document, peers = map(text, (stored.entity, stored.document, stored.peers))
        return cls(np.array(stored.ids, object), Entries(roles, amount, quantity, day, entity, document, peers))

    def stored(self) -> StoredHistory:
        entries, roles = self.entries, self.entries.roles

        def text(column: Text) -> StoredText | None:
            used = (column.codes >= 0).any()
            return StoredText(levels=column.levels.tolist(), codes=column.codes.astype(np.int32)) if used else None

        return StoredHistory(
            ids=self.ids.tolist(),
            amount=entries.amount,
            quantity=None if roles.quantity is None else entries.quantity,
            day=None if roles.date is None else entries.day.astype(np.float32),
            entity=text(entries.entity),
            document=text(entries.document),
            peers=text(entries.peers),
        )

    def join(self, ids: np.ndarray, new: Entries, *, by_id: bool) -> Joined:
        """A row of the history that comes again is that row, not its duplicate.

        It is known by its values and, where ids are more than the rows' numbers, by its id.
        """
        both, size = self.entries.followed_by(new), len(self.ids)
        all_ids = np.concatenate([self.ids, ids])
        content = groups.codes(*both.content, all_ids if by_id else np.zeros(len(all_ids)))
        copy = np.r_[groups.places(content[:size]), groups.places(content[size:])]
        same = groups.codes(content, copy)
        old = pd.Index(same[:size]).get_indexer(pd.Index(same[size:]))
        rows = np.where(old >= 0, old, size + np.cumsum(old < 0) - 1)
        kept = np.r_[np.arange(size), size + np.flatnonzero(old < 0)]
        cited = np.concatenate([self.ids + " (earlier data)", ids[old < 0]])
        cited[rows] = ids
        return Joined(cited, both.take(kept), kept < size, rows)
