"""Matching the names in a spec or a sample sheet to those in a file."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from rulemine.errors import RulemineError, listing, suggest

ID_NAME = re.compile(r"(?i:(^|[-_. ])id)$|[a-z]I[Dd]$")
P_VALUE_NAME = re.compile(r"(?<![a-z])([pq][-_. ]?val|padj|fdr|rank(?![a-z])|p$)", re.IGNORECASE)


@lru_cache(maxsize=20_000)
def fold(name: str) -> str:
    """What is left of a name without its letter case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def alphabetical(name: str) -> tuple[str, str]:
    """A sort key under which a change of letter case moves nothing."""
    return name.casefold(), name


def natural(name: str) -> tuple[list[str], str]:
    """A sort key that puts dose50 before dose125."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def lower_is_better(name: str) -> bool:
    """Whether a score's name suggests a p-value or a rank, and not minus its logarithm."""
    return bool(P_VALUE_NAME.search(name)) and "log" not in name.lower()


def find(name: str, known: Collection[str]) -> str | None:
    """The known name that is meant: the same one, or else the only one that folds to the same."""
    if name in known:
        return name
    folded = fold(name)
    alike = [other for other in known if fold(other) == folded]
    if len(alike) > 1:
        raise RulemineError(f"'{name}' could mean any of {listing(alike)}. Spell it exactly as the file does.")
    return alike[0] if alike else None


def matching(pattern: str, known: Collection[str]) -> list[str]:
    """The known names that a name or a glob stands for. Letter case counts unless nothing matches with it."""
    if (name := find(pattern, known)) is not None:
        return [name]
    exact = [name for name in known if fnmatchcase(name, pattern)]
    return exact or [name for name in known if fnmatchcase(name.casefold(), pattern.strip().casefold())]


def require(name: str, known: Collection[str], asker: str, label: str) -> str:
    """As `find`, for a column of the file `label` that `asker` cannot do without."""
    found = find(name, known)
    if found is None:
        raise _absent(name, known, asker, label)
    return found


def expand(patterns: Iterable[str], known: Collection[str], asker: str, label: str) -> list[str]:
    """The columns that names or globs stand for, each once. Every pattern has to match."""
    names: list[str] = []
    for pattern in patterns:
        found = matching(pattern, known)
        if not found:
            raise _absent(pattern, known, asker, label)
        names += found
    return list(dict.fromkeys(names))


def _absent(name: str, known: Collection[str], asker: str, label: str) -> RulemineError:
    return RulemineError(
        f"{asker} needs the column '{name}', but {label} has none that matches.{suggest(name, known)} "
        f"The columns to choose from are {listing(known, most=12) or 'none'}."
    )
