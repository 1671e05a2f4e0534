"""A ledger's rows as the tests see them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from rulemine.kinds.ledgers import groups

Role = Literal["date", "entity", "document", "peers", "quantity", "approval_limits", "currency", "line"]

_STANDING_MONTHS = 3  # twice may be a mistake, and three times is an arrangement
_MONTH = 30.44  # days


@dataclass(frozen=True)
class Text:
    """A column of names, as positions in `levels`; a gap is -1."""

    codes: np.ndarray
    levels: np.ndarray

    def __getitem__(self, row: int | np.integer) -> str:
        return "" if self.codes[row] < 0 else self.levels[self.codes[row]]

    @property
    def cells(self) -> np.ndarray:
        return np.r_[self.levels, [""]][self.codes]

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
    amount: np.ndarray  # a payment is positive and a credit negative. A document's first line has all, the others NaN
    total: np.ndarray  # of the row's document
    line_amount: np.ndarray  # the row's own
    first_line: Text  # the id of the row that stands for its document
    day: np.ndarray  # since 1970
    quantity: np.ndarray
    entity: Text
    spelling: Text  # of the entity, in this row
    document: Text
    peers: Text
    currency: Text
    main_currency: int  # the code that most rows of the run have
    batch: np.ndarray  # in which the row first came: 0 for the run
    known: np.ndarray  # the rows that say what is usual: all but those that `apply` is asked about
    credits: np.ndarray  # how many credits have the row's entity and amount
    cancelled: np.ndarray  # whether one of them takes it back
    roles: frozenset[Role]
    headings: Headings
    limits: tuple[float, ...] = ()
    first_edition: bool = False  # whether the tests read as they did for the rules of format 2

    def __len__(self) -> int:
        return len(self.amount)

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions."""
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {
            n: cells.take(rows) for n, cells in own.items() if isinstance(cells, np.ndarray | Text)
        }
        return replace(self, **taken)

    def has(self, role: Role) -> np.ndarray:
        """Which rows have a usable value in this role."""
        if role == "date":
            return ~np.isnan(self.day)
        if role == "quantity":
            return self.quantity > 0
        if role == "approval_limits":
            return bool(self.limits) & (self.currency.codes == self.main_currency)
        return {"entity": self.entity, "document": self.document, "peers": self.peers}[role].codes >= 0

    @cached_property
    def party(self) -> np.ndarray:
        """Each row's entity as a group. The rows without one form a group too."""
        return groups.codes(self.entity.codes)

    @cached_property
    def same_amount(self) -> np.ndarray:
        """The groups of rows that share entity, amount and currency."""
        return groups.codes(self.party, self.amount, self.currency.codes)

    def near(self, reach: int) -> groups.Windows:
        """For each row, those of its entity that are at most so many days away."""
        if reach not in self._windows:
            self._windows[reach] = groups.Windows.of(self.party, np.nan_to_num(self.day), reach)
        return self._windows[reach]

    @cached_property
    def _windows(self) -> dict[int, groups.Windows]:
        return {}

    @cached_property
    def standing(self) -> np.ndarray:
        """Which rows are standing payments, such as a rent: their entity gets that amount month after month."""
        month = groups.codes(self.same_amount, np.floor(self.day / _MONTH))
        return self.has("entity") & (groups.total(self.same_amount, groups.firsts(month)) >= _STANDING_MONTHS)

    @cached_property
    def usual_amount(self) -> np.ndarray:
        """The median payment in each row's currency."""
        currency, paid = groups.codes(self.currency.codes), self.amount > 0
        usual = groups.median(currency, self.amount, self.known & paid)
        return np.where(np.isnan(usual), np.nan_to_num(groups.median(currency, self.amount, paid), nan=1), usual)

    def cite(self, row: int) -> str:
        return f"{self.headings.id} {self.ids[row]}"

    def who(self, row: int) -> str:
        return f"{self.headings.entity} {self.entity[row]}"
