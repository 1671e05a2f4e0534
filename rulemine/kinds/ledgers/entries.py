"""A ledger's columns, read by their roles."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rulemine.data.columns import text_column
from rulemine.data.dates import ISO, read_dates
from rulemine.data.derived import derive
from rulemine.io import cells
from rulemine.io.grid import Grid
from rulemine.io.names import fold
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Text
from rulemine.spec.data import DataSpec
from rulemine.spec.ledger import LedgerSpec
from rulemine.spec.section import Cell

TEXTS = ("entity", "document", "peers", "currency", "line")  # the roles that are held as text
KEY_JOIN = " / "  # between the cells of a key that has several columns
_MARKED = re.compile(r"(?i)^\s*(cr|dr|db|[cdsh])(?![a-z$])\.?|(?<![a-z])(cr|dr|db|[cdsh])\.?\s*$")


@dataclass(frozen=True)
class Entries:
    """The body of a ledger. A role that no column has is all gaps."""

    roles: LedgerSpec  # spelled as the file is, with the format that its dates turned out to have
    amount: np.ndarray  # with the file's own sign, or that which `side` gives
    quantity: np.ndarray
    day: np.ndarray
    entity: Text
    document: Text
    peers: Text
    currency: Text
    line: Text

    @property
    def texts(self) -> dict[str, Text]:
        return {role: getattr(self, role) for role in TEXTS}

    @property
    def content(self) -> list[np.ndarray]:
        codes = [np.where(text.codes < 0, np.nan, text.codes) for text in self.texts.values()]
        return [values for values in (self.amount, self.quantity, self.day, *codes) if not np.isnan(values).all()]

    def cells(self) -> dict[str, np.ndarray]:
        return dict(zip(self.roles.numbers, (self.amount, self.quantity), strict=False))

    def take(self, rows: np.ndarray) -> Self:
        texts = {role: text.take(rows) for role, text in self.texts.items()}
        return type(self)(self.roles, self.amount[rows], self.quantity[rows], self.day[rows], **texts)

    def followed_by(self, later: "Entries") -> Self:
        amount, quantity = np.r_[self.amount, later.amount], np.r_[self.quantity, later.quantity]
        texts = {role: _chained(text, later.texts[role]) for role, text in self.texts.items()}
        return type(self)(self.roles, amount, quantity, np.r_[self.day, later.day], **texts)


def read_entries(spec: DataSpec, roles: LedgerSpec, grid: Grid) -> Entries:
    """The grid has the columns under the roles' own spelling."""
    marks = grid.text(roles.side.column) if roles.side else None
    if roles.side and roles.side.column == roles.amount:
        grid, marks = without_marks(grid, roles.amount)

    def numbers(name: str) -> np.ndarray:
        return derive(spec, name, lambda column: grid.numbers(column, spec.missing.get(column, ())))

    day = gaps = np.full(len(grid), np.nan)
    if roles.date is not None:
        day, date_format = read_dates(grid, roles.date, spec.missing.get(roles.date, ()), roles.date_format)
        roles = roles.model_copy(update={"date_format": None if date_format == ISO else date_format})
    amount = numbers(roles.amount)
    if roles.side and marks is not None:
        sign_of_credits = 1 if roles.payments == "negative" else -1
        amount = np.where(is_credit(marks, roles.side.credit), sign_of_credits * np.abs(amount), amount)
    texts = {role: _key(spec, grid, roles.columns.get(role, [])) for role in TEXTS}
    texts["currency"] = _respelled(texts["currency"], currency_in if roles.currency == roles.amount else str.upper)
    return Entries(roles, amount, gaps if roles.quantity is None else numbers(roles.quantity), day, **texts)


def without_marks(grid: Grid, name: str) -> tuple[Grid, np.ndarray]:
    """The grid without the CR or DR beside each amount of a column, and those marks."""
    codes, typed = pd.factorize(grid.text(name))
    marks = [found[0].strip(" .") if (found := _MARKED.search(cell)) else "" for cell in typed]
    bare = np.array([_MARKED.sub("", cell) for cell in typed], object)[codes]
    return replace(grid, columns=grid.columns | {name: bare}), np.array(marks, object)[codes]


def is_credit(marks: np.ndarray, credit: Sequence[Cell]) -> np.ndarray:
    codes, distinct = pd.factorize(marks)
    wanted = [fold(value) if isinstance(value, str) else value for value in credit]
    return np.array([any(cells.means(fold(mark), value) for value in wanted) for mark in distinct], bool)[codes]


def currency_in(cell: str) -> str:
    """The sign or code beside an amount."""
    return money.unit.upper() if (money := cells.as_amount(cell)) else ""


def _respelled(text: Text, spell: Callable[[str], str]) -> Text:
    codes, levels = pd.factorize(np.array([spell(level) or None for level in text.levels], object), sort=True)
    return Text(np.r_[codes, -1][text.codes], levels)


def _key(spec: DataSpec, grid: Grid, names: Sequence[str]) -> Text:
    """Several columns as one. It has a gap only where they all have."""
    columns = [text_column(grid, name, spec.missing.get(name, ())) for name in names]
    parts = [Text(np.nan_to_num(c.values, nan=-1).astype(int), np.array(c.levels, object)) for c in columns]
    if len(parts) <= 1:
        return parts[0] if parts else Text(np.full(len(grid), -1), np.empty(0, object))
    group = groups.codes(*(part.codes for part in parts))
    cells = [[part[row] for part in parts] for row in np.flatnonzero(groups.firsts(group))]
    joined = np.array([KEY_JOIN.join(texts) if any(texts) else None for texts in cells], object)
    codes, levels = pd.factorize(joined, sort=True)
    return Text(codes[group], levels)


def _chained(first: Text, second: Text) -> Text:
    places, levels = pd.factorize(np.concatenate([first.levels, second.levels]), sort=True)
    of_first, of_second = np.split(places, [len(first.levels)])
    return Text(np.r_[np.r_[of_first, -1][first.codes], np.r_[of_second, -1][second.codes]], levels)
