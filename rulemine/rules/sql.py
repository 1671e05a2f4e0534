"""A rule over columns as a condition in standard SQL, for the user's own table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rulemine.data.dataset import Column
from rulemine.io.cells import truth
from rulemine.rules.predicate import Predicate, Terms, number_text
from rulemine.spec.data import DataSpec
from rulemine.spec.section import Cell

# A database may hold these as text or as booleans, and casts a boolean to one of these spellings.
_TRUTH: dict[bool | None, list[str]] = {True: ["true", "1"], False: ["false", "0"]}
# Gaps are not always NULL: infinity, NaN and, in SQLite, text such as '' or 'NA' sort beyond every number.
_LARGEST = "1e308"


class SqlTable(NamedTuple):
    """The table that a rule's SQL is written for."""

    spec: DataSpec  # its `drop`, `missing` and `derived` apply
    columns: Mapping[str, Column]


def where(terms: Terms, table: SqlTable) -> str:
    """The condition, without the word WHERE. It is true for exactly the rows in the rule, and never NULL."""
    spec, columns = table
    conjunctions = [
        " AND ".join(_test(predicate, spec, columns) for predicate in term) for term in terms
    ]
    rule = "\n    OR ".join(f"({conjunction})" for conjunction in conjunctions)
    dropped = "".join(f"    WHEN {_among(drop.column, drop.values)} THEN 0\n" for drop in spec.drop if not spec.files)
    return f"CASE\n{dropped}    WHEN {rule} THEN 1\n    ELSE 0\nEND = 1\n"


def _test(predicate: Predicate, spec: DataSpec, columns: Mapping[str, Column]) -> str:
    if predicate.tests:
        votes = " + ".join(f"CASE WHEN {_test(test, spec, columns)} THEN 1 ELSE 0 END" for test in predicate.tests)
        return f"({votes}) >= {number_text(predicate.value)}"
    column = columns[predicate.name]
    if column.type == "numeric":
        value = _number(column.name, spec)
        if predicate.op == "missing":
            return f"({value} IS NULL OR {value} NOT BETWEEN -{_LARGEST} AND {_LARGEST})"
        cut = number_text(predicate.value)
        return f"{value} BETWEEN " + (f"{cut} AND {_LARGEST}" if predicate.op == ">=" else f"-{_LARGEST} AND {cut}")
    value, name = _quoted(column.name), _quoted(column.name)
    if column.type == "boolean" or column.padded or any(map(_is_number, column.levels + column.gap_words)):
        value = f"CAST({value} AS VARCHAR(255))"
    if column.padded:
        value = f"TRIM({value})"
    if predicate.op == "missing":
        gaps = _spellings(column.gap_words, column)
        return f"({name} IS NULL OR {value} IN ({gaps}))" if gaps else f"{name} IS NULL"
    return f"{value} IN ({_spellings(predicate.value, column)})"


def _spellings(words: Sequence[str], column: Column) -> str:
    """The words, and how they read once a database has stored them as booleans or floats."""
    also = [other for word in words for other in _TRUTH.get(truth(word), []) if column.type == "boolean"]
    also += [f"{word}.0" for word in words if word.removeprefix("-").isdecimal()]
    return _texts(dict.fromkeys([*words, *(other for other in also if other not in column.levels)]))


def _number(name: str, spec: DataSpec) -> str:
    """A numeric column with its `missing` values as NULL. Derived ones are computed in floating point."""
    value = _quoted(name)
    if name in spec.derived:
        operation, operands = spec.derived[name].formula
        numbers = (_number(operand, spec) for operand in operands)
        first, *rest = (f"CASE WHEN {n} BETWEEN -{_LARGEST} AND {_LARGEST} THEN {n} END" for n in numbers)
        rest = [f"NULLIF({operand}, 0)" for operand in rest] if operation == "ratio" else rest
        sign = {"product": " * ", "ratio": " / ", "difference": " - "}[operation]
        value = f"({sign.join([f'CAST({first} AS DOUBLE PRECISION)', *rest])})"
    for unknown in spec.missing.get(name, ()):
        value = f"NULLIF({value}, {_literal(float(unknown) if _is_number(unknown) else unknown)})"
    return value


def _among(name: str, values: list[Cell]) -> str:
    text = [word for value in values if isinstance(value, bool) for word in (str(value), *_TRUTH[value])]
    text += [value.strip() for value in values if isinstance(value, str)]
    numbers = [_literal(value) for value in values if not isinstance(value, str | bool)]
    tests = [f"COALESCE(TRIM(CAST({_quoted(name)} AS VARCHAR(255))), '') IN ({_texts(text)})"] if text else []
    return " OR ".join(tests + ([f"{_quoted(name)} IN ({', '.join(numbers)})"] if numbers else []))


def _is_number(value: Cell) -> bool:
    return str(value).removeprefix("-").replace(".", "", 1).isdecimal() or isinstance(value, float)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(value: Cell) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else number_text(value)


def _texts(values: Iterable[str]) -> str:
    return ", ".join(map(_literal, values))
