"""Lines of TOML with comments, which no TOML writer keeps."""

import json
import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Part:
    """What one step of `init` adds to the spec."""

    keys: list[str] = field(default_factory=list)  # lines under [data]
    sections: list[str] = field(default_factory=list)  # whole tables such as [design], each after an empty line
    last: list[str] = field(default_factory=list)  # lines for the end of the spec

    def __add__(self, other: "Part") -> "Part":
        return Part(self.keys + other.keys, self.sections + other.sections, self.last + other.last)


def comment(text: str) -> str:
    return "# " + re.sub(r"[\x00-\x1f\x7f]", " ", text)


def toml(value: object) -> str:
    """A value. JSON's strings and arrays are TOML's too, and a dict becomes an inline table."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(name)} = {toml(item)}" for name, item in value.items()) + " }"
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def quoted(name: str) -> str:
    """A column's name in SQL."""
    return '"{}"'.format(name.replace('"', '""'))


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml(name)
