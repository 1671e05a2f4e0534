"""A rule's SQL, spelled for one database by sqlglot."""

import re
from functools import reduce

from sqlglot import exp

from rulemine.errors import UNPRINTABLE, RulemineError, listing, suggest
from rulemine.rules.predicate import Terms
from rulemine.rules.sql import Node, SqlTable, condition

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql", "tsql", "bigquery", "snowflake", "spark")
TABLE = "data"  # what a whole query calls the table
NEVER_RUN = ("tsql", "bigquery", "snowflake", "spark")
_WITHOUT_LTRIM_OF_CHARACTERS = ("mysql", "tsql")


def standard(terms: Terms, table: SqlTable) -> str:
    """What SQLite, DuckDB and PostgreSQL all read alike. Expressions stay as the spec has them, in DuckDB's SQL."""
    tree = condition(terms, table, TABLE)
    for cast in tree.find_all(exp.Cast):
        if cast.is_type("double"):
            cast.set("to", exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="DOUBLE PRECISION"))
    return _text(tree, "duckdb" if table.hunches or table.derived else None) + "\n"


def in_dialect(terms: Terms, table: SqlTable, dialect: str, name: str = TABLE) -> str:
    if dialect not in DIALECTS:
        raise RulemineError(
            f"The dialect must be one of {listing(DIALECTS)}, not '{dialect}'.{suggest(dialect, DIALECTS)}"
        )
    tree = condition(terms, table._replace(dialect=dialect), name)
    for trim in list(tree.find_all(exp.Trim)):
        if trim.args.get("position") == "LEADING" and dialect in _WITHOUT_LTRIM_OF_CHARACTERS:
            trim.replace(_without_characters(trim.this, trim.expression.name))
    for among in list(tree.find_all(exp.In)):
        if not among.expressions[0].is_number:
            _compare_exactly(among, dialect)
    for word in list(tree.find_all(exp.Literal)):
        if word.is_string and UNPRINTABLE.search(word.name):
            word.replace(_by_codes(word.name))
    if dialect == "sqlite":
        _for_sqlite(tree)
    if dialect == "duckdb":  # whose read_csv trims the names
        for quoted in tree.find_all(exp.Identifier):
            quoted.set("this", quoted.name.strip(" "))
    return _text(tree, dialect)


def _text(tree: Node, dialect: str | None) -> str:
    # Pretty printing indents whatever follows a line break, also within a name.
    pretty = not any("\n" in name.name for name in tree.find_all(exp.Identifier, exp.Var))
    return tree.sql(dialect=dialect, pretty=pretty, max_text_width=120)


def _for_sqlite(tree: Node) -> None:
    for cast in list(tree.find_all(exp.Cast)):
        if cast.is_type("double") and isinstance(cast.this, exp.Cast):  # its text of a number has only 15 digits
            cast.set("this", cast.this.this)
    for column in list(tree.find_all(exp.Column)):  # it takes an unknown name in double quotes for a string
        column.replace(exp.var("`" + column.name.replace("`", "``") + "`"))


def _by_codes(text: str) -> Node:
    """The text with each character that a terminal would obey spelled by its code."""
    parts: list[Node] = []
    for place, part in enumerate(re.split(f"({UNPRINTABLE.pattern})", text)):
        parts.append(exp.Chr(expressions=[exp.Literal.number(ord(part))]) if place % 2 else exp.Literal.string(part))
    return reduce(lambda joined, part: exp.DPipe(this=joined, expression=part), parts)


def _without_characters(text: exp.Expression, characters: str) -> exp.Expression:
    for character in characters:
        text = exp.Anonymous(this="REPLACE", expressions=[text, exp.Literal.string(character), exp.Literal.string("")])
    return text


def _compare_exactly(among: exp.In, dialect: str) -> None:
    """By default MySQL and SQL Server ignore letter case, and SQL Server's plain text is not Unicode."""
    if dialect == "mysql":
        among.set("this", exp.Cast(this=among.this, to=exp.DataType.build("BINARY")))
    if dialect == "tsql":
        for cast in among.find_all(exp.Cast):
            cast.set("to", exp.DataType.build("NVARCHAR(MAX)", dialect="tsql"))
        among.set("this", exp.Collate(this=among.this, expression=exp.var("Latin1_General_BIN2")))
        words = [exp.National(this=word.name) if word.is_string else word for word in among.expressions]
        among.set("expressions", words)
