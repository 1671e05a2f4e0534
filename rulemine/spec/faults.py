"""Pydantic's and tomllib's complaints, reworded for someone who is editing a spec."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from rulemine.errors import listing, suggest
from rulemine.spec.model import Spec

BACKSLASH_ADVICE = "Write paths with forward slashes, or between single quotes: 'data\\new.csv'."
_TYPE_NAMES = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text in quotes",
    "list_type": "a list in [ ]",
    "dict_type": "a table",
    "model_type": "a table",
}


def syntax_fault(text: str, complaint: str) -> str:
    """Quote the line that is not TOML, and name the usual causes."""
    found = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    advice = ""
    if re.search("[\u2018\u2019\u201c\u201d\u201e]", line):
        advice = ' It has curly quotes, as word processors type them; use straight ones (").'
    elif re.search(r"[^\S \t]", line):
        advice = " It has a no-break space, as text copied from a web page does; type an ordinary space."
    elif line.lstrip().startswith("```"):
        advice = " Remove the lines of backticks that were copied with the text."
    elif "\\" in line:
        advice = f" A backslash between double quotes starts an escape. {BACKSLASH_ADVICE}"
    elif re.search(r"=\s*-?\d+,\d", line):
        advice = " Write numbers with a decimal point, not a comma."
    elif "Invalid value" in complaint:
        advice = " Text needs quotes around it, and true and false are lower case."
    return f"not valid TOML: {complaint}: {line.strip()[:100]!s}.{advice}"


def model_fault(error: ValidationError) -> str:
    """Describe one fault. An unknown key comes first, because it often explains a missing one."""
    faults = error.errors()
    fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
    path, section = _locate(fault["loc"])
    key = dotted(path)
    if fault["type"] == "extra_forbidden":
        return _unknown_key(path, section)
    if fault["type"] == "missing":
        allowed = get_args(_fields(section)[str(path[-1])])
        return f"'{key}' is required." + (f" It is one of {listing(allowed)}." if key == "data.kind" else "")
    if fault["type"] == "value_error":
        return f"in '{key}', {fault['ctx']['error']}." if key else f"{fault['ctx']['error']}."
    # A value that fits no member of a union has one fault for each member.
    siblings = [f for f in faults if _locate(f["loc"])[0] == path]
    wanted = dict.fromkeys(_TYPE_NAMES.get(f["type"]) or _requirement(f["msg"]) for f in siblings)
    near = ""
    if fault["type"] == "literal_error" and isinstance(fault["input"], str):
        near = suggest(fault["input"], re.findall(r"'([^']*)'", fault["ctx"]["expected"]))
    return f"'{key}' must be {' or '.join(wanted)}, not {repr(fault['input'])[:80]}.{near}"


def dotted(path: Sequence[str | int]) -> str:
    """A key as users see it, such as `scorers[2].family`; entries of a list are counted from 1."""
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def _requirement(message: str) -> str:
    message = re.sub(r" after validation.*", "", message)
    return re.sub(r"^(\w+) should have", lambda m: f"a {m[1].lower()} with", message.removeprefix("Input should be "))


def _fields(section: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in section.model_fields.items()}


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _locate(location: Sequence[str | int]) -> tuple[list[str | int], type[BaseModel]]:
    """The location without pydantic's names for the members of a union, and the section that holds its last key."""
    path = [step for step in location if not re.fullmatch(r"bool|int|float|str|\[\w+]|list\[.*]", str(step))]
    section: type[BaseModel] = Spec
    for step in location[:-1]:
        section = _section_in(_fields(section).get(str(step))) or section
    return path or list(location), section


def _homes() -> Iterator[tuple[str, str]]:
    """Each key, and where in the spec it is written."""
    for table, annotation in _fields(Spec).items():
        yield table, "at the top, above the first [table]"
        if section := _section_in(annotation):
            heading = f"[[{table}]]" if get_args(annotation) else f"[{table}]"
            yield from ((key, f"under {heading}") for key in _fields(section))


def _unknown_key(path: Sequence[str | int], section: type[BaseModel]) -> str:
    name, known = str(path[-1]), list(_fields(section))
    start = f"unknown key '{dotted(path)}'."
    if homes := [home for key, home in _homes() if key == name]:
        return f"{start} '{name}' belongs {' or '.join(homes)}."
    near = suggest(name, [*known, *dict(_homes())])
    for key, home in _homes():
        if key not in known and f"'{key}'" in near:
            return f"{start}{near} It belongs {home}. The keys here are {listing(known, most=40)}."
    return f"{start}{near or f' The keys here are {listing(known, most=40)}.'}"
