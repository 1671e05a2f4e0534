"""A rule over hunches, run as SQL on each database."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine.rules.dialects import in_dialect
from tests.planted import members

TYPES = {"id": "TEXT", "day": "DATE", "due": "TEXT", "at": "TEXT", "kind of": "TEXT", "sum": "NUMERIC(10, 2)"}
TYPES |= {"n": "INTEGER", "urgent": "BOOLEAN", "status": "TEXT"}
SCORES = [
    '"sum" / median("sum") OVER (PARTITION BY "kind of")',
    'abs("sum" - avg("sum") OVER ()) / (1 + n)',
    '-count(*) OVER (PARTITION BY n, "kind of")',
    '"sum" - lag("sum") OVER (PARTITION BY "kind of" ORDER BY day, id)',
    'percent_rank() OVER (ORDER BY "sum" DESC)',
    "isodow(day) >= 6",
    "dayofweek(day) = 0 OR month(day) = 2 OR day(day) = 13",
    'hour("at") NOT BETWEEN 7 AND 19',
    'hour(CAST("at" AS TIME)) * 60 + minute("at")',
    "last_day(day) - day < 3",
    "date_diff('day', day, CAST(due AS DATE))",
    "day > '2024-11-15'",
    '"sum" % 2.5 = 0',
    "7 / n + n // 2",
    "10 / n > 4",
    'ln("sum" - 50) + sqrt(n - 1)',
    'greatest(n * 20, "sum") - least(n, 2)',
    "urgent",
    "CAST(urgent AND n > 1 AS INT) + CAST(n = 4 AS INT)",
    "\"kind of\" IN ('a', 'it''s') AND n IS NOT NULL",
    "CASE WHEN \"kind of\" <> 'a' THEN coalesce(n, 9) ELSE -1 END",
    "late > 40 AND twice > 100",
]
DATA = {"kind": "table", "drop": [{"column": "status", "in": ["void"]}], "missing": {"n": [5]}}
DATA["derived"] = {"late": "date_diff('day', day, due)", "twice": {"product": ["sum", "n"]}}


@cache
def frame():
    rng, rows = np.random.default_rng(0), 150
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=rows), "D")
    made = {
        "day": day.strftime("%Y-%m-%d"),
        "due": (day + pd.to_timedelta(rng.integers(60, size=rows), "D")).strftime("%Y-%m-%d"),
        "at": [f"{rng.integers(24)}:{rng.integers(60):02}" for _ in range(rows)],
        "kind of": rng.choice(["a", "A", "b", "it's"], rows),
        "sum": (rng.lognormal(4, 1, rows) * 2).round() / 2,
        "n": rng.integers(6, size=rows),
        "urgent": rng.random(rows) < 0.2,
    }
    table = pd.DataFrame(made).astype(object).mask(rng.random((rows, len(made))) < 0.05, None)
    table.insert(0, "id", [f"r{i}" for i in range(rows)])
    return table.assign(status=rng.choice(["open", "void"], rows, p=[0.9, 0.1]))


@cache
def result_of(score):
    scorers = [{"family": "expression", "score": score}]
    return rulemine.mine({"data": DATA, "scorers": scorers, "null": {"samples": 5}, "rule": {"max_size": 40}}, frame())


def selected(database, rule):
    sql = in_dialect(rule._predicates(), rule._sql_table(), database.dialect, "things")
    return database.ids(sql if re.match("SELECT", sql) else f"SELECT * FROM things WHERE {sql}")


@pytest.fixture
def things(database):
    database.create("things", TYPES, frame().to_numpy().tolist())
    return database


@pytest.mark.parametrize("score", SCORES)
def test_the_sql_selects_the_list(things, score):
    assert selected(things, result_of(score).rule) == members(result_of(score).ranking) != set()


def test_so_does_that_of_a_rule_over_a_derived_expression(things):
    derived = {"share": '"sum" / median("sum") OVER (PARTITION BY n)', "late": DATA["derived"]["late"]}
    scorers = [{"family": "column", "column": list(derived), "direction": "up"}]
    scorers.append({"family": "expression", "score": "n", "weight": 0.01})
    spec = {"data": DATA | {"derived": derived, "columns": ["n"]}, "scorers": scorers, "rule": {"max_size": 30}}
    result = rulemine.mine(spec | {"null": {"samples": 5}}, frame())
    assert "share" in result.rule.text
    assert selected(things, result.rule) == members(result.ranking)


@pytest.mark.parametrize("score", ["day + INTERVAL 30 DAY > due", 'quantile_cont("sum", 0.9) OVER (PARTITION BY n)'])
def test_what_might_mean_something_else_is_refused(things, score):
    result = result_of(score)
    if things.dialect == "duckdb":
        assert selected(things, result.rule) == members(result.ranking)
    else:
        with pytest.raises(rulemine.RulemineError, match="cannot be translated"):
            selected(things, result.rule)
