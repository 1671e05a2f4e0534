"""rule.sql and `rulemine sql` against `apply`, however a database has typed the file's columns."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlglot

from rulemine.commands.sql import sql_text
from rulemine.errors import RulemineError
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.results.rule import Rule, freeze
from rulemine.rules.dialects import DIALECTS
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
    'it\'s "a" `b`': ("VARCHAR(20)", ["Rome", "rome", " Oslo ", "O'Hare", "a\\", "Łódź", "NA", "", "5%;--", "\x1b[2J"]),
    "late": ("BOOLEAN", ["Yes", "No", "", "No", "Yes"]),
    "void": ("BOOLEAN", [*["No"] * 10, "Yes"]),
    "test": ("BOOLEAN", [*["FALSE"] * 12, "TRUE"]),
    "flag": ("BOOLEAN", ["1", "0", "0", ""]),
    "grade": ("NUMERIC(6, 2)", ["7", "10", "1.5", "100"]),
    "paid": ("NUMERIC(6, 2)", ["yes", "no", "no"]),
    "old": ("BOOLEAN", [*["0"] * 16, "1"]),
    "batch": ("FLOAT", [*["0"] * 15, "1", "2.5"]),
}
TEXT = pd.DataFrame({"id": [f"r{i}" for i in range(90)]} | {n: np.resize(c, 90) for n, (_, c) in COLUMNS.items()})
KEYS = {
    "categorical": ["code", "release", "grade"],
    "missing": {"rate": [-999.9], "load": ["unknown", "99 refused"]},
    "derived": {"share": {"ratio": ["load", "net\tcost"]}},
    "drop": [
        {"column": "void", "in": ["Yes"]},
        {"column": "test", "in": [True]},
        {"column": "old", "in": [1]},
        {"column": "batch", "in": ["1", 2.5]},
    ],
    "exclude": ["void", "test", "old", "batch"],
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
            cuts = {"rate": (0.7, 0.1), "flag": (1.0, 0.0)}.get(column.name, (2.0, 2.0))
            tests += [Predicate(source, ">=", cuts[0]), Predicate(source, "<=", cuts[1])]
    vote = Predicate("votes:1", ">=", 2, tests=tuple(test for test in tests if test.op == ">="))
    recipe = TableRecipe.of(dataset)
    rules = [freeze([[test]], [], recipe) for test in (*tests, vote)]
    batch = recipe.load(path)
    return [(rule, members(rule._select(batch, rule._values(batch.view)))) for rule in rules]


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return rules_and_members(tmp_path_factory.mktemp("sql"))


def in_dialect(rule, dialect):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "rule.json").write_text(rule.to_json())
        return sql_text(Path(folder) / "rule.json", dialect)


def typed_rows():
    convert = {
        "FLOAT": float,
        "INTEGER": int,
        "BOOLEAN": lambda cell: cell in ("Yes", "TRUE", "1"),
        "VARCHAR(20)": str,
        "NUMERIC(6, 2)": lambda cell: float({"yes": 1, "no": 0}.get(cell, cell)),
    }
    kinds = [str, *(convert[kind] for kind, _ in COLUMNS.values())]
    return [[kind(cell) if cell else None for kind, cell in zip(kinds, row, strict=True)] for row in TEXT.to_numpy()]


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "all text"])
def test_the_condition_selects_what_apply_selects(rules, database, typed):
    assert sum(bool(selected) for _, selected in rules) >= len(rules) - 4
    trimmed = " " if database.dialect == "duckdb" else ""  # as it imports a CSV file
    single = "REAL" if database.dialect == "postgres" else "FLOAT"
    types = {name.strip(trimmed): kind.replace("FLOAT", single) for name, (kind, _) in COLUMNS.items()}
    types = {"id": "TEXT"} | (types if typed else dict.fromkeys(types, "TEXT"))
    database.create("t", types, typed_rows() if typed else TEXT.to_numpy().tolist())
    for rule, expected in rules:
        standard = rule.sql.replace(" net\tcost ", " net\tcost ".strip(trimmed))
        for condition in (standard, in_dialect(rule, database.dialect)):
            assert database.ids(f"SELECT id FROM t WHERE {condition}") == expected, condition


def test_sqlite_refuses_a_column_that_it_lacks(rules):
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError, match="no such col"):
        database.execute(f"SELECT * FROM (SELECT 1) WHERE {in_dialect(rules[0][0], 'sqlite')}")


def test_a_header_with_spaces_is_stored_for_sql(rules, tmp_path):
    rule = next(rule for rule, _ in rules if "net" in rule.text)
    (tmp_path / "rule.json").write_text(rule.to_json())
    assert '" net\tcost "' in Rule.load(tmp_path).sql


@pytest.mark.parametrize("dialect", DIALECTS)
def test_names_and_words_survive_in_every_dialect(rules, dialect):
    rule = next(rule for rule, _ in rules if "a\\" in rule.text)
    tree = sqlglot.parse_one(in_dialect(rule, dialect), read=dialect)
    assert 'it\'s "a" `b`' in {column.name for column in tree.find_all(sqlglot.exp.Column)}
    assert "a\\" in {word.name for word in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}


def test_mysql_compares_bytes(rules):
    condition = in_dialect(next(rule for rule, _ in rules if "rome" in rule.text), "mysql")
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
