"""What one row of a ledger stands for, guessed for its first spec: its currency, and whether it is one line of many."""

from collections.abc import Mapping

import pandas as pd

from rulemine.data import codes
from rulemine.io.grid import Grid
from rulemine.kinds.ledgers.entries import currency_in

CURRENCY_WORDS = frozenset(
    {"currency", "curr", "cur", "ccy", "crcy", "waers", "währung", "waehrung", "devise", "moneda"}
)
LINE_WORDS = frozenset({"line", "lineno", "linenum", "ln", "item", "pos", "position", "seq", "zeile", "buzei", "ligne"})
_COMMON_CURRENCIES = frozenset(
    {"eur", "usd", "gbp", "chf", "jpy", "cad", "aud", "sek", "pln", "inr", "cny", "€", "$", "£"}
)
_CONVERTED = frozenset({"local", "lc", "base", "home", "functional", "reporting", "billing"})
_NEARLY_ALL = 0.9  # of the documents start at the same line number
_MANY_REPEATS = 0.2  # of the rows. A ledger with so many exact duplicates has them for another reason


def currency_column(grid: Grid, amount: str) -> str | None:
    """The column of the amount's currencies, if it has several. An amount that is already converted has none."""
    if grid.columns[amount].dtype == object and len(set(map(currency_in, set(grid.columns[amount]))) - {""}) > 1:
        return amount
    own = set(codes.words(amount))
    coded = [name for name, cells in grid.columns.items() if cells.dtype == object or codes.named_as_code(name)]
    named = {name: set(codes.words(name)) for name in coded}
    found = [name for name in named if name != amount and (named[name] & CURRENCY_WORDS or _of_currencies(grid, name))]
    best = max(found, key=lambda name: (len(named[name] & own), not named[name] & _CONVERTED), default=None)
    if best is None or own & _COMMON_CURRENCIES or (own & _CONVERTED) - named[best]:
        return None
    return best if len(set(grid.trimmed(best))) > 1 else None


def _of_currencies(grid: Grid, name: str) -> bool:
    cells = {cell.strip().lower() for cell in pd.unique(grid.text(name))}
    return all(len(cell) <= len("eur") for cell in cells) and len(cells & _COMMON_CURRENCIES) > 1


def line_column(grid: Grid, roles: Mapping[str, str], free: list[str]) -> str | None:
    """The one of the `free` columns that numbers a document's lines, or else that tells apart lines with one total."""
    if "document" not in roles:
        return None
    keys = [grid.columns[roles[role]] for role in ("entity", "document", "date") if role in roles]
    document = pd.Series(pd.MultiIndex.from_arrays(keys).factorize()[0])
    for name in free:
        if LINE_WORDS.intersection(codes.words(name)) and grid.is_numeric(name):
            first = pd.Series(grid.parse(name)[0]).groupby(document).min()
            if first.isin(first.mode()[:1]).mean() >= _NEARLY_ALL and len(pd.unique(grid.columns[name])) > 1:
                return name
    rows = pd.DataFrame({"document": document, "amount": grid.columns[roles["amount"]]})
    repeats = rows.duplicated().sum()
    if repeats < max(_MANY_REPEATS * len(rows), _NEARLY_ALL * document.duplicated().sum()):
        return None
    # A column with a value of its own in each row would tell a real duplicate apart too.
    left = {name: rows.assign(own=grid.columns[name]).duplicated().sum() for name in free}
    telling = [name for name in free if left[name] < repeats / 2 and not _is_serial(grid, name)]
    return min(telling, key=left.__getitem__, default=None)


def _is_serial(grid: Grid, name: str) -> bool:
    return codes.named_as_code(name) and len(pd.unique(grid.columns[name])) == len(grid)
