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
    # Tables of codes and symbols look like noise to the library, so no amount of it rules an encoding out.
    best = from_bytes(raw, cp_isolation=["utf_8", encoding] if encoding else _ENCODINGS, threshold=math.inf).best()
    return None if best is None else (str(best), best.encoding)
