"""Bytes to text, for the spec and for every data file."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from rulemine.errors import RulemineError, suggest

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path, label: str) -> bytes:
    """Read a file that messages call `label`."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        near = suggest(path.name, (other.name for other in path.parent.glob("*")))
        raise RulemineError(f"There is no file '{label}' (looked for {path.absolute()}).{near}") from None
    except (OSError, ValueError) as error:
        raise RulemineError(f"Cannot read '{label}': {getattr(error, 'strerror', error)}.") from None


def decode(raw: bytes, encoding: str | None = None) -> tuple[str, str] | None:
    """The text and the name of its encoding, or None when the bytes are not text in any that is allowed."""
    allowed = ["utf_8", encoding] if encoding else _ENCODINGS
    # Tables of codes and symbols look like noise to the library: no amount of it rules an encoding out, and
    # valid UTF-8 wins even where "Âµg" looks less noisy than "µg".
    matches = from_bytes(raw, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    best = max(matches, key=lambda match: match.encoding == "utf_8" and not raw.isascii(), default=None)
    return None if best is None else (str(best), best.encoding)
