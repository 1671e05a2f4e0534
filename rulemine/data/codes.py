"""Numbers that name something, such as a vendor or a postcode, and so have no more or less."""

import re
from collections.abc import Iterable

import numpy as np

from rulemine.data.dataset import Column
from rulemine.errors import listing

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|#")
# Words that make a code of what comes before them, as in "Vendor No". In front, as in "No of items", they count.
_LABELS = frozenset({"no", "nr", "num", "nbr", "number", "#", "id", "code", "cd", "key", "ref", "reference"})
_NAMED_BY_NUMBERS = frozenset(
    {"vendor", "supplier", "payee", "merchant", "customer", "client", "employee", "seller", "store", "branch"}
    | {"account", "acct", "gl", "department", "dept", "centre", "center", "invoice", "voucher", "cheque", "po"}
    | {"zip", "postcode", "plz", "phone", "telephone", "sku", "ean", "upc", "isbn", "mcc", "naics", "sic", "ssn"}
    | {"product", "article", "konto", "kostenstelle", "kreditor", "debitor", "lieferant", "fournisseur", "compte"}
)
_RUN_TOGETHER = re.compile(
    rf"({'|'.join(sorted(_NAMED_BY_NUMBERS))}|inv|doc|post|postal|order)({'|'.join(sorted(_LABELS))})"
)
_LEAST_WIDTH = 4  # digits; many quantities keep to two or three
_YEARS = (1900, 2100)


def words(name: str) -> list[str]:
    """The words of a column's name in lower case, however they are joined: `VendorNo` has two."""
    found: list[str] = []
    for word in map(str.casefold, _WORD.findall(name)):
        parts = _RUN_TOGETHER.fullmatch(word)
        found += parts.groups() if parts else [word]
    return found


def named_as_code(name: str) -> bool:
    found = words(name)
    if not found or "of" in found or "per" in found or found[0] in ("n", "num", "nb", "total", "count"):
        return False
    return found[-1] in _LABELS or found[-1] in _NAMED_BY_NUMBERS


def is_code(name: str, values: np.ndarray) -> bool:
    """Whether a column of numbers is one of codes, going by its name. Two values are a flag, whatever the name."""
    return named_as_code(name) and _whole(values) and len(np.unique(values[~np.isnan(values)])) > 2


def may_be_code(values: np.ndarray) -> bool:
    """Whether the values alone suggest codes: whole numbers of one width, and no years."""
    if not _whole(values):
        return False
    low, high = int(np.nanmin(values)), int(np.nanmax(values))
    return len(str(low)) == len(str(high)) >= _LEAST_WIDTH and not _YEARS[0] <= low <= high <= _YEARS[1]


def _whole(values: np.ndarray) -> bool:
    present = values[~np.isnan(values)]
    return bool(len(present) and (present >= 0).all() and (present % 1 == 0).all())


def codes_warning(columns: Iterable[Column]) -> str | None:
    """Say so when codes are about to be scored as quantities. A column with a suspect side is meant as one."""
    names = [c.name for c in columns if c.type == "numeric" and not c.suspect and is_code(c.name, c.values)]
    if not names:
        return None
    return (
        f"These columns look like codes but are scored as quantities: {listing(names, len(names))}. If they are "
        "codes, list them in `categorical`."
    )
