"""Our own JSON files: their format number, and fitted states as plain data."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rulemine.errors import RulemineError, listing


def read_stored(path: Path, newest: int, keys: Sequence[str]) -> dict[str, Any]:
    """One of our own JSON files, of format `newest` or older."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise RulemineError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise RulemineError(f"{path} is not valid JSON: {error}.") from None
    found = content.get("format") if isinstance(content, dict) else None
    if isinstance(found, int) and found > newest:
        raise RulemineError(f"{path} has format {found}, from a newer rulemine; this one reads up to {newest}.")
    if not isinstance(found, int) or not set(keys) <= set(content):
        raise RulemineError(f"{path} is not the file expected here, which has the keys {listing(['format', *keys])}.")
    return content


def encode(value: Any) -> Any:
    """Arrays become their exact bytes, and so do the floats that JSON cannot hold."""
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, np.ndarray | np.generic) or (isinstance(value, float) and not np.isfinite(value)):
        array = np.asarray(value)
        if not array.dtype.hasobject:
            return {
                "dtype": array.dtype.str,
                "shape": array.shape,
                "base64": base64.b64encode(array.tobytes()).decode(),
            }
    elif value is None or isinstance(value, bool | int | float | str):
        return value
    raise RulemineError(
        f"A scorer's state may hold only arrays, numbers, text, lists and dicts, not {type(value).__name__}."
    )


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if set(value) == {"dtype", "shape", "base64"}:
        return np.frombuffer(bytearray(base64.b64decode(value["base64"])), value["dtype"]).reshape(value["shape"])[()]
    return {key: decode(item) for key, item in value.items()}
