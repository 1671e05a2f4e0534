"""Expressions in DuckDB's SQL, rewritten for SQLite and PostgreSQL.

sqlglot will write almost anything in any dialect, and some of it then means something else. So only what the tests run
on all three is let through, and the rest is refused.
"""

from collections.abc import Mapping
from typing import Any

from sqlglot import exp

from rulemine.data.expression import Expression
from rulemine.data.fields import Field
from rulemine.errors import RulemineError

Node = Any  # sqlglot types the same tree in several ways

_ALIKE = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null, exp.Paren, exp.Star, exp.Var, exp.DataType),
    *(exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Abs, exp.Ln, exp.Sqrt, exp.Exp, exp.Pow, exp.Floor, exp.Ceil),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Is, exp.And, exp.Or, exp.Not),
    *(exp.Case, exp.If, exp.Coalesce, exp.Nullif, exp.Length, exp.DPipe, exp.Trim),
    *(exp.Window, exp.WindowSpec, exp.Order, exp.Ordered, exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max),
    *(exp.Lag, exp.Lead, exp.RowNumber, exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist),
)
_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "dow": "%w", "isodow": "%w"}
_PART_NAMES = {"dayofweekiso": "isodow", "dayofweek": "dow", "dayofmonth": "day", "weekday": "dow"}
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Sum, exp.Avg, exp.Cast)


class _UntranslatableError(Exception):
    pass


def translated(expression: Expression, fields: Mapping[str, Field], dialect: str) -> Node:
    """A copy of the expression's tree that means the same in the dialect."""
    whole = exp.Paren(this=expression.tree.copy())
    if dialect == "duckdb":
        return whole.this.pop()
    nodes = list(whole.this.walk())
    moments = {id(node) for node in nodes if _is_moment(node, fields)}
    for node in reversed(nodes):
        try:
            if dialect not in ("sqlite", "postgres"):
                raise _UntranslatableError
            new = _rewritten(node, moments, fields, dialect)
        except _UntranslatableError:
            raise RulemineError(
                f"{expression.sql} cannot be translated for {dialect} so that it is sure to mean the same, because of "
                f"{node.key.upper()}. Use --dialect duckdb, or `rulemine apply`."
            ) from None
        if new is not node:
            moments.update([id(new)] * (id(node) in moments))
            nodes.append(node.replace(new))  # which keeps every id in use
    return whole.this.pop()


def as_number(flag: Node) -> Node:
    return exp.case().when(flag, "1").when(exp.not_(flag), "0")


def as_moment(text: Node, field: Field, dialect: str) -> Node:
    """A date, a timestamp or a time, from its text."""
    if field.format is not None:
        if dialect != "duckdb":
            raise RulemineError(f"The dates in '{field.name}' have a format of their own. Use --dialect duckdb.")
        text = _call("strptime", text, exp.Literal.string(field.format))
    return _cast_to_moment(text, field.type, dialect)


def with_windows_first(rule: Node, rows: exp.Select) -> Node:
    """A query for the rows that meet the rule. Each window is a column of a subquery, the innermost first."""
    rule, names = exp.paren(rule), dict[Node, exp.Identifier]()
    while innermost := [w for w in rule.find_all(exp.Window) if len(list(w.find_all(exp.Window))) == 1]:
        columns = []
        for window in innermost:
            if window not in names:
                names[window.copy()] = name = exp.to_identifier(f"window {len(names) + 1}", quoted=True)
                columns.append(exp.alias_(window.copy(), name))
            window.replace(exp.column(names[window]))
        rows = exp.select("*", *columns).from_(rows.subquery(f"step{len(names)}"))
    return exp.select("*").from_(rows.subquery("scored")).where(rule.this)


def _rewritten(node: Node, moments: set[int], fields: Mapping[str, Field], dialect: str) -> Node:
    """The node's children are rewritten already. `moments` has the ids of those that are dates or times."""
    operands = [own.copy() for own in node.iter_expressions()]
    dated = [id(own) in moments for own in node.iter_expressions()]
    name = node.name.lower() if isinstance(node, exp.Anonymous | exp.Extract) else node.key
    if (part := _PART_NAMES.get(name, name)) in _DATE_PARTS:
        return _date_part(part, operands[-1], dialect)
    if isinstance(node, exp.DateDiff) and node.text("unit").lower() in ("day", "days"):
        return _days_between(node.expression.copy(), node.this.copy(), dialect)
    if isinstance(node, exp.Sub) and all(dated):
        return _days_between(operands[1], operands[0], dialect)
    if isinstance(node, exp.LastDay):
        ends = map(exp.Literal.string, ("start of month", "+1 month", "-1 day"))
        return _call("date", operands[0], *ends) if dialect == "sqlite" else node
    if isinstance(node, exp.Cast) and node.is_type("date", "time", "timestamp", "timestampntz"):
        return _cast_to_moment(operands[0], node.to.this.name.lower().removesuffix("ntz"), dialect)
    if isinstance(node, exp.Window) and isinstance(node.this, exp.Median) and not node.args.get("order"):
        return _median(node)
    if isinstance(node, exp.Mod):
        return exp.paren(exp.paren(operands[0]) - exp.paren(operands[1]) * _trunc(_quotient(*operands), dialect))
    if name == "trunc" and len(operands) == 1:
        return _trunc(operands[0], dialect)
    if isinstance(node, exp.Greatest | exp.Least) and dialect == "sqlite":  # in which one NULL makes it NULL
        known = (exp.Coalesce(this=own.copy(), expressions=[o.copy() for o in operands]) for own in operands)
        return _call("max" if isinstance(node, exp.Greatest) else "min", *known)
    return _as_it_is(node, any(dated), fields, dialect)


def _as_it_is(node: Node, of_dates: bool, fields: Mapping[str, Field], dialect: str) -> Node:
    postgres_too = (exp.Greatest, exp.Least, exp.Like, exp.Lower, exp.Upper, exp.Stddev, exp.StddevSamp)
    plain_median = (
        isinstance(node, exp.Median) and isinstance(node.parent, exp.Window) and not node.parent.args.get("order")
    )
    to_number = isinstance(node, exp.Cast) and _is_flag(node.this, fields) and not node.is_type("text", "varchar")
    known = (
        isinstance(node, _ALIKE)
        or plain_median
        or to_number
        or (dialect == "postgres" and isinstance(node, postgres_too))
    )
    if not known or (of_dates and isinstance(node, _ARITHMETIC)):
        raise _UntranslatableError
    for operand in list(node.iter_expressions()) if isinstance(node, _ARITHMETIC) else ():
        if _is_flag(operand, fields):
            operand.replace(as_number(operand.copy()))
    return node


def _is_moment(node: Node, fields: Mapping[str, Field]) -> bool:
    if isinstance(node, exp.Column):
        return fields[node.name].type in ("date", "timestamp", "time")
    if isinstance(node, exp.Paren | exp.Window | exp.Min | exp.Max | exp.Lag | exp.Lead | exp.Coalesce | exp.Nullif):
        return _is_moment(node.this, fields)
    return isinstance(node, exp.LastDay) or (isinstance(node, exp.Cast) and node.is_type(*exp.DataType.TEMPORAL_TYPES))


def _is_flag(node: Node, fields: Mapping[str, Field]) -> bool:
    node = node.unnest()
    of_truth = isinstance(node, exp.Column) and fields[node.name].type == "boolean"
    return of_truth or isinstance(node, exp.Predicate | exp.Connector | exp.Not)


def _cast_to_moment(value: Node, kind: str, dialect: str) -> Node:
    if dialect != "sqlite":
        return exp.Cast(this=value, to=exp.DataType.build(kind))
    if kind == "time":  # SQLite reads 09:30, but not 9:30
        short = _call("substr", value.copy(), exp.Literal.number(2), exp.Literal.number(1)).eq(exp.Literal.string(":"))
        value = exp.case().when(short, exp.DPipe(this=exp.Literal.string("0"), expression=value.copy())).else_(value)
    return _call("datetime" if kind == "timestamp" else kind, value)


def _date_part(part: str, moment: Node, dialect: str) -> Node:
    if dialect == "postgres":
        return exp.Cast(this=exp.Extract(this=exp.var(part.upper()), expression=moment), to=exp.DataType.build("INT"))
    number = exp.Cast(
        this=_call("strftime", exp.Literal.string(_DATE_PARTS[part]), moment), to=exp.DataType.build("INT")
    )
    return exp.paren(exp.paren(number + 6) % 7 + 1) if part == "isodow" else number


def _days_between(first: Node, last: Node, dialect: str) -> Node:
    days = [_cast_to_moment(moment, "date", dialect) for moment in (last, first)]
    later, earlier = (_call("julianday", day) for day in days) if dialect == "sqlite" else days
    return exp.paren(later - earlier)


def _median(window: exp.Window) -> Node:
    """The mean of the middle one or two values, found by their places."""
    value = window.this.this

    def over(function: Node, **clauses: Node) -> exp.Window:
        return exp.Window(
            this=function, partition_by=[p.copy() for p in window.args.get("partition_by") or []], **clauses
        )

    ordered = exp.Order(expressions=[exp.Ordered(this=value.copy(), nulls_first=False)])
    from_middle = over(exp.RowNumber(), order=ordered) * 2 - over(exp.Count(this=value.copy()))
    return over(exp.Avg(this=exp.case().when(exp.paren(from_middle).between(0, 2), value.copy())))


def _quotient(first: Node, second: Node) -> Node:
    return exp.Div(this=exp.paren(first), expression=exp.paren(second))


def _trunc(value: Node, dialect: str) -> Node:
    return exp.Cast(this=value, to=exp.DataType.build("INT")) if dialect == "sqlite" else _call("trunc", value)


def _call(name: str, *arguments: Node) -> Node:
    return exp.Anonymous(this=name, expressions=list(arguments))
