"""A rule over columns as a condition in standard SQL, for the user's own table.

A database may hold a file's column as text, numbers or booleans, so every test starts from the cell as text.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rulemine.data.dataset import Column
from rulemine.io import cells
from rulemine.rules.predicate import Predicate, Terms, number_text
from rulemine.spec.data import DataSpec, Drop
from rulemine.spec.section import Cell

NEEDS = "Numbers must be stored as numbers, or as plain text such as -1234.5."
_STORED_TRUTH = {True: ["true", "1", "1.0"], False: ["false", "0", "0.0"]}  # a boolean or a 0/1 column, as text
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")  # longer codes do not survive as numbers
_EXACT_DIGITS = 15  # DuckDB reads a longer literal as a decimal and rounds it, unless it has an exponent


class SqlTable(NamedTuple):
    """The table that a rule's SQL is written for."""

    spec: DataSpec  # its `drop`, `missing`, `derived` and `sql_names` apply
    columns: Mapping[str, Column]


def where(terms: Terms, table: SqlTable) -> str:
    """The condition, without the word WHERE. It is true for exactly the rows in the rule, and never NULL."""
    spec = table.spec
    conjunctions = ["\n        AND ".join(_test(predicate, table) for predicate in term) for term in terms]
    rule = "\n    OR ".join(f"({conjunction})" for conjunction in conjunctions)
    # With `files`, the columns that `drop` tests belong to the separate files.
    dropped = "".join(f"    WHEN {_is_dropped(drop, spec)} THEN 0\n" for drop in spec.drop if not spec.files)
    return f"CASE\n{dropped}    WHEN {rule} THEN 1\n    ELSE 0\nEND = 1\n"


def _test(predicate: Predicate, table: SqlTable) -> str:
    if predicate.tests:
        votes = (f"CASE WHEN {_test(test, table)} THEN 1 ELSE 0 END" for test in predicate.tests)
        return "(" + "\n        + ".join(votes) + f") >= {number_text(predicate.value)}"
    column = table.columns[predicate.name]
    if column.type == "numeric":
        return _number_test(predicate, table.spec)
    text = _text(column.name, table.spec)
    if predicate.op == "missing":
        stated = map(cells.as_text, table.spec.missing.get(column.name, ()))
        gaps = [word for word in (*column.gap_words, *stated, *sorted(cells.GAPS)) if word not in column.levels]
        return f"COALESCE({text}, '') IN ({_texts(_spellings(gaps, column.levels))})"
    if column.type == "boolean":
        sides = [bool(cells.truth(word)) for word in predicate.value]
        return f"LOWER({text}) IN ({_texts(word for side in sides for word in _truth_words(side))})"
    return f"{text} IN ({_texts(_spellings(predicate.value, column.levels))})"


def _number_test(predicate: Predicate, spec: DataSpec) -> str:
    value = _number(predicate.name, spec)
    if predicate.op == "missing":
        return f"{value} IS NULL"
    test, single = f"{value} {predicate.op} {_literal(predicate.value)}", _in_single_precision(predicate.value)
    if predicate.holds(np.array(single)) or predicate.name in spec.derived or not np.isfinite(single):
        return test
    return f"({test} OR {value} = {_literal(single)})"  # a single-precision 0.7 is just under 0.7


def _number(name: str, spec: DataSpec) -> str:
    """A numeric column in double precision, with NULL for its gaps and its `missing` values."""
    stated = spec.missing.get(name, ())
    unknown = [cells.number(gap, spec.decimal or ".") if isinstance(gap, str) else float(gap) for gap in stated]
    if name in spec.derived:
        operation, operands = spec.derived[name].formula
        first, *rest = (_number(operand, spec) for operand in operands)
        rest = [f"NULLIF({operand}, 0)" for operand in rest] if operation == "ratio" else rest
        sign = {"product": " * ", "ratio": " / ", "difference": " - "}[operation]
        value = f"({sign.join([first, *rest])})"
    else:
        words = [str(gap).strip() for gap, number in zip(stated, unknown, strict=True) if number is None]
        value = _as_number(name, spec, but=[word for word in words if word.lstrip("+-.")[:1].isdigit()])
    gaps = [form for gap in unknown if gap is not None for form in (gap, _in_single_precision(gap))]
    for gap in dict.fromkeys(filter(np.isfinite, gaps)):
        value = f"NULLIF({value}, {_literal(gap)})"
    return value


def _as_number(name: str, spec: DataSpec, but: Sequence[str] = ()) -> str:
    """NULL unless the cell starts like a number, which '', NA, NaN and infinity do not."""
    column = _column(name, spec)
    is_number = f"SUBSTR(LTRIM(CAST({column} AS VARCHAR), ' +-.'), 1, 1) BETWEEN '0' AND '9'"
    if but:
        is_number += f" AND {_text(name, spec)} NOT IN ({_texts(but)})"
    return f"CASE WHEN {is_number} THEN CAST({column} AS DOUBLE PRECISION) END"


def _is_dropped(drop: Drop, spec: DataSpec) -> str:
    text = _text(drop.column, spec)
    typed = [value.strip() for value in drop.values if isinstance(value, str)]
    numbers = [value for value in drop.values if not isinstance(value, str | bool)]
    words = _spellings(typed, ())
    for word in (*typed, *map(cells.as_text, numbers)):
        side = {"1": True, "0": False}.get(word, cells.truth(word))
        if side is not None:
            words += _STORED_TRUTH[side]
    sides = [word for value in drop.values if isinstance(value, bool) for word in _truth_words(value)]
    tests = []
    if words:
        tests.append(f"COALESCE({text}, '') IN ({_texts(words)})")
    if sides:
        tests.append(f"LOWER({text}) IN ({_texts(sides)})")
    if numbers:
        forms = (form for number in numbers for form in (number, _in_single_precision(number)))
        listed = ", ".join(map(_literal, dict.fromkeys(filter(np.isfinite, forms))))
        tests.append(f"{_as_number(drop.column, spec)} IN ({listed})")
    return " OR ".join(tests)


def _spellings(words: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The words, and how 07 or 1.10 read once stored as numbers, unless that could be one of the `taken` words."""
    others = {Decimal(word) for word in taken if word not in words and _DECIMAL.fullmatch(word)}
    spellings = list(words)
    for value in (Decimal(word) for word in words if _DECIMAL.fullmatch(word)):
        if value not in others:
            shortest = f"{value.normalize():f}"
            spellings += [shortest] if "." in shortest else [shortest, f"{shortest}.0"]
    return spellings


def _truth_words(side: bool) -> list[str]:
    return [*(yes if side else no for no, yes in cells.TRUTH_WORDS), *_STORED_TRUTH[side]]


def _in_single_precision(value: float) -> float:
    """Whole numbers are left alone: rounded, a large one would be another that a column may well hold."""
    with np.errstate(over="ignore"):
        return value if float(value).is_integer() else float(np.float32(value))


def _text(name: str, spec: DataSpec) -> str:
    return f"TRIM(CAST({_column(name, spec)} AS VARCHAR))"


def _column(name: str, spec: DataSpec) -> str:
    return '"' + (spec.sql_names or {}).get(name, name).replace('"', '""') + '"'


def _literal(value: Cell) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    text = number_text(value)
    return f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text


def _texts(values: Iterable[str]) -> str:
    return ", ".join(map(_literal, dict.fromkeys(values)))
