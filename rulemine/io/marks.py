"""What laboratories and offices write among numbers where they have none: n.d., a dash, <7.5."""

import re

_NO_VALUE = re.compile(
    r"[-\u2013\u2014\u2212]{1,3}|\*+|#?n[./]? ?[adfqv]\.?|k\.a\.|missing|unknown|filtered|un(detect|determin)ed"
    r"|not[ _](detected|determined|quantified|measured|found|available)|no[ _](data|value|peak|ct)"
    r"|b[dq]l|b?l?lo[dq]|blq|(<=?|\u2264|below) ?(l?lo[dq]|m?dl|[rq]l|(detection )?limit|detection)"
    r"|#(spill|calc|zahl|wert|bezug|valeur)!",
    re.IGNORECASE,
)
_BOUND = re.compile(r"(?:[pP] ?)?(?:([<\u2264])|[>\u2265])=? ?(-?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)")


def is_mark(cell: str) -> bool:
    cell = cell.strip()
    return bool(_NO_VALUE.fullmatch(cell) or _BOUND.fullmatch(cell))


def is_bound(cell: str) -> bool:
    return bool(_BOUND.fullmatch(cell.strip()))


def stands_for(mark: str, *, small_is_extreme: bool) -> str:
    """The cell that a mark is read as. Below a detection limit nothing was measured, so that is a gap.

    A gap in place of >1000, or of a p-value's <0.001, would hide the most extreme rows: those keep their bound.
    """
    bound = _BOUND.fullmatch(mark.strip())
    if bound is None:
        return ""
    below, limit = bound.groups()
    return "" if below and not small_is_extreme else limit
