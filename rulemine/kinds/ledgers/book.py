"""A ledger's rows as the tests see them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from rulemine.kinds.ledgers import groups

Role = Literal["date", "entity", "document", "peers", "quantity", "approval_limits"]

_STANDING_MONTHS = 3  # twice may be a mistake, and three times is an arrangement
_MONTH = 30.44  # days


@dataclass(frozen=True)
class Text:
    """A column of names, as positions in the sorted `levels`; a gap is -1."""

    codes: np.ndarray
    levels: np.ndarray

    def __getitem__(self, row: int | np.integer) -> str:
        return "" if self.codes[row] < 0 else self.levels[self.codes[row]]

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True)
class Headings:
    """What the file calls its columns, for the sentences. A role that no column has is empty."""

    id: str = "row"
    entity: str = ""
    document: str = ""
    peers: str = ""


@dataclass(frozen=True)
class Book:
    """The rows in the order of their dates. A role that no column has is all gaps."""

    ids: np.ndarray
    amount: np.ndarray  # a payment is positive and a credit negative
    day: np.ndarray  # since 1970
    quantity: np.ndarray
    entity: Text
    document: Text
    peers: Text
    known: np.ndarray  # the rows of the run, which say what is usual; `apply` adds others
    credits: np.ndarray  # how many credits have the row's entity and amount
    roles: frozenset[Role]
    headings: Headings
    limits: tuple[float, ...] = ()

    def __len__(self) -> int:
        return len(self.amount)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            ids=self.ids[rows],
            amount=self.amount[rows],
            day=self.day[rows],
            quantity=self.quantity[rows],
            entity=self.entity.take(rows),
            document=self.document.take(rows),
            peers=self.peers.take(rows),
            known=self.known[rows],
            credits=self.credits[rows],
        )

    def has(self, role: Role) -> np.ndarray:
        """Which rows have a usable value in this role."""
        if role == "date":
            return ~np.isnan(self.day)
        if role == "quantity":
            return self.quantity > 0
        if role == "approval_limits":
            return np.full(len(self), bool(self.limits))
        return {"entity": self.entity, "document": self.document, "peers": self.peers}[role].codes >= 0

    @cached_property
    def party(self) -> np.ndarray:
        """Each row's entity as a group. The rows without one form a group too."""
        return groups.codes(self.entity.codes)

    @cached_property
    def same_amount(self) -> np.ndarray:
        """The groups of rows that share entity and amount."""
        return groups.codes(self.party, self.amount)

    @cached_property
    def standing(self) -> np.ndarray:
        """Which rows are standing payments, such as a rent: their entity gets that amount month after month."""
        month = groups.codes(self.same_amount, np.floor(self.day / _MONTH))
        return self.has("entity") & (groups.total(self.same_amount, groups.firsts(month)) >= _STANDING_MONTHS)

    def cite(self, row: int) -> str:
        return f"{self.headings.id} {self.ids[row]}"

    def who(self, row: int) -> str:
        return f"{self.headings.entity} {self.entity[row]}"


def count_credits(entity: Text, amount: np.ndarray) -> np.ndarray:
    """For each row, the credits of the same size to the same entity."""
    return np.where(entity.codes >= 0, groups.total(groups.codes(entity.codes, np.abs(amount)), amount < 0), 0)
