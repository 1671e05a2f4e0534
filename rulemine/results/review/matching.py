"""Which object an id on a worksheet means, after a spreadsheet may have changed it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property

from rulemine.io.names import fold
from rulemine.io.spreadsheet import unguard
from rulemine.results.review.keys import Key, id_mark

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:ch|t|c)?"
# A gene such as MARCH1 or SEPT2, and the dates that it is turned into.
_DATES = [re.compile(form) for form in (rf"{_MONTH}-?(?P<day>\d\d?)", rf"(?P<day>\d\d?)-{_MONTH}(?:-\d+)?")]
_ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)(?:00:00:00)?")
_NUMBER = re.compile(r"[-+]?\d{1,40}(?:[.,]\d{0,40})?(?:e[-+]?\d{1,3})?")
_KEPT_DIGITS = 15  # of a number in a spreadsheet


class Finder:
    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._exact = {name: position for position, name in enumerate(ids)}

    def find(self, name: str, key: Key | None) -> int | None:
        """The object's position; None if no object fits, or several do."""
        exact = self._exact.get(name, self._exact.get(unguard(name)))
        if exact is not None and (key is None or key.id_mark == id_mark(self._ids[exact])):
            return exact
        keyed = None if key is None else self._by_mark.get(key.id_mark)
        # A row that was copied and given another id by hand still has the old key, and then the id is what was meant.
        if keyed is not None and (exact is None or _meaning(self._ids[keyed]) == _meaning(name)):
            return keyed
        if exact is not None:
            return exact
        alike = self._by_meaning.get(_meaning(unguard(name)), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_mark(self) -> dict[str, int]:
        return {id_mark(name): position for position, name in enumerate(self._ids)}

    @cached_property
    def _by_meaning(self) -> dict[Hashable, list[int]]:
        positions = defaultdict(list)
        for position, name in enumerate(self._ids):
            positions[_meaning(name)].append(position)
        return positions


def _meaning(name: str) -> Hashable:
    """What a spreadsheet leaves of an id: a number's value, a day and a month, or the folded text."""
    text = fold(name)
    if _NUMBER.fullmatch(text):
        sign, digits, exponent = Decimal(text.replace(",", ".")).as_tuple()
        return Decimal((sign, digits[:_KEPT_DIGITS], int(exponent) + len(digits[_KEPT_DIGITS:])))
    if iso := _ISO_DATE.fullmatch(text):
        return _MONTHS[int(iso[1]) - 1], int(iso[2])
    for form in _DATES:
        if date := form.fullmatch(text):
            return date["month"], int(date["day"])
    return text
