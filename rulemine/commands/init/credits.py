"""How a ledger marks its credits, guessed for its first spec."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulemine.commands.init.lines import Part, quoted, toml
from rulemine.data import codes
from rulemine.io.grid import Grid
from rulemine.io.names import find
from rulemine.kinds.ledgers.credits import two_sided

_CREDIT_SIDE = re.compile(
    r"(?i)c|cr\.?|cre|crdt|cr[eé]dit|k|kredit|h|haben|in|incoming|deposit|receipt|income|bij|-1?|(money|paid) in"
)
_DEBIT_SIDE = re.compile(
    r"(?i)d|d[rb]\.?|deb|dbit|d[eé]b[ie]t|s|soll|out|outgoing|withdrawal|payment|expense|af|\+?1|\+|(money|paid) out|"
)
_TAKES_BACK = r"credit[ _-]?(note|memo)|reversal|refund|chargeback|storno|gutschrift|avoir|nota de cr|abono"
_CREDIT_TYPE = re.compile(rf"(?i).*({_TAKES_BACK}).*|credit|return|rebate|cn|cm|cr|crn|crm|kg|rev")
_CREDIT_NUMBER = r"(?i)^(cn|cm|cr|crn|rev|gs)[-_ /]?(inv[-_ /]?|r)?[0-9]|[0-9][-_ /]?(cn|cr|rev)$"
_VOID = re.compile(r"(?i)void(ed)?|cancell?ed|reversed|storniert|annul[eé]")
_YES = re.compile(r"(?i)y|yes|true|t|1|x|ja|j")
_FLAG_NAMES = frozenset({"credit", "reversal", "refund", "storno", "gutschrift"})
_TYPE_NAMES = frozenset(
    {"type", "typ", "tp", "kind", "side", "sign", "indicator", "ind", "flag", "key", "art", "belegart"}
)
_OUT = frozenset({"debit", "debits", "dr", "out", "withdrawal", "withdrawals", "soll", "outflow", "débit"})
_IN = frozenset({"credit", "credits", "cr", "in", "deposit", "deposits", "haben", "inflow", "crédit"})
_FEW_VALUES = 20  # of a column of types
_MOSTLY = 0.75  # of the rows
_LEAST_MIRRORED = 5  # rows of a type that each repeat a row of another; fewer may be so many duplicates


class Marked(NamedTuple):
    """A way to tell the credits."""

    column: str
    values: list[str]
    rows: np.ndarray
    expression: str | None = None  # that computes the column


class OneAmount(NamedTuple):
    grid: Grid  # with the new column
    name: str
    parts: list[str]  # the columns that it is the difference of
    keys: Part


def with_one_amount(grid: Grid, measures: list[str]) -> OneAmount | None:
    """Where money out and money in have a column each."""
    out, into = (next((n for n in measures if not side.isdisjoint(codes.words(n))), None) for side in (_OUT, _IN))
    if out is None or into is None or out == into:
        return None
    paid, received = (np.abs(np.nan_to_num(grid.parse(name)[0])) for name in (out, into))
    if ((paid > 0) != (received > 0)).mean() < _MOSTLY:
        return None
    if _invoices_are_credits(grid, received > 0):
        out, into, paid, received = into, out, received, paid
    name = _free_name("net_amount", grid)
    derived = {name: f"coalesce(abs({quoted(out)}), 0) - coalesce(abs({quoted(into)}), 0)"}
    part = Part([f"derived = {toml(derived)}"], ['payments = "positive"'])
    return OneAmount(replace(grid, columns=grid.columns | {name: paid - received}), name, [out, into], part)


def credit_part(grid: Grid, roles: Mapping[str, str], own_marks: np.ndarray | None) -> tuple[Part, list[str]]:
    """Keys for `[data]` and `[ledger]`, and the columns that they use. `own_marks` stood beside the amounts."""
    amount = grid.parse(roles["amount"])[0]
    few = {
        name: grid.trimmed(name)
        for name, cells in grid.columns.items()
        if name not in roles.values() and len(pd.unique(cells)) <= _FEW_VALUES
    }
    voided = Part(_drop_lines(few))
    if own_marks is not None:
        few = {roles["amount"]: own_marks}
    marked = next(_markings(grid, roles, few, amount), None)
    if marked is None or max((amount[rows] < 0).mean() for rows in (marked.rows, ~marked.rows)) > _MOSTLY:
        return voided + Part(sections=_sign_lines(grid, roles, amount, marked)), []
    side = f"side = {toml({'column': marked.column, 'credit': marked.values})}"
    if _is_journal(grid, roles, marked.rows):
        return voided + Part(sections=[f"# {side}  # if credits only take payments back; they are then not tested"]), []
    derived = [f"derived = {toml({marked.column: marked.expression})}"] if marked.expression else []
    return voided + Part(derived, [f"{side}  # these rows are no payments"]), [marked.column]


def _markings(
    grid: Grid, roles: Mapping[str, str], few: Mapping[str, np.ndarray], amount: np.ndarray
) -> Iterator[Marked]:
    """The surest first."""
    distinct = {name: sorted(set(cells)) for name, cells in few.items()}

    def marked(name: str, values: list[str]) -> Iterator[Marked]:
        if 0 < len(values) < len(distinct[name]):
            yield Marked(name, values, pd.Index(few[name], dtype=object).isin(values))

    for name, values in distinct.items():
        credit, debit = (list(filter(side.fullmatch, values)) for side in (_CREDIT_SIDE, _DEBIT_SIDE))
        if len(credit) + len(debit) == len(values) and (any(debit) or name == roles["amount"] or _names_a_side(name)):
            for found in marked(name, credit):
                yield from marked(name, debit) if _invoices_are_credits(grid, found.rows) else [found]
    for name, values in distinct.items():
        is_flag = not _FLAG_NAMES.isdisjoint(codes.words(name)) and "card" not in codes.words(name) and len(values) == 2
        if not {"method", "mode", "terms"} & set(codes.words(name)):  # a way to pay may be called credit too
            yield from marked(name, list(filter((_YES if is_flag else _CREDIT_TYPE).fullmatch, values)))
    if "entity" not in roles or (amount < 0).any():  # what follows is too unsure to overrule a file's signs
        return
    entity = pd.Index(grid.trimmed(roles["entity"]), dtype=object)
    for name in (n for n in grid.columns if n not in (*few, roles["entity"]) and grid.columns[n].dtype == object):
        pattern = _CREDIT_NUMBER if name == roles.get("document") else f"(?i)^({_TAKES_BACK})"
        places, cells = pd.factorize(grid.columns[name])
        rows = np.array([bool(re.search(pattern, cell.strip())) for cell in cells])[places]
        if rows.any() and entity[rows].isin(entity[~rows]).mean() > _MOSTLY:  # and not a vendor's own way to number
            test = f"regexp_matches(coalesce(CAST({quoted(name)} AS VARCHAR), ''), '{pattern}')"
            yield Marked(_free_name("is_credit", grid), ["true"], rows, test)
    sizes = pd.Series(pd.MultiIndex.from_arrays([entity, np.abs(amount)]).factorize()[0])
    for name in (name for name in few if _names_a_side(name)):
        usual = few[name] == pd.Series(few[name]).mode()[0]
        mirrors = sizes.isin(sizes[usual])[~usual].groupby(few[name][~usual]).agg(["mean", "size"])
        yield from marked(name, list(mirrors.index[(mirrors["mean"] > _MOSTLY) & (mirrors["size"] >= _LEAST_MIRRORED)]))


def _names_a_side(name: str) -> bool:
    return not (_TYPE_NAMES | _FLAG_NAMES).isdisjoint(codes.words(name))


def _invoices_are_credits(grid: Grid, credits: np.ndarray) -> bool:
    """A supplier's account is credited with its invoices, and debited with what takes them back."""
    words = {word for name in grid.columns for word in codes.words(name)}
    of_suppliers = words & {"invoice", "inv", "vendor", "supplier", "kreditor", "lieferant", "rechnung"}
    return bool(of_suppliers) and credits.mean() > _MOSTLY


def _is_journal(grid: Grid, roles: Mapping[str, str], credits: np.ndarray) -> bool:
    """Whether the credits are postings to accounts like any other, which repeat no debit and need testing too."""
    if "peers" not in roles or _has_balance(grid) or credits.mean() < 1 - _MOSTLY:
        return False
    sizes = pd.Series(np.abs(grid.parse(roles["amount"])[0]))
    return sizes[credits].isin(sizes[~credits]).mean() < 1 - _MOSTLY


def _has_balance(grid: Grid) -> bool:
    return any({"balance", "saldo", "solde"} & set(codes.words(name)) for name in grid.columns)


def _sign_lines(grid: Grid, roles: Mapping[str, str], amount: np.ndarray, marked: Marked | None) -> list[str]:
    if marked is not None:
        return [f'payments = "{"negative" if (amount[~marked.rows] < 0).mean() > 0.5 else "positive"}"']
    entity = pd.factorize(grid.trimmed(roles["entity"]))[0] if "entity" in roles else None
    like_a_statement = _has_balance(grid) or not {"document", "peers"} & roles.keys()
    if two_sided(amount, entity) or (like_a_statement and two_sided(amount, None)):
        return ['payments = "negative"  # a guess, as on a bank statement; or "positive"']
    return []


def _drop_lines(few: Mapping[str, np.ndarray]) -> list[str]:
    """A payment that was voided and made again was made once."""
    rules = []
    for name, cells in few.items():
        distinct, is_flag = sorted(set(cells)), any(map(_VOID.fullmatch, codes.words(name)))
        if 0 < len(values := list(filter((_YES if is_flag else _VOID).fullmatch, distinct))) < len(distinct):
            rules.append(toml({"column": name, "in": values}))
    return [f"drop = [{', '.join(rules)}]  # rows that were never paid"] if rules else []


def _free_name(name: str, grid: Grid) -> str:
    return _free_name(f"{name}_", grid) if find(name, grid.columns) else name
