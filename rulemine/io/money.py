"""Amounts as accounts print them: £1,234.50, (45.00), 45.00-, 12 EUR."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from price_parser import Price

# The point of "Rs.12" belongs to the currency, and that of "$.50" to the number.
_PARTS = re.compile(r"(\D{0,12}?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,' ]*\d)?)(\D{0,12})")
_CENTS = re.compile(r"[.,]\d\d$")
_NIL = re.compile(r"(\S{1,3}) *-|- *(\S)")  # zero, in a spreadsheet's accounting format
_SHORT_SIGNS = ("R", "元")  # which price-parser does not trust in running text


class Amount(NamedTuple):
    number: str  # as typed, with a minus in front if it is negative
    unit: str  # the currency as typed, "%" or nothing


def amount(cell: str) -> Amount | None:
    """The cell without its currency and its accountant's sign; None if anything else stands beside the number."""
    parts = _PARTS.fullmatch(cell)
    if parts is None:
        nil = _NIL.fullmatch(cell)
        unit = nil and (nil[1] or nil[2])
        return Amount("0", unit) if unit and has_symbol(unit) else None
    before, digits, after = parts.groups()
    found = _sign_and_unit(before, after, has_cents=bool(_CENTS.search(digits)))
    return found and Amount(found.number + digits, found.unit)


def has_symbol(text: str) -> bool:
    """Whether the text holds a sign such as € or $, which means nothing but money."""
    return any(unicodedata.category(character) == "Sc" for character in text)


@lru_cache(maxsize=10_000)
def _sign_and_unit(before: str, after: str, *, has_cents: bool) -> Amount | None:
    around = before + after
    brackets = before.count("(") == after.count(")") == 1
    if around.count("-") > 1 or "+" in after or (not brackets and ("(" in around or ")" in around)):
        return None
    sign = "-" if brackets or "-" in around else ""
    units = [unit for side in (before, after) if (unit := side.strip("()+- "))]
    if not units or after.strip(" )") == "%" == "".join(units):
        return Amount(sign, "".join(units))
    # Without cents or a space, letters make a code: USD-1001, R12.
    spaced = " " in around and units[0] not in _SHORT_SIGNS
    like_money = has_cents or spaced or not units[0].isascii() or has_symbol(around)
    return Amount(sign, " ".join(units)) if like_money and all(map(_is_currency, units)) else None


def _is_currency(unit: str) -> bool:
    if unit in _SHORT_SIGNS or (len(unit) == 1 and has_symbol(unit)):
        return True
    return Price.fromstring(f"1 {unit}").currency in (unit, unit.removesuffix("."))
