"""The standard condition of `sql.where`, rewritten for one database by sqlglot."""

import sqlglot
from sqlglot import exp

from rulemine.errors import RulemineError, listing, suggest

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql", "tsql", "bigquery", "snowflake", "spark")
NEVER_RUN = ("tsql", "bigquery", "snowflake", "spark")
_WITHOUT_LTRIM_OF_CHARACTERS = ("mysql", "tsql")


def in_dialect(condition: str, dialect: str) -> str:
    if dialect not in DIALECTS:
        raise RulemineError(
            f"The dialect must be one of {listing(DIALECTS)}, not '{dialect}'.{suggest(dialect, DIALECTS)}"
        )
    tree = sqlglot.parse_one(condition, read="postgres")
    # Pretty printing indents whatever follows a line break, also within a name.
    pretty = not any("\n" in column.name for column in tree.find_all(exp.Column))
    for trim in list(tree.find_all(exp.Trim)):
        if trim.expression and dialect in _WITHOUT_LTRIM_OF_CHARACTERS:
            trim.replace(_without_characters(trim.this, trim.expression.name))
    for among in list(tree.find_all(exp.In)):
        if among.expressions[0].is_string:
            _compare_exactly(among, dialect)
    if dialect == "sqlite":  # which takes an unknown name in double quotes for a string, and selects nothing
        for column in list(tree.find_all(exp.Column)):
            column.replace(exp.var("`" + column.name.replace("`", "``") + "`"))
    if dialect == "duckdb":  # whose read_csv trims the names
        for name in tree.find_all(exp.Identifier):
            name.set("this", name.name.strip(" "))
    return tree.sql(dialect=dialect, pretty=pretty, max_text_width=120)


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
        among.set("expressions", [exp.National(this=word.name) for word in among.expressions])
