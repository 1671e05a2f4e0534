"""rule.sql in SQLite against `apply` and the ranking."""

import csv
import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulemine
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.pipeline import read_job
from rulemine.results.rule import freeze
from rulemine.rules.dialects import in_dialect
from rulemine.rules.predicate import Predicate
from tests import planted
from tests.planted import members, result_of


def selected(sql, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return {name for (name,) in database.execute(f"SELECT id FROM t WHERE {sql}")}


def selected_after_import(sql, frame):
    """As the sqlite3 shell imports a CSV file into typed columns: a gap stays the text that it was in the file."""
    header, *rows = csv.reader(frame.to_csv(index=False).splitlines())
    types = ["REAL" if frame[name].dtype.kind in "fi" else "TEXT" for name in header]
    columns = ", ".join(
        '"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in zip(header, types, strict=True)
    )
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({columns})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(header))})", rows)
        return {name for (name,) in database.execute(f"SELECT id FROM t WHERE {sql}")}


@pytest.mark.parametrize("name", ["claims", "scores"])
def test_the_saved_condition_selects_exactly_the_rule_and_is_never_null(tmp_path, name):
    result, frame = result_of(name), planted.CASES[name]().frame
    result.save(tmp_path)
    sql = (tmp_path / "rule.sql").read_text()
    assert selected(sql, frame) == members(result.ranking)
    assert selected(f"NOT ({sql})", frame) == set(frame["id"]) - members(result.ranking)


def test_a_rule_over_changes_runs_on_the_ranking():
    result = result_of("genes by columns")
    assert selected(result.rule.sql, result.ranking) == members(result.ranking)


def test_a_rule_over_scorers_has_no_sql():
    assert result_of("claims by scorers").rule.sql is None


@cache
def awkward():
    """The claims with more ways to go wrong: padding, words for gaps, codes, infinity and division by zero."""
    case, rng = planted.claims(), np.random.default_rng(1)
    frame = case.frame[:200].copy()
    frame["select"] = rng.choice(["a", " a ", "b;--", "NA", "?", "5%"], 200)
    frame["code"], frame["count"] = rng.choice([1, 2, 30], 200), rng.integers(0, 4, 200)
    frame["paid"] = rng.choice(np.array(["yes", "no", None]), 200)
    frame["rate"] = rng.choice([0.1, 0.3, -999, np.inf, -np.inf, np.nan], 200)
    frame["flagged"], frame["batch"] = rng.random(200) < 0.05, rng.integers(0, 20, 200)
    derived = {"per": {"ratio": ["speed", "count"]}, "spare": {"difference": ["age", "rate"]}}
    drop = [{"column": "flagged", "in": [True]}, {"column": "batch", "in": [3, 7]}]
    data = case.spec["data"]
    case = case.changed(
        data={
            "derived": data["derived"] | derived,
            "drop": data["drop"] + drop,
            "missing": data["missing"] | {"select": ["?"], "rate": [-999], "code": [30], "per": [100]},
            "categorical": ["code"],
        }
    )
    return frame, read_job(case.spec, frame).dataset


@st.composite
def predicates(draw, column):
    source = f"column:{column.name}"
    if draw(st.integers(0, 3)) == 3:
        return Predicate(source, "missing")
    if column.levels:
        return Predicate(source, "in", tuple(draw(st.lists(st.sampled_from(column.levels), min_size=1, unique=True))))
    cuts = np.unique(column.values[np.isfinite(column.values)]).tolist()
    return Predicate(source, draw(st.sampled_from([">=", "<="])), draw(st.sampled_from(cuts)))


def check(terms):
    frame, dataset = awkward()
    rule = freeze(terms, [], TableRecipe.of(dataset))
    expected = members(rule.apply(frame))
    sql = in_dialect(terms, rule._sql_table(), "sqlite")
    assert selected(sql, frame) == expected
    assert selected_after_import(sql, frame) == expected
    return expected


def test_each_test_of_each_column_selects_what_the_run_read():
    dataset = awkward()[1]
    assert {column.type for column in dataset.body.columns} == {"numeric", "categorical", "ordered", "boolean"}
    for column in dataset.body.columns:
        source, values = f"column:{column.name}", column.values
        cut = float(np.nanquantile(values, 0.5, method="lower"))
        tests = {Predicate(source, "in", (level,)): values == code for code, level in enumerate(column.levels)}
        tests = tests or {Predicate(source, ">=", cut): values >= cut, Predicate(source, "<=", cut): values <= cut}
        for predicate, mask in (tests | {Predicate(source, "missing"): np.isnan(values)}).items():
            assert check([[predicate]]) == set(dataset.ids[mask]), predicate


@settings(max_examples=30)
@given(st.data())
def test_any_rule_selects_what_apply_does(data):
    tests = st.sampled_from(awkward()[1].body.columns).flatmap(predicates)
    check(data.draw(st.lists(st.lists(tests, min_size=1, max_size=3), min_size=1, max_size=3)))


def test_scores_from_several_files_are_tested_under_their_names(tmp_path):
    frame, files = planted.scores().frame.assign(tool_0=lambda f: -f["tool_0"]), []
    for name in frame.columns[1:]:
        frame[["id", name]].dropna().rename(columns={name: "p"}).to_csv(tmp_path / f"{name}.csv", index=False)
        files.append({"name": name, "path": tmp_path / f"{name}.csv", "column": "p"})
    result = rulemine.mine({"data": {"kind": "scores", "id": "id", "files": files}, "null": {"samples": 20}})
    assert selected(result.rule.sql, frame) == members(result.rule.apply(frame)) == members(result.ranking)
