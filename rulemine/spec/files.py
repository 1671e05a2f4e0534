"""Reading a spec from TOML or a mapping, and writing it back."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from rulemine.errors import RulemineError
from rulemine.spec.faults import BACKSLASH_ADVICE, dotted, model_fault, syntax_fault
from rulemine.spec.model import Spec
from rulemine.spec.paths import PATH_KEYS, with_globs_expanded
from rulemine.spec.text import decode, read_bytes

SpecSource = str | os.PathLike[str] | Mapping[str, Any]

_VERSION = 1
_DEEPEST = 20  # levels of lists and tables; the model has five
_TOO_DEEP = f"lists or tables are nested more than {_DEEPEST} deep."
_LONGEST_NUMBER = 1_000  # bits, which a float still holds


def load_spec(source: SpecSource) -> tuple[Spec, Path]:
    """Return the spec, and the folder that its paths are relative to."""
    if isinstance(source, Mapping):
        spec, folder = _validate(source, "The spec"), Path.cwd()
    else:
        path = Path(source)
        spec, folder = _validate(_parse(path), str(path)), path.absolute().parent
    return with_globs_expanded(spec, folder), folder


def spec_as_dict(spec: Spec) -> dict[str, Any]:
    """The spec with every default spelled out, less the keys that are unset or belong to other kinds."""
    content = spec.model_dump(by_alias=True, exclude_none=True, exclude={"data": set(spec.data.keys_of_other_kinds())})
    if spec.data.kind != "conditions":
        del content["design"]
    return content


def dump_spec(spec: Spec) -> str:
    """`spec_as_dict` as TOML."""
    return tomli_w.dumps(spec_as_dict(spec))


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a spec, for editors."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Spec.model_json_schema()}


def _parse(path: Path) -> dict[str, Any]:
    decoded = decode(read_bytes(path, str(path)))
    if decoded is None:
        raise RulemineError(f"{path} is not a text file. A spec is TOML; `rulemine init DATA` writes one.")
    text = re.sub(r"\r+\n?", "\n", decoded[0])
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise RulemineError(f"{path}: {_TOO_DEEP}") from None
    except tomllib.TOMLDecodeError as error:
        if path.suffix.lower() in (".csv", ".tsv"):
            raise RulemineError(f"{path} is data, not a spec. `rulemine init {path}` writes a spec for it.") from None
        raise RulemineError(f"{path}: {syntax_fault(text, str(error))}") from None
    except ValueError:  # Python refuses to convert thousands of digits
        raise RulemineError(f"{path}: a number has far too many digits.") from None


def _validate(content: Mapping[str, Any], label: str) -> Spec:
    plain = _plain(content, (), label)
    version = plain.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise RulemineError(f"{label} has version = {version}, but this rulemine reads version {_VERSION}. Upgrade it.")
    try:
        return Spec.model_validate(plain)
    except ValidationError as error:
        raise RulemineError(f"{label}: {model_fault(error)}") from None


def _plain(value: Any, at: tuple[str | int, ...], label: str) -> Any:
    """Reduce paths, tuples and NumPy values to what TOML can hold. A key set to None counts as absent."""
    if len(at) > _DEEPEST:
        raise RulemineError(f"{label}: {_TOO_DEEP}")
    if isinstance(value, int) and value.bit_length() > _LONGEST_NUMBER:
        raise RulemineError(f"{label}: '{dotted(at)}' has far too many digits.")
    if isinstance(value, Mapping):
        return {str(key): _plain(item, (*at, str(key)), label) for key, item in value.items() if item is not None}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item, (*at, position), label) for position, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    is_path = tuple(step for step in at if isinstance(step, str)) in PATH_KEYS
    if is_path and isinstance(value, str) and re.search(r"[\x00-\x1f]", value):
        raise RulemineError(
            f"{label}: '{dotted(at)}' reads as {value!r}: a backslash between double quotes became a "
            f"control character such as a newline. {BACKSLASH_ADVICE}"
        )
    return value
