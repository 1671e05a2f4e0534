"""Our own JSON files: their format number, and fitted states as plain data."""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, PlainSerializer, ValidationError

from rulemine.errors import RulemineError
from rulemine.spec.faults import dotted

Content = Mapping[str, JsonValue]  # of a JSON file
_REASONS = {"missing": "is missing", "extra_forbidden": "is not a key that belongs there"}  # by pydantic's error type


class Stored(BaseModel):
    """A part of our JSON files. Unknown keys are ignored, and a key that a later release adds needs a default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, **fields: object) -> Self:
        """From fields that may hold arrays, NumPy numbers and NaN."""
        return cls.model_validate(plain(fields))

    def content(self) -> dict[str, JsonValue]:
        """As JSON holds it, without the keys that an older file did not have."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


def read_stored(path: Path, newest: int) -> Content:
    """One of our own JSON files, of format `newest` or older."""
    try:
        return parse_stored(path.read_bytes(), path, newest)
    except OSError as error:
        raise RulemineError(f"Cannot read {path}: {error.strerror}.") from None


def parse_stored(text: str | bytes, path: Path, newest: int) -> Content:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RulemineError(f"{path} is not valid JSON: {error}.") from None
    found = content.get("format") if isinstance(content, dict) else None
    if not isinstance(found, int):
        raise RulemineError(f"{path} is not the file expected here: it has no whole number as its 'format'.")
    if found > newest:
        raise RulemineError(f"{path} has format {found}, from a newer rulemine; this one reads up to {newest}.")
    return content


@contextmanager
def checking(path: Path, within: tuple[str, ...] = ()) -> Iterator[None]:
    """Turn a fault in a file's content, below the keys `within`, into an error that names the file and the field."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        field = dotted([*within, *fault["loc"]])
        reason = _REASONS.get(fault["type"], f"is wrong ({fault['msg']})")
        raise RulemineError(f"{path} was edited or damaged: '{field}' {reason}.") from None
    except ValueError as error:
        raise RulemineError(f"{path} was edited or damaged: {error}") from None


def plain(value: Any) -> Any:
    """Nested arrays and NumPy numbers as JSON holds them, with None for a gap."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if np.isfinite(value) else None
    return value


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
                "shape": list(array.shape),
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


def _decoded(value: Any) -> Any:
    try:
        return decode(value)
    except TypeError as error:  # pydantic reports a ValueError with its place
        raise ValueError(str(error)) from None


# For fields of a Stored model that hold their exact bytes.
Exact = Annotated[Any, BeforeValidator(_decoded), PlainSerializer(encode)]
