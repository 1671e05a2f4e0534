"""A gap is a value below its run's limit of detection."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from benchmarks.common import judge
from benchmarks.simulate import pull_down
from rulemine import Rule
from rulemine.kinds.experiments.detection import Detection, _below
from rulemine.report.kinds.lookup import words_for

QUICK = {"null": {"samples": 40}, "rule": {"resamples": 0}}
ON_OFF = {"o0": 30.0, "o1": 27.0, "o2": 24.5}  # in the bait; the limits lie near 22.5


@cache
def pulled():
    data = pull_down(binders=60, objects=1000)
    for row, level in enumerate(ON_OFF.values()):
        data.frame.iloc[row, 1:] = [np.nan] * 3 + [level - 0.2, level, level + 0.2]
    return data, data.mine(**QUICK)


def test_each_runs_limit_and_the_strays_are_recovered():
    rng, limits = np.random.default_rng(0), np.array([21.0, 22, 23, 22, 22, 22.5])
    values = rng.normal(24, 2.5, 8000) + rng.normal(0, 0.1, (6, 8000))
    values[(values < limits[:, None] + rng.normal(0, 0.8, values.shape)) | (rng.random(values.shape) < 0.05)] = np.nan
    found = Detection.of(values, np.arange(6) // 3, {})
    assert found.limits == pytest.approx(limits, abs=0.15)
    assert (found.width, found.stray) == pytest.approx((0.8, 0.05), rel=0.15)


@pytest.mark.parametrize("limit", [-6.0, -1.0, 2.0])
def test_a_missed_level_has_the_moments_of_the_integral(limit):
    levels = np.linspace(-20, 20, 40_001)
    weights = stats.norm.pdf(levels, 0.5, 1.5) * stats.norm.cdf(limit, levels, 0.7)
    mean = np.average(levels, weights=weights)
    expected = mean, np.average((levels - mean) ** 2, weights=weights), weights.sum() / 1000
    assert _below(0.5, 1.5**2, limit, 0.7) == pytest.approx(expected, rel=1e-6)


def test_a_protein_that_the_controls_lack_ranks_by_its_height_and_has_no_change():
    ranking = pulled()[1].ranking.set_index("id")
    own = ranking.loc[list(ON_OFF)]
    assert own["score"].diff().dropna().lt(0).all()
    assert own["in_rule"].iloc[:2].all()
    assert own["log2_change"].isna().all()
    assert own["reason"].str.contains("not detected in Ctrl, but found in 3 of 3 samples of Bait1").all()
    assert ranking["score"].head(50).is_unique


def test_the_report_gives_such_a_protein_no_change_either():
    result = pulled()[1]
    words, listed = words_for(result._record), result.ranking.query("in_rule == 1")
    volcano = words.picture.volcano
    assert volcano.unmeasured == listed["log2_change"].isna().sum() > 5
    assert sorted(np.array(volcano.change)[volcano.listed]) == pytest.approx(
        sorted(listed["log2_change"].dropna()), abs=1e-3
    )


def test_gaps_find_the_binders_that_skipping_them_misses():
    data, result = pulled()
    skipped = data.mine(prepare={"gaps": False}, **QUICK)
    found = judge(result, data.truth(result))
    assert found["precision"] > 0.85
    assert found["recall"] > judge(skipped, data.truth(skipped))["recall"] + 0.2


def test_a_saved_rule_reads_gaps_as_the_run_did(tmp_path):
    data, result = pulled()
    (tmp_path / "rule.json").write_text(result.rule.to_json())
    applied = Rule.load(tmp_path).apply(data.frame[:150]).set_index("id")["in_rule"]
    assert applied.tolist() == result.ranking.set_index("id").loc[applied.index, "in_rule"].tolist()


@pytest.mark.parametrize("gaps", [{}, {"stray": 0.2}, {"baits": 3}], ids=["limit", "at random", "three baits"])
def test_gaps_without_binders_give_no_rule(gaps):
    assert sum(pull_down(seed, binders=0, objects=600, **gaps).mine(**QUICK).rule is not None for seed in range(5)) <= 1
