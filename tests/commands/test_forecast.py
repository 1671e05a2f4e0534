"""The forecast against a clock that only scoring advances, so that no test depends on the machine's speed."""

import re

import numpy as np
import pytest

from benchmarks import simulate
from rulemine.commands import forecast
from rulemine.execution import executor
from rulemine.pipeline import read_job, run
from rulemine.scorers.scorer import Scorer
from tests import planted


@pytest.fixture
def clock(monkeypatch):
    """One second for each score computed."""
    now, score = [0.0], Scorer.score

    def counted(self, view):
        now[0] += view.size
        return score(self, view)

    monkeypatch.setattr(Scorer, "score", counted)
    monkeypatch.setattr(forecast, "perf_counter", lambda: now[0])
    monkeypatch.setattr(forecast, "_ROWS", (200, 500))
    return now


@pytest.mark.parametrize(
    "made",
    [simulate.genes(objects=400), simulate.genes(objects=3000), simulate.tool_scores(share=0.1, objects=3000)],
    ids=["small", "large", "scores"],
)
def test_the_forecast_is_near_the_work_of_the_run_and_takes_a_fraction_of_it(clock, made):
    job = read_job({"data": made.data, "null": {"samples": 50}}, made.frame)
    expected, rehearsed = forecast.expected_seconds(job, 1), clock[0]
    with executor(1) as workers:
        run(job, workers)
    assert 1 / 3 < expected / (clock[0] - rehearsed) < 3  # as the manual promises
    assert rehearsed < expected / 4


def test_more_threads_help_only_as_far_as_there_are_cores(clock, monkeypatch):
    monkeypatch.setattr(forecast, "default_jobs", lambda: 4)
    job = read_job(planted.genes().spec, planted.genes().frame)
    one, four, many = (forecast.expected_seconds(job, jobs) for jobs in (1, 4, 64))
    assert one / 4 < four < one
    assert many == pytest.approx(four, rel=0.01)


def test_a_column_with_few_values_can_be_rehearsed(clock):
    case = planted.claims()
    case.frame["rare"] = np.where(case.frame.index < 2, case.frame.index, np.nan)
    assert forecast.expected_seconds(read_job(case.spec, case.frame), 1) > 0


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("genes", ["400 objects", "a_01, a_02", "moderated_t"]),
        ("claims", ["column size: ordered ('S', 'M', 'L')", "Pool of 5 scorers", "dropped"]),
    ],
)
def test_check_shows_what_was_read_the_pool_and_the_forecast_and_writes_nothing(cli, tmp_path, name, shown):
    text = cli("check", planted.CASES[name]().write(tmp_path), "--jobs", 1).text
    assert [words for words in shown if words not in text] == []
    assert re.search(r"Expected time: about [1-9]\d* s with --jobs 1.*\nExpected memory: about \d+\.\d GB", text)
    assert sorted(planted.contents(tmp_path)) == ["data.csv", "spec.toml"]
