"""The run's own rows, which are stored with the rule so that later rows can be compared with them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rulemine.data.identity import first_seen
from rulemine.io.stored import Exact, Stored
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Text
from rulemine.kinds.ledgers.entries import TEXTS, Entries
from rulemine.spec.ledger import LedgerSpec

OF_THE_RUN = "earlier data"  # what stands for the file of one of the run's rows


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
    currency: StoredText | None = None
    line: StoredText | None = None


class Joined(NamedTuple):
    """The history and some later rows as one ledger, in which a row that came again stands once."""

    ids: np.ndarray
    files: np.ndarray  # where each row is from; nothing for one of the file in hand
    entries: Entries
    batch: np.ndarray  # in which each first came: 0 for the run
    rows: np.ndarray  # where the later rows are
    newest: int  # the last batch in which a row of the file in hand first came

    @property
    def known(self) -> np.ndarray:
        """The rows that say what is usual."""
        return self.batch < max(self.newest, 1)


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
        texts = {role: text(getattr(stored, role)) for role in TEXTS}
        return cls(np.array(stored.ids, object), Entries(roles, amount, quantity, day, **texts))

    def stored(self) -> StoredHistory:
        entries, roles = self.entries, self.entries.roles
        texts = {
            role: StoredText(levels=text.levels.tolist(), codes=text.codes.astype(np.int32))
            for role, text in entries.texts.items()
            if (text.codes >= 0).any()
        }
        return StoredHistory(
            ids=self.ids.tolist(),
            amount=entries.amount,
            quantity=None if roles.quantity is None else entries.quantity,
            day=None if roles.date is None else entries.day.astype(np.float32),
            **texts,
        )

    def alone(self) -> Joined:
        size = len(self.ids)
        return Joined(self.ids, np.full(size, "", object), self.entries, np.zeros(size, int), np.arange(size), 0)

    def join(self, ids: np.ndarray, later: Entries, files: np.ndarray, batches: np.ndarray, *, by_id: bool) -> Joined:
        """A row that comes again is that row, not its duplicate. It is known by its values and any id.

        `ids`, `files` and `batches` are those of the later rows, the last of which are in hand.
        """
        both, size = self.entries.followed_by(later), len(self.ids)
        ids, batch = np.concatenate([self.ids, ids]), np.r_[np.zeros(size, int), batches]
        first = first_seen(groups.codes(*both.content, ids if by_id else np.zeros(len(ids))), batch, with_ids=by_id)
        in_hand = np.flatnonzero(batch == batch[-1])
        files = np.concatenate([np.full(size, OF_THE_RUN, object), files])
        ids[first[in_hand]], files[first[in_hand]] = ids[in_hand], ""
        kept = first == np.arange(len(first))
        rows, newest = (np.cumsum(kept) - 1)[first[size:]], int(batch[first[in_hand]].max())
        return Joined(ids[kept], files[kept], both.take(kept), batch[kept], rows, newest)
