"""A user's SQL expression, parsed and checked. It may compute a value from the table's columns, and nothing else."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.names import find
from rulemine.limits import MAX_EXPRESSION_LENGTH

# None of these reads anything but its arguments, varies between runs, or makes a value much larger than they are.
FUNCTIONS = {
    "numbers": "abs ceil ceiling floor round trunc sign sqrt cbrt pow power exp ln log log2 log10 greatest least pi "
    "sin cos tan asin acos atan atan2 radians degrees isnan isinf isfinite even",
    "choices": "coalesce ifnull nullif if",
    "text": "lower upper length len trim ltrim rtrim left right substr substring concat concat_ws reverse replace "
    "strip_accents contains starts_with ends_with prefix suffix strpos instr position split_part regexp_matches "
    "regexp_full_match regexp_extract regexp_replace levenshtein damerau_levenshtein jaro_similarity "
    "jaro_winkler_similarity",
    "dates": "year quarter month week weekofyear day dayofmonth dayofyear dayofweek weekday isodow dayname monthname "
    "hour minute second epoch extract date_part datepart date_trunc date_diff datediff date_sub last_day make_date "
    "strptime try_strptime strftime",
    "windows": "count count_if sum avg mean min max median mad mode quantile quantile_cont quantile_disc stddev "
    "stddev_samp stddev_pop variance var_samp var_pop corr entropy skewness kurtosis bool_and bool_or arg_max arg_min "
    "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value",
}
_ALLOWED = frozenset(" ".join(FUNCTIONS.values()).split())
_SYNTAX = (exp.Case, exp.If, exp.Cast, exp.Connector, exp.Binary)  # which sqlglot counts among the functions
_BEYOND_THE_ROW = (exp.Query, exp.Table, exp.Lambda, exp.Placeholder, exp.Parameter, exp.Columns, exp.Dot)
_CONTAINERS = (exp.Array, exp.Struct)
_TYPES = {*exp.DataType.NUMERIC_TYPES, *exp.DataType.TEXT_TYPES}
_TYPES |= {exp.DataType.build(name, dialect="duckdb").this for name in ("BOOLEAN", "DATE", "TIME", "TIMESTAMP")}
_MOST_GROWTH = 1_000  # of a text, through all the replacements in one expression
_MOST_DEPTH = 150  # of the tree, which sqlglot walks by recursion
_ONE_VALUE = "It must be one expression over the table's columns, without a statement, a subquery or a list."


@dataclass(frozen=True)
class Expression:
    tree: exp.Expression

    @classmethod
    def parse(cls, text: str) -> Self:
        """Check the text, and make a division by zero or a logarithm of zero a gap.

        >>> Expression.parse("amount / median(amount) OVER ()").sql
        '"amount" / NULLIF(MEDIAN("amount") OVER (), 0)'
        """
        tree = _parsed(text)
        _check_syntax(tree, text)
        _check_functions(tree, text)
        return cls(_guarded(tree))

    @cached_property
    def sql(self) -> str:
        """What DuckDB runs. It is written anew from the checked tree, so the two cannot read it differently."""
        return self.tree.sql(dialect="duckdb", identify=True, comments=False)

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column.name for column in self.tree.find_all(exp.Column, bfs=False)))

    @property
    def windowed(self) -> bool:
        """Whether a row's value depends on other rows."""
        return self.tree.find(exp.Window) is not None

    def over(self, known: Collection[str]) -> "Expression":
        """With the columns spelled as the data has them. Each has to exist."""
        tree = self.tree.copy()
        for column in tree.find_all(exp.Column):
            if (name := find(column.name, known)) is None:
                hint = suggest(column.name, known) or f" There are {listing(known, 12)}."
                quotes = " Text goes in single quotes." if column.this.quoted else ""
                raise RulemineError(f"There is no column '{column.name}'.{hint}{quotes}")
            column.set("this", exp.to_identifier(name, quoted=True))
        return Expression(tree)


def _parsed(text: str) -> exp.Expression:
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise RulemineError(f"The expression has {len(text):,} characters; the limit is {MAX_EXPRESSION_LENGTH:,}.")
    try:
        tokens = sqlglot.tokenize(text, read="duckdb")
        trees = sqlglot.Dialect.get_or_raise("duckdb").parser().parse_into(exp.Condition, tokens, text)
    except (SqlglotError, RecursionError, ValueError, TypeError, IndexError, AttributeError) as fault:
        raise RulemineError(f"The expression cannot be read{_place(fault)}. {_advice(text)}") from None
    if len(trees) != 1 or not isinstance(trees[0], exp.Expression):
        raise RulemineError(_advice(text))
    return trees[0]


def _place(fault: Exception) -> str:
    near = fault.errors[0].get("highlight") if isinstance(fault, ParseError) and fault.errors else None
    return f" at '{near}'" if near else ""


def _advice(text: str) -> str:
    if placeholder := re.search(r"\{(\w+)\}", text):
        return f"The block has no key '{placeholder[1]}' to fill {placeholder[0]}."
    return f"{_ONE_VALUE} Put double quotes around a column's name that has spaces or is a word of SQL."


def _check_syntax(tree: exp.Expression, text: str) -> None:
    for node in tree.walk():
        in_table = isinstance(node, exp.In) and not node.expressions
        stray_star = isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count)
        if isinstance(node, (*_BEYOND_THE_ROW, *_CONTAINERS)) or stray_star or in_table:
            raise RulemineError(_advice(text))
        if isinstance(node, exp.Column) and node.table:
            raise RulemineError(f'Put double quotes around a name with a dot: "{node.table}.{node.name}".')
        if isinstance(node, exp.DataType) and node.this not in _TYPES:
            raise RulemineError(f"An expression cannot use the type {node.sql('duckdb')}.")
        if node.depth > _MOST_DEPTH:
            raise RulemineError(f"The expression is nested more than {_MOST_DEPTH} deep. Split it with `derived`.")


def _check_functions(tree: exp.Expression, text: str) -> None:
    growth = []
    for node in tree.find_all(exp.Func):
        name = _function_name(node, text)
        if name is not None and name not in _ALLOWED:
            raise RulemineError(
                f"An expression cannot use '{name}'.{suggest(name, _ALLOWED)} It may use only functions that depend on "
                "the table alone, give the same in every run, and cannot fill the memory."
            )
        if isinstance(node, exp.AggFunc) and not node.find_ancestor(exp.Window):
            raise RulemineError(f"{name}() looks at many rows, so it needs OVER (), or OVER (PARTITION BY a_column).")
        if isinstance(node, exp.Replace | exp.RegexpReplace):
            new = node.args.get("replacement")
            growth.append(1 + len(new.name) if isinstance(new, exp.Literal) else _MOST_GROWTH + 1)
    if prod(growth) > _MOST_GROWTH:
        raise RulemineError("Its replacements could fill the memory. Replace with short, fixed texts.")


def _function_name(node: exp.Func, text: str) -> str | None:
    """As the user wrote it, or else as DuckDB would get it; None for syntax such as CASE."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    if "start" in node.meta and (written := text[node.meta["start"] : node.meta["end"] + 1].lower()):
        return written
    if isinstance(node, _SYNTAX):
        return None
    called = re.match(r"\w+", node.sql("duckdb"))
    return called[0].lower() if called and called[0].lower() != "cast" else None


def _guarded(tree: exp.Expression) -> exp.Expression:
    whole = exp.Paren(this=tree)
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.Div | exp.Mod | exp.IntDiv) and not _is_safe_divisor(node.expression):
            node.set("expression", exp.Nullif(this=node.expression, expression=exp.Literal.number(0)))
        if isinstance(node, exp.IntDiv):  # which in DuckDB depends on how the numbers happen to be stored
            node.replace(exp.Anonymous(this="trunc", expressions=[exp.Div(this=node.this, expression=node.expression)]))
        elif isinstance(node, exp.Ln | exp.Log | exp.Sqrt):
            key = "expression" if node.args.get("expression") else "this"
            value = exp.paren(node.args[key])
            defined = value >= 0 if isinstance(node, exp.Sqrt) else value > 0
            node.set(key, exp.case().when(defined, value))
    return whole.this.pop()


def _is_safe_divisor(node: exp.Expression) -> bool:
    return isinstance(node, exp.Literal) and node.is_number and bool(node.to_py())
