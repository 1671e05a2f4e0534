import numpy as np
import pytest

from benchmarks.simulate import genes
from benchmarks.timing import pool
from rulemine.execution import serial_executor
from rulemine.nulls.survey import survey
from rulemine.pipeline import read_job
from rulemine.scorers.scorer import score_pool

LARGE = {"scorers": pool(4, 17), "null": {"samples": 40}, "rule": {"resamples": 0}}


def stopped_early(result):
    return any("first 10 of 40 null samples" in warning for warning in result.summary["warnings"])


def test_a_large_pool_stops_early_on_a_clear_signal_and_says_so():
    data = genes(10, 0.1, objects=600)
    result = data.mine(**LARGE)
    assert stopped_early(result)
    assert data.truth(result)[result.ranking["in_rule"] == 1].mean() > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_noise_meets_every_null_sample(seed):
    assert not stopped_early(genes(10, 0, seed, objects=600, correlated=True).mine(**LARGE))


def test_going_on_after_a_first_look_gives_what_one_pass_gives(monkeypatch):
    data = genes(10, 0, objects=300)
    job, workers = read_job({"data": data.data, **LARGE}, data.frame), serial_executor()
    scores = score_pool(job.pool, job.view, 0, workers)
    in_two = survey(scores, job.null, workers)
    monkeypatch.setattr("rulemine.nulls.survey._LARGE_POOL", 10_000)
    at_once = survey(scores, job.null, workers)
    assert in_two.samples == 40
    np.testing.assert_array_equal(in_two.null_tail, at_once.null_tail)
    np.testing.assert_array_equal(in_two.a_priori, at_once.a_priori)
