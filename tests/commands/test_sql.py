"""rule.sql and `rulemine sql` against `apply`, however a database has typed the file's columns."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

from rulemine.commands.sql import sql_text
from rulemine.errors import RulemineError
from rulemine.kinds.tables.recipe import TableRecipe
from rulemine.results.rule import Rule, freeze
from rulemine.rules.dialects import DIALECTS, in_dialect
from rulemine.rules.predicate import Predicate
from rulemine.spec.files import load_spec
from tests.planted import members, result_of
from tests.reading import load_dataset

# Each column's type in a database that stores it as narrowly as it can, and its cells.
COLUMNS = {
    "rate": ("FLOAT", ["0.7", "0.1", "0.3", "", "0.9", "-999.9", "10"]),
    "load": ("VARCHAR(20)", ["5", "unknown", "-12.5", "NA", "1e3", "99 refused", "inf", ".5"]),
    " net\tcost ": ("INTEGER", ["3", "0", "12", "100", ""]),
    "two\nlines": ("INTEGER", ["1", "2", "30"]),
    "code": ("INTEGER", ["07", "12", "", "003"]),
    "release": ("FLOAT", ["1.10", "2.5", "3.0"]),
    'it\'s "a" `b`': ("VARCHAR(20)", ["Rome", "rome", " Oslo ", "O'Hare", "a\\", "Łódź", "NA", "", "5%;--"]),
    "late": ("BOOLEAN", ["Yes", "No", "", "No", "Yes"]),
    "void": ("BOOLEAN", [*["No"] * 10, "Yes"]),
    "test": ("BOOLEAN", [*["FALSE"] * 12, "TRUE"]),
    "batch": ("FLOAT", [*["0"] * 15, "1", "2.5"]),
}
TEXT = pd.DataFrame({"id": [f"r{i}" for i in range(90)]} | {n: np.resize(c, 90) for n, (_, c) in COLUMNS.items()})
KEYS = {
    "categorical": ["code", "release"],
    "missing": {"rate": [-999.9], "load": ["unknown", "99 refused"]},
    "derived": {"share": {"ratio": ["load", "net\tcost"]}},
    "drop": [
        {"column": "void", "in": ["Yes"]},
        {"column": "test", "in": [True]},
        {"column": "batch", "in": ["1", 2.5]},
    ],
    "exclude": ["void", "test", "batch"],
}


def rules_and_members(folder):
    """A rule for each kind of test on each column, and a vote; each with the rows that `apply` selects."""
    path = folder / "data.csv"
    TEXT.to_csv(path, index=False)
    dataset = load_dataset(load_spec({"data": {"kind": "table", "path": path, **KEYS}})[0], folder)
    tests = []
    for column in dataset.body.columns:
        source = f"column:{column.name}"
        tests += [Predicate(source, "missing"), *(Predicate(source, "in", (level,)) for level in column.levels)]
        if not column.levels:
            cuts = (0.7, 0.1) if column.name == "rate" else (2.0, 2.0)
            tests += [Predicate(source, ">=", cuts[0]), Predicate(source, "<=", cuts[1])]
    vote = Predicate("votes:1", ">=", 2, tests=tuple(test for test in tests if test.op == ">="))
    recipe = TableRecipe.of(dataset)
    rules = [freeze([[test]], [], recipe) for test in (*tests, vote)]
    batch = recipe.load(path)
    return [(rule, members(rule._select(batch, rule._values(batch.view)))) for rule in rules]


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return rules_and_members(tmp_path_factory.mktemp("sql"))


def typed_rows():
    convert = {"FLOAT": float, "INTEGER": int, "BOOLEAN": lambda cell: cell in ("Yes", "TRUE"), "VARCHAR(20)": str}
    kinds = [str, *(convert[kind] for kind, _ in COLUMNS.values())]
    return [[kind(cell) if cell else None for kind, cell in zip(kinds, row, strict=True)] for row in TEXT.to_numpy()]


def create(database, typed, trimmed):
    types = ["TEXT", *(kind if typed else "TEXT" for kind, _ in COLUMNS.values())]
    names = ['"' + name.strip(trimmed).replace('"', '""') + '"' for name in TEXT]
    database.execute(f"CREATE TABLE t ({', '.join(map(' '.join, zip(names, types, strict=True)))})")
    rows = typed_rows() if typed else TEXT.to_numpy().tolist()
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", rows)


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "all text"])
@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_the_condition_selects_what_apply_selects(rules, dialect, typed):
    assert sum(bool(selected) for _, selected in rules) >= len(rules) - 2
    with closing({"sqlite": sqlite3, "duckdb": duckdb}[dialect].connect(":memory:")) as database:
        create(database, typed, trimmed=" " if dialect == "duckdb" else "")  # as each imports a CSV file
        for rule, expected in rules:
            standard = rule.sql.replace(" net\tcost ", "net\tcost") if dialect == "duckdb" else rule.sql
            for condition in (standard, in_dialect(rule.sql, dialect)):
                found = database.execute(f"SELECT id FROM t WHERE {condition}").fetchall()
                assert {name for (name,) in found} == expected, condition


def test_sqlite_refuses_a_column_that_it_lacks(rules):
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError, match="no such col"):
        database.execute(f"SELECT * FROM (SELECT 1) WHERE {in_dialect(rules[0][0].sql, 'sqlite')}")


def test_a_header_with_spaces_is_stored_for_sql_in_a_newer_format(rules, tmp_path):
    rule = next(rule for rule, _ in rules if "net" in rule.text)
    (tmp_path / "rule.json").write_text(rule.to_json())
    assert '" net\tcost "' in Rule.load(tmp_path).sql
    assert '"format": 2' in rule.to_json()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_and_words_survive_in_every_dialect(rules, dialect):
    rule = next(rule for rule, _ in rules if "a\\" in rule.text)
    tree = sqlglot.parse_one(in_dialect(rule.sql, dialect), read=dialect)
    assert 'it\'s "a" `b`' in {column.name for column in tree.find_all(sqlglot.exp.Column)}
    assert "a\\" in {word.name for word in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}


def test_mysql_compares_bytes(rules):
    condition = in_dialect(next(rule.sql for rule, _ in rules if "rome" in rule.text), "mysql")
    assert "AS BINARY) IN ('rome')" in condition
    assert "VARCHAR" not in condition


def test_the_command_states_the_count_only_while_it_holds(tmp_path):
    result = result_of("claims")
    result.save(tmp_path)
    assert f"it selects {len(members(result.ranking))} rows" in sql_text(tmp_path, "postgres")
    assert "never been run in spark" in sql_text(tmp_path / "rule.json", "spark")
    (tmp_path / "ranking.csv").unlink()
    assert "as many as `rulemine apply` reports" in sql_text(tmp_path, "postgres")
    with pytest.raises(RulemineError, match="Did you mean 'postgres'"):
        sql_text(tmp_path, "postgresql")
