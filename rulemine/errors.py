"""The one error that users are meant to see, warnings, and their wording."""

import re
import warnings
from collections.abc import Iterable
from difflib import get_close_matches

# What a terminal would obey: control characters other than a tab or a line's end, and those that reorder text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class RulemineError(Exception):
    """A fault in the spec, the data or the arguments. The message is complete without a traceback.

    Example:
        >>> try:
        ...     rulemine.mine("spec.toml")
        ... except rulemine.RulemineError as error:
        ...     print(error)
    """

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(printable(message), stacklevel=3)


def printable(text: str) -> str:
    """The text with what a terminal would obey spelled out, as TOML and JSON spell it."""
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def suggest(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the known name nearest to `name`, or nothing when none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names for a message, and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
