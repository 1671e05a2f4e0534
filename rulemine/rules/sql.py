"""A rule over columns as a condition in SQL, for the user's own table.

A database may hold a file's column as text, numbers or booleans, so every test starts from the cell as text.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from rulemine.data.dataset import Column
from rulemine.data.expression import Expression
from rulemine.data.fields import Field
from rulemine.io import cells
from rulemine.rules.predicate import Predicate, Terms, number_text
from rulemine.rules.translation import as_moment, as_number, translated, with_windows_first
from rulemine.spec.data import DataSpec, Drop

Node = exp.Condition

_STORED_TRUTH = {True: ["true", "1"], False: ["false", "0"]}  # a boolean or a 0/1 column, as text
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")  # longer codes do not survive as numbers
_EXACT_DIGITS = 15  # DuckDB reads a longer literal as a decimal and rounds it, unless it has an exponent
_OPERATIONS = {"product": exp.Mul, "ratio": exp.Div, "difference": exp.Sub}


class SqlTable(NamedTuple):
    """The table that a rule's SQL is written for."""

    spec: DataSpec  # its `drop`, `missing`, `derived` and `sql_names` apply
    columns: Mapping[str, Column]
    hunches: Mapping[str, Expression] = MappingProxyType({})  # by scorer
    derived: Mapping[str, Expression] = MappingProxyType({})  # by column
    fields: Mapping[str, Field] = MappingProxyType({})  # that both read
    dialect: str = "duckdb"  # in which they are spelled
    computed: Mapping[str, Node] | None = None  # numbers that the kind works out from the columns, by name


def condition(terms: Terms, table: SqlTable, name: str) -> Node:
    """It is true for exactly the rows in the rule, and never NULL.

    A window cannot stand in a condition, so with one it is a whole query on the table of this `name`.
    """
    spec = table.spec
    drops = [_is_dropped(drop, spec) for drop in spec.drop if not spec.files]  # those columns are the separate files'
    rule = exp.or_(*(exp.and_(*(_test(predicate, table) for predicate in term)) for term in terms))
    if not rule.find(exp.Window):
        return _unless(drops, rule)
    rows = exp.select("*").from_(exp.table_(name, quoted=True))
    return with_windows_first(rule, rows.where(_unless(drops, exp.true())) if drops else rows)


def _unless(drops: Sequence[Node], rule: Node) -> Node:
    case = exp.case()
    for dropped in drops:
        case = case.when(dropped, "0")
    return case.when(rule, "1").else_("0").eq(1)


def _test(predicate: Predicate, table: SqlTable) -> Node:
    if predicate.tests:
        votes: list[Node] = [exp.case().when(_test(test, table), "1").else_("0") for test in predicate.tests]
        count = reduce(lambda total, vote: exp.Add(this=total, expression=vote), votes)
        return exp.paren(count) >= _number_literal(predicate.value)
    if predicate.source.startswith("scorer:"):
        value = _spelled(table.hunches[predicate.name], table)
        return value if predicate.is_plain_flag else _reaches(as_number(value) if predicate.flag else value, predicate)
    if table.computed and predicate.name in table.computed:
        value, cut = table.computed[predicate.name], _number_literal(predicate.value)
        return value >= cut if predicate.op == ">=" else value <= cut
    column = table.columns[predicate.name]
    if column.type == "numeric":
        return _number_test(predicate, table)
    text = _text(column.name, table.spec)
    if column.name in table.derived:
        text = exp.cast(_spelled(table.derived[column.name], table), "VARCHAR")
    if predicate.op == "missing":
        stated = map(cells.as_text, table.spec.missing.get(column.name, ()))
        gaps = [word for word in (*column.gap_words, *stated, *sorted(cells.GAPS)) if word not in column.levels]
        return _is_among(_or_empty(text), gaps, column.levels)
    if column.type == "boolean":
        return _is_truth(text, [bool(cells.truth(word)) for word in predicate.value])
    return _is_among(text, predicate.value, column.levels)


def _reaches(value: Node, predicate: Predicate) -> Node:
    if predicate.op == "missing":
        return value.is_(exp.null())
    cut = _number_literal(predicate.value)
    return value >= cut if predicate.op == ">=" else value <= cut


def _spelled(expression: Expression, table: SqlTable) -> Node:
    """The expression, with each column read as the run reads it."""
    tree = exp.paren(translated(expression, table.fields, table.dialect))
    for column in list(tree.find_all(exp.Column)):
        as_text = isinstance(column.parent, exp.Cast) and column.parent.is_type(*exp.DataType.TEXT_TYPES)
        field = table.fields[column.name]
        column.replace(_field(field.model_copy(update={"type": "text"}) if as_text else field, table))
    return tree


def _field(field: Field, table: SqlTable) -> Node:
    if field.name in table.derived:
        return _spelled(table.derived[field.name], table)
    if field.type == "number" or field.name in table.spec.operations:
        return _number(field.name, table)
    text = _text(field.name, table.spec)
    for word in dict.fromkeys(("", *field.gap_words, *map(cells.as_text, table.spec.missing.get(field.name, ())))):
        text = exp.Nullif(this=text, expression=exp.Literal.string(word))
    if field.type == "boolean":
        return exp.paren(exp.Lower(this=text).isin(*map(exp.Literal.string, _STORED_TRUTH[True])))
    return text if field.type == "text" else as_moment(text, field, table.dialect)


def _number_test(predicate: Predicate, table: SqlTable) -> Node:
    spec, value, cut = table.spec, _number(predicate.name, table), predicate.value
    test = _reaches(value, predicate)
    if predicate.op == "missing":
        return test
    single = _in_single_precision(cut)
    if predicate.holds(np.array(single)) or predicate.name in spec.derived or not np.isfinite(single):
        return test
    return exp.paren(exp.or_(test, value.eq(_number_literal(single))))  # a single-precision 0.7 is just under 0.7


def _number(name: str, table: SqlTable) -> Node:
    """A numeric column in double precision, with NULL for its gaps and its `missing` values."""
    spec = table.spec
    stated = spec.missing.get(name, ())
    unknown = [cells.number(gap, spec.decimal or ".") if isinstance(gap, str) else float(gap) for gap in stated]
    value: Node
    if name in table.derived:
        value = _spelled(table.derived[name], table)
    elif name in spec.operations:
        operation, operands = spec.operations[name].formula
        value = _number(operands[0], table)
        for operand in (_number(other, table) for other in operands[1:]):
            operand = exp.Nullif(this=operand, expression=_number_literal(0)) if operation == "ratio" else operand
            value = _OPERATIONS[operation](this=value, expression=operand)
        value = exp.paren(value)
    else:
        words = [str(gap).strip() for gap, number in zip(stated, unknown, strict=True) if number is None]
        value = _as_number(name, spec, but=[word for word in words if word.lstrip("+-.")[:1].isdigit()])
    gaps = [form for gap in unknown if gap is not None for form in (gap, _in_single_precision(gap))]
    for gap in dict.fromkeys(filter(np.isfinite, gaps)):
        value = exp.Nullif(this=value, expression=_number_literal(gap))
    return value


def _as_number(name: str, spec: DataSpec, but: Sequence[str] = ()) -> Node:
    """NULL unless the cell is a boolean or starts like a number, which '', NA, NaN and infinity do not.

    PostgreSQL refuses to cast a boolean to a number even in a branch that is never taken, so the text is cast.
    """
    text = exp.cast(_column(name, spec), "VARCHAR")
    unsigned = exp.Trim(this=text.copy(), expression=exp.Literal.string(" +-."), position="LEADING")
    is_number = exp.Substring(this=unsigned, start=_number_literal(1), length=_number_literal(1)).between("0", "9")
    case = exp.case().when(
        exp.and_(is_number, exp.not_(_text(name, spec).isin(*map(exp.Literal.string, but)))) if but else is_number,
        exp.Cast(this=text.copy(), to=exp.DataType.build("DOUBLE")),
    )
    return case.when(text.eq("true"), "1").when(text.eq("false"), "0")


def _is_dropped(drop: Drop, spec: DataSpec) -> Node:
    text = _text(drop.column, spec)
    typed = [value.strip() for value in drop.values if isinstance(value, str)]
    numbers = [value for value in drop.values if not isinstance(value, str | bool)]
    sides = [{"1": True, "0": False}.get(word, cells.truth(word)) for word in typed]
    typed += [word for side in sides if side is not None for word in _STORED_TRUTH[side]]
    tests = []
    if typed:
        tests.append(_is_among(_or_empty(text), typed, ()))
    if truths := [value for value in drop.values if isinstance(value, bool)]:
        tests.append(_is_truth(text, truths))
    if numbers:
        forms = (form for number in numbers for form in (number, _in_single_precision(number)))
        listed = map(_number_literal, dict.fromkeys(filter(np.isfinite, forms)))
        tests.append(_as_number(drop.column, spec).isin(*listed))
    return exp.or_(*tests)


def _is_among(text: Node, words: Sequence[str], taken: Sequence[str]) -> Node:
    """Codes such as 07 or 1.10 may be stored as numbers, unless that could be one of the other words `taken`."""
    others = {Decimal(word) for word in taken if word not in words and _DECIMAL.fullmatch(word)}
    codes = [Decimal(word) for word in words if _DECIMAL.fullmatch(word) and Decimal(word) not in others]
    shortest = [f"{code.normalize():f}" for code in codes]
    as_typed = text.isin(*map(exp.Literal.string, dict.fromkeys([*words, *shortest])))
    if not codes:
        return as_typed
    # A column of type NUMERIC(10, 2) reads 7.00.
    bare = exp.Trim(this=text.copy(), expression=exp.Literal.string("0"), position="TRAILING")
    padded = bare.isin(*(exp.Literal.string(code if "." in code else f"{code}.") for code in dict.fromkeys(shortest)))
    return exp.paren(exp.or_(as_typed, padded))


def _is_truth(text: Node, sides: Iterable[bool]) -> Node:
    words = [word for side in sides for word in (*(pair[side] for pair in cells.TRUTH_WORDS), *_STORED_TRUTH[side])]
    return _is_among(exp.Lower(this=text.copy()), words, ())


def _in_single_precision(value: float) -> float:
    """Whole numbers are left alone: rounded, a large one would be another that a column may well hold."""
    with np.errstate(over="ignore"):
        return value if float(value).is_integer() else float(np.float32(value))


def _or_empty(text: Node) -> Node:
    return exp.Coalesce(this=text.copy(), expressions=[exp.Literal.string("")])


def _text(name: str, spec: DataSpec) -> Node:
    return exp.Trim(this=exp.cast(_column(name, spec), "VARCHAR"))


def _column(name: str, spec: DataSpec) -> exp.Column:
    return exp.column((spec.sql_names or {}).get(name, name), quoted=True)


def _number_literal(value: float) -> Node:
    text = number_text(value)
    return exp.Literal(this=f"{text}e0" if len(text) > _EXACT_DIGITS and "e" not in text else text, is_string=False)
