import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulemine.report import cells
from rulemine.report.kinds.lookup import words_for
from rulemine.report.pieces import Column
from rulemine.report.why import reasons
from rulemine.rules.nearest import nearest_lines
from rulemine.rules.predicate import Predicate
from tests.report.pages import result_of


def test_the_nearest_line_is_the_one_met_or_missed_by_the_fewest_objects():
    columns = {"column:x": np.arange(100.0), "column:y": 1e6 * np.r_[np.arange(99.0), np.nan]}
    terms = [[Predicate("column:x", ">=", 95)], [Predicate("column:y", "<=", 4e6)]]
    assert nearest_lines(terms, columns)[[99, 94, 60, 40, 5, 0]].tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("name", ["genes", "claims", "scores"])
def test_a_folder_without_reasons_gets_one_for_every_object(name):
    record = result_of(name)._record
    ranking = record.ranking.drop(columns="reason")
    words = words_for(replace(record, ranking=ranking))
    for (_, row), why in zip(ranking.iterrows(), reasons(words, np.arange(len(ranking))), strict=True):
        line = re.search(r"line (\d+)", str(why))[1]
        assert str(why).startswith("Meets" if row["in_rule"] else "Not on the list")
        assert line == row["terms"].split(";")[0] or not row["in_rule"]
        tests = words.terms[int(line) - 1]
        failed = [test for test in tests if not test.holds(ranking[test.source].to_numpy())[row.name]]
        assert [test for test in tests if words.brief_test(test) in str(why)] == (failed or tests)


def test_the_runs_own_reason_is_shown_but_not_an_annotation_of_that_name():
    record = result_of("genes")._record
    assert str(reasons(words_for(record), np.array([0]))[0]) == record.ranking["reason"][0]
    spec = record.spec.model_copy(update={"data": record.spec.data.model_copy(update={"annotations": ["reason"]})})
    older = replace(record, spec=spec, ranking=record.ranking.assign(reason="the user's"))
    assert str(reasons(words_for(older), np.array([0]))[0]).startswith("Meets line")
    endless = replace(record, ranking=record.ranking.assign(reason="name " * 400))
    assert str(reasons(words_for(endless), np.array([0]))[0]).startswith("Meets line")


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([2.5, 12.125, -0.00001], ["2.500", "12.125", "0.000"]),
        ([1994, 2001, None], ["1994", "2001", "–"]),
        ([12345.6, 7.25, 900], ["12,345.60", "7.25", "900.00"]),
        ([1e-12, 0.5, 0.031], ["1.00e-12", "5.00e-01", "3.10e-02"]),
    ],
)
def test_the_numbers_of_a_column_line_up(values, shown):
    assert cells.texts(Column("x", pd.Series(values, dtype=float)), 3, 50) == shown
