"""A ledger's columns, read by their roles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rulemine.data.columns import text_column
from rulemine.data.dates import ISO, read_dates
from rulemine.io.grid import Grid
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Text
from rulemine.spec.data import DataSpec
from rulemine.spec.ledger import LedgerSpec


@dataclass(frozen=True)
class Entries:
    """The body of a ledger. A role that no column has is all gaps."""

    roles: LedgerSpec  # spelled as the file is, with the format that its dates turned out to have
    amount: np.ndarray  # with the file's own sign
    quantity: np.ndarray
    day: np.ndarray
    entity: Text
    document: Text
    peers: Text

    @property
    def content(self) -> list[np.ndarray]:
        codes = [np.where(text.codes < 0, np.nan, text.codes) for text in (self.entity, self.document, self.peers)]
        return [values for values in (self.amount, self.quantity, self.day, *codes) if not np.isnan(values).all()]

    def cells(self) -> dict[str, np.ndarray]:
        return dict(zip(self.roles.numbers, (self.amount, self.quantity), strict=False))

    def take(self, rows: np.ndarray) -> Self:
        numbers = self.amount[rows], self.quantity[rows], self.day[rows]
        return type(self)(self.roles, *numbers, self.entity.take(rows), self.document.take(rows), self.peers.take(rows))

    def followed_by(self, later: "Entries") -> Self:
        return replace(
            self,
            amount=np.r_[self.amount, later.amount],
            quantity=np.r_[self.quantity, later.quantity],
            day=np.r_[self.day, later.day],
            entity=_chained(self.entity, later.entity),
            document=_chained(self.document, later.document),
            peers=_chained(self.peers, later.peers),
        )


def read_entries(spec: DataSpec, roles: LedgerSpec, grid: Grid, numbers: dict[str, np.ndarray]) -> Entries:
    """`numbers` holds the columns of amounts and quantities, and `grid` the others."""
    day = gaps = np.full(len(grid), np.nan)
    if roles.date is not None:
        day, date_format = read_dates(grid, roles.date, spec.missing.get(roles.date, ()), roles.date_format)
        roles = roles.model_copy(update={"date_format": None if date_format == ISO else date_format})
    quantity = gaps if roles.quantity is None else numbers[roles.quantity]
    entity, document, peers = (
        _key(spec, grid, roles.columns.get(role, [])) for role in ("entity", "document", "peers")
    )
    return Entries(roles, numbers[roles.amount], quantity, day, entity, document, peers)


def _key(spec: DataSpec, grid: Grid, names: Sequence[str]) -> Text:
    """Several columns as one. It has a gap only where they all have."""
    columns = [text_column(grid, name, spec.missing.get(name, ())) for name in names]
    parts = [Text(np.nan_to_num(c.values, nan=-1).astype(int), np.array(c.levels, object)) for c in columns]
    if len(parts) <= 1:
        return parts[0] if parts else Text(np.full(len(grid), -1), np.empty(0, object))
    group = groups.codes(*(part.codes for part in parts))
    cells = [[part[row] for part in parts] for row in np.flatnonzero(groups.firsts(group))]
    joined = np.array([" / ".join(texts) if any(texts) else None for texts in cells], object)
    codes, levels = pd.factorize(joined, sort=True)
    return Text(codes[group], levels)


def _chained(first: Text, second: Text) -> Text:
    places, levels = pd.factorize(np.concatenate([first.levels, second.levels]), sort=True)
    of_first, of_second = np.split(places, [len(first.levels)])
    return Text(np.r_[np.r_[of_first, -1][first.codes], np.r_[of_second, -1][second.codes]], levels)
