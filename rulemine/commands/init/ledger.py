"""The part of a table's first spec that is about codes, and about the roles of a ledger's columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rulemine.commands.init.credits import credit_part, with_one_amount
from rulemine.commands.init.lines import Part, comment, toml
from rulemine.commands.init.units import CURRENCY_WORDS, LINE_WORDS, currency_column, line_column
from rulemine.data import codes
from rulemine.data.dates import ISO, read_dates
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import AmbiguousFileError, Grid
from rulemine.kinds.ledgers.credits import two_sided
from rulemine.kinds.ledgers.entries import without_marks

# The words in a column's name that suggest each role, the surest first.
_AMOUNT = (
    *("billing", "gross", "amount", "amt", "betrag", "montant", "importe", "total", "net"),
    *("spend", "paid", "payment", "debit", "sales", "revenue", "cost", "value", "val"),
)
_QUANTITY = ("quantity", "qty", "quant", "units", "menge")
_DATE = ("date", "datum", "fecha", "posted", "day", "time", "timestamp")
_ENTITY = (
    *("vendor", "supplier", "payee", "merchant", "creditor", "kreditor", "lieferant", "fournisseur", "seller"),
    *("beneficiary", "counterparty", "salesperson", "employee", "cardholder", "card", "customer", "client"),
)
_PARTY = ("recipient", "party", "empfänger", "name", "description", "details", "narrative")  # on a bank statement
_DOCUMENT = (
    *("invoice", "inv", "rechnung", "rechnungsnummer", "facture", "document", "doc", "beleg", "voucher"),
    *("bill", "reference", "ref"),
)
_PRODUCT = ("product", "prod", "sku", "item", "article", "artikel", "material")
_CATEGORY = ("category", "mcc", "gl", "expense", "account", "konto")
_FOLLOWS_AMOUNT = frozenset(
    {*_AMOUNT, "vat", "tax", "mwst", "balance", "saldo", "credit", "price", "year", "month", "period", "date", "fx"}
    | {"exchange", *LINE_WORDS}
)
_ATTRIBUTES = frozenset({"type", "status", "country", "city", "state", "zip", "group", "class", "age", "region"})
_LOOKED_AT = 20_000  # rows, to tell numbers from text
_MOSTLY_DISTINCT = 0.5  # codes with more different values than this share of the rows form no groups


@dataclass(frozen=True)
class _Columns:
    measures: list[str]
    coded: list[str]  # numbers that name something
    texts: list[str]
    values: dict[str, np.ndarray]  # of the first rows, for measures and codes

    @classmethod
    def of(cls, grid: Grid, key: str | None) -> Self:
        names, first = [name for name in grid.columns if name != grid.row_names], grid.take(slice(_LOOKED_AT))
        parsed = {name: first.parse(name) for name in names if name != key and grid.is_numeric(name)}
        # Invoice numbers are often digits with a letter here and there.
        values = {
            name: found for name, (found, words) in parsed.items() if not (words.any() and codes.named_as_code(name))
        }
        coded = [name for name in values if codes.is_code(name, values[name])]
        measures = [name for name in values if name not in coded]
        return cls(measures, coded, [name for name in names if name not in values], values)


def ledger_part(grid: Grid, key: str | None) -> Part:
    """A `[ledger]` where the table is plainly one. Where it would leave other measures unused, only as a comment."""
    columns = plain = _Columns.of(grid, key)
    grid, marks = _bare_amounts(grid)
    two_columns = with_one_amount(grid, columns.measures)
    if two_columns and _amount(columns.measures) not in (None, *two_columns.parts):
        two_columns = None  # a third column has the amount already
    if two_columns or marks is not None:
        grid = two_columns.grid if two_columns else grid
        columns = _Columns.of(grid, key)
    roles, date_lines = _roles(grid, columns, two_columns.name if two_columns else None)
    enough = "amount" in roles and ({"entity", "date"} <= roles.keys() or {"quantity", "peers"} <= roles.keys())
    if not enough:
        return Part(keys=_code_lines(plain))
    if currency := currency_column(grid, roles["amount"]):
        roles["currency"] = currency
    if line := line_column(grid, roles, [n for n in grid.columns if n not in (*roles.values(), key, grid.row_names)]):
        roles["line"] = line
    signs, used = (two_columns.keys, two_columns.parts) if two_columns else credit_part(grid, roles, marks)
    section = ["[ledger]", *(f"{role} = {toml(name)}" for role, name in roles.items()), *date_lines, *signs.sections]
    if "peers" not in roles:
        section.append('# peers = "Category"  # rows are compared within these groups')
    section.append("# approval_limits = [5000]  # give yours, to test for split purchases")
    unused = [name for name in grid.columns if name not in (*roles.values(), *used, key, grid.row_names)]
    if measures := [
        name for name in unused if name in columns.measures and _FOLLOWS_AMOUNT.isdisjoint(codes.words(name))
    ]:
        offer = comment(
            f"For audit tests in place of an outlier search, use these lines. They ignore {listing(measures)}."
        )
        needs = [comment(f"With them, under [data]: {line}") for line in signs.keys]
        return Part(_code_lines(plain), ["", offer, *needs, *(f"# {line}" for line in section)])
    carried = [f"annotations = {toml(unused)}  # shown beside each row, and not tested"] if unused else []
    return Part([*signs.keys, *carried], ["", "# The roles were guessed from the file; check them.", *section])


def _bare_amounts(grid: Grid) -> tuple[Grid, np.ndarray | None]:
    """The grid without the CR or DR beside its amounts, and those marks, if it has any."""
    for name in (name for name in grid.columns if grid.columns[name].dtype == object and _amount([name])):
        bare, marks = without_marks(grid, name)
        if marks.any() and bare.is_numeric(name) and not codes.named_as_code(name):
            return bare, marks
    return grid, None


def _amount(measures: list[str]) -> str | None:
    return _named((name for name in measures if not _named([name], (*_QUANTITY, "date"))), _AMOUNT)


def _roles(grid: Grid, columns: _Columns, amount: str | None) -> tuple[dict[str, str], list[str]]:
    """The column of each role that seems to have one, and the lines that the dates need."""
    quantity, amount = _named(columns.measures, _QUANTITY), amount or _amount(columns.measures)
    if amount is None:
        return {}, []
    date, date_lines = _date(grid, [name for name in grid.columns if name != amount])
    free = [name for name in (*columns.coded, *columns.texts) if name != date]
    naming = [name for name in free if _ATTRIBUTES.isdisjoint(codes.words(name)) and not _named([name], _DATE)]
    naming = [name for name in naming if (CURRENCY_WORDS | LINE_WORDS).isdisjoint(codes.words(name))]
    document = _named(naming, _DOCUMENT)
    entity = _named((name for name in naming if name != document), _ENTITY)
    if entity is None and two_sided(columns.values[amount], None):
        entity = _named((name for name in naming if name != document), _PARTY)
    product = _named(free, _PRODUCT) if quantity else None
    peers = product or _named((name for name in free if name not in (document, entity)), _CATEGORY)
    found = {"amount": amount, "date": date, "entity": entity, "document": document, "peers": peers}
    found["quantity"] = quantity if product else None  # unit prices of different things do not compare
    if found["quantity"]:
        found["amount"] = _amount([name for name in columns.measures if "line" in codes.words(name)]) or amount
    return {role: name for role, name in found.items() if name is not None}, date_lines


def _named(names: Iterable[str], hints: tuple[str, ...]) -> str | None:
    """The first of the names with the surest of the hints."""
    words = {name: codes.words(name) for name in names}
    return next((name for hint in hints for name in words if hint in words[name]), None)


def _date(grid: Grid, names: list[str]) -> tuple[str | None, list[str]]:
    dated = [name for hint in _DATE for name in names if hint in codes.words(name)]
    for name in dict.fromkeys([*dated, *(name for name in names if not grid.is_numeric(name))]):
        try:
            day, date_format = read_dates(grid if name in dated else grid.take(slice(_LOOKED_AT)), name, (), None)
        except AmbiguousFileError as fault:
            # A wrong guess would change every test of dates and look no different, so the run will ask.
            return name, [comment(str(fault)), f"# date_format = {toml(fault.guess)}"]
        except RulemineError as fault:
            if name in dated and "date" in codes.words(name):
                return name, [comment(str(fault))]
            continue
        if not np.isnan(day).all():
            return name, [] if date_format == ISO else [f"date_format = {toml(date_format)}"]
    return None, []


def _code_lines(columns: _Columns) -> list[str]:
    def distinct(name: str) -> float:
        return len(np.unique(columns.values[name])) / len(columns.values[name])

    lines = []
    if groups := [name for name in columns.coded if distinct(name) <= _MOSTLY_DISTINCT]:
        lines.append(f"categorical = {toml(groups)}  # numbers that are codes, with no more or less")
    if labels := [name for name in columns.coded if name not in groups]:
        lines.append(f"annotations = {toml(labels)}  # codes with too many values to be `categorical`; not scored")
    if doubtful := [name for name in columns.measures if codes.may_be_code(columns.values[name])]:
        lines.append(comment(f"If any of {listing(doubtful, len(doubtful))} holds codes, list it in `categorical`."))
    return lines
