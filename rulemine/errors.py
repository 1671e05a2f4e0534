"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class RulemineError(Exception):
    """A fault in the spec, the data or the arguments. The message is complete without a traceback.

    Example:
        >>> try:
        ...     rulemine.mine("spec.toml")
        ... except rulemine.RulemineError as error:
        ...     print(error)
    """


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
