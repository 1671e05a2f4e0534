"""A spec cannot act: an expression sees its table and nothing else."""

import os

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulemine
from rulemine import limits
from rulemine.data.evaluate import database
from rulemine.data.expression import FUNCTIONS, Expression
from rulemine.data.fields import Field

FIELDS = [Field(name="x", type="number"), Field(name="t", type="text")]


def table(rows=20):
    return pd.DataFrame({"x": np.arange(rows) - 3.0, "t": pd.Categorical(np.resize(["ab", "c"], rows))})


def value_of(text, rows=20):
    with database(FIELDS, table(rows)) as opened:
        return opened.evaluate(Expression.parse(text).over(["x", "t"])).cells


ACTS = [
    "(SELECT count(*) FROM read_csv('mine.csv'))",
    "x IN (SELECT a FROM 'mine.csv')",
    "x IN mine",
    "EXISTS (FROM 'mine.csv')",
    "length(read_text('mine.csv'))",
    "1; COPY data TO 'written.csv'",
    "1) FROM data; COPY data TO 'written.csv'; SELECT (1",
    "1 /* */ ; ATTACH 'written.db'",
    "INSTALL httpfs",
    "LOAD httpfs",
    "SET threads = 2",
    "length(getenv('HOME'))",
    "length(current_setting('threads'))",
    "random()",
    "x + RANDOM ()",
    '"random"()',
    "main.random()",
    "length(CAST(uuid() AS TEXT))",
    "epoch(now())",
    "year(current_date)",
    "year(today())",
    "year(current_timestamp)",
    "hour(localtime)",
    "year(age(DATE '2020-01-01'))",
    "length(repeat(t, 2000000000))",
    "len(range(10000000000))",
    "length(lpad(t, 2000000000, 'x'))",
    "length(string_agg(t) OVER (ORDER BY x))",
    "length(" + "replace(" * 9 + "t" + ", 'a', 'aaaaaaaaaaaa')" * 9 + ")",
    "length(replace(t, 'a', t))",
    "len([y for y in [1, 2]])",
    "(" * 400 + "x" + ")" * 400,
    "x" + " + x" * 3000,
]


@pytest.mark.parametrize("text", ACTS, ids=lambda text: text[:40])
@pytest.mark.parametrize("where", ["score", "derived"])
def test_what_could_act_vary_or_explode_is_refused_and_leaves_no_file(tmp_path, text, where):
    (tmp_path / "mine.csv").write_text("a\n1\n")
    spec = {"data": {"kind": "table"}, "scorers": [{"family": "expression", "name": "mine", "score": text}]}
    if where == "derived":
        spec = {"data": {"kind": "table", "derived": {"mine": text}}}
    with pytest.raises(rulemine.RulemineError, match="mine"):
        rulemine.mine(spec, table().assign(y=lambda frame: frame["x"] ** 2))
    assert os.listdir(tmp_path) == ["mine.csv"]


@pytest.mark.parametrize("statement", ["FROM 'mine.csv'", "COPY data TO 'out.csv'", "LOAD spatial", "SET threads = 2"])
def test_the_database_itself_refuses_too(tmp_path, statement):
    (tmp_path / "mine.csv").write_text("a\n1\n")
    with database(FIELDS, table()) as opened, pytest.raises((duckdb.PermissionException, duckdb.InvalidInputException)):
        opened.connection.execute(statement)


def test_every_allowed_function_gives_the_same_in_every_run():
    query = "SELECT function_name FROM duckdb_functions() GROUP BY 1 HAVING bool_and(stability <> 'CONSISTENT')"
    varying = duckdb.sql(query).fetchall()
    assert ("random",) in varying
    assert not {name for (name,) in varying} & set(" ".join(FUNCTIONS.values()).split())


def test_an_expression_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "EXPRESSION_SECONDS", 0.2)
    slow = "levenshtein(CAST(x AS TEXT) || '{0}', '{0}' || t)".format("abcdefghij" * 12)
    with pytest.raises(rulemine.RulemineError, match="stopped after"):
        value_of(" + ".join([slow] * 10), rows=300_000)


def test_an_expression_that_takes_too_much_memory_is_stopped_and_spills_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "EXPRESSION_GIGABYTES", 0.02)
    with pytest.raises(rulemine.RulemineError, match=r"stopped at 0\.02 GB"):
        value_of("rank() OVER (ORDER BY CAST(x AS TEXT) || '{}')".format("y" * 2000), rows=100_000)
    assert not os.listdir(tmp_path)


def test_what_is_undefined_is_no_opinion():
    x = table()["x"].to_numpy()
    with np.errstate(all="ignore"):
        expected = {"1 / x": 1 / x, "ln(x)": np.log(x), "sqrt(x)": np.sqrt(x), "7 // x": np.trunc(7 / x)}
    for text, values in expected.items():
        np.testing.assert_allclose(value_of(text), np.where(np.isfinite(values), values, np.nan))


WORDS = [
    "x",
    "t",
    "1",
    "0",
    "'a'",
    "(",
    ")",
    ",",
    "+",
    "/",
    ">",
    "AND",
    "NOT",
    "IN",
    "OVER ()",
    "sum",
    "abs",
    "lag",
    ".",
]
WORDS += [
    "random",
    "SELECT",
    "FROM",
    ";",
    "--",
    "::",
    "DATE",
    "[",
    "]",
    "{",
    "}",
    ":",
    "*",
    '"',
    "'",
    "CASE WHEN",
    "END",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=12))
def test_any_text_gives_a_value_for_each_row_that_never_varies_or_our_own_error(text):
    try:
        first = value_of(text)
    except rulemine.RulemineError:
        return
    assert len(first) == 20
    np.testing.assert_array_equal(first, value_of(text))


def combined(parts):
    """From pairs of an expression's text and its values, larger such pairs."""
    forms = {
        "({} + {})": np.add,
        "({} - {})": np.subtract,
        "({} / {})": lambda a, b: a / np.where(b == 0, np.nan, b),
        "greatest({}, {})": np.fmax,
        "coalesce({}, {})": lambda a, b: np.where(np.isnan(a), b, a),
        "(CASE WHEN {} > 0 THEN {} ELSE 0 END)": lambda a, b: np.where(a > 0, b, 0),
        "(sqrt({}) + {})": lambda a, b: np.sqrt(np.where(a < 0, np.nan, a)) + b,
    }
    return st.builds(
        lambda f, a, b: (f.format(a[0], b[0]), forms[f](a[1], b[1])), st.sampled_from(list(forms)), parts, parts
    )


X = table()["x"]
LEAVES = {"x": X, "2": 0 * X + 2, "length(t)": table()["t"].str.len(), "max(x) OVER (PARTITION BY t)": 15 + X.index % 2}
WELL_FORMED = st.recursive(
    st.sampled_from([(text, np.asarray(values, float)) for text, values in LEAVES.items()]), combined, max_leaves=6
)


@settings(max_examples=60)
@given(WELL_FORMED)
def test_a_well_formed_expression_is_accepted_and_equals_numpy(expression):
    text, expected = expression
    np.testing.assert_allclose(value_of(text), expected, atol=1e-9)


@given(WELL_FORMED.filter(lambda found: "2" in found[0]), st.sampled_from(["random()", "epoch(now())", ACTS[0]]))
def test_what_is_refused_alone_is_refused_inside_any_expression(expression, part):
    with pytest.raises(rulemine.RulemineError):
        Expression.parse(expression[0].replace("2", part, 1))
