"""Small seeded versions of the benchmarks `paper` and `honesty`, and the verdicts for conditions."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import honesty, paper
from benchmarks.simulate import genes, two_conditions
from rulemine.report.terminal import summary_text

DESIGNS = [(3, False, True), (5, True, False), (10, True, True), (5, False, False)]


@pytest.mark.parametrize(("sigma", "least"), [(1.5, 0.995), (2.5, 0.955), (4.5, 0.81)])
def test_the_papers_experiment(sigma, least):
    runs = pd.DataFrame(paper.measure("calibrated", sigma, positives, 0) for positives in (40, 80, 120, 160))
    assert runs["combined"].mean() >= least
    assert runs["lowest"].min() > 0.5


@pytest.mark.parametrize(("sigma", "positives", "seed"), [(2.5, 160, 208), (4.5, 40, 256)])
def test_no_scorer_worse_than_chance_reaches_the_ranking_or_the_rule(sigma, positives, seed):
    # On these seeds such a scorer beats its own null samples.
    assert paper.measure("calibrated", sigma, positives, seed)["lowest"] > 0.5


def test_the_published_selection_works_on_the_papers_data():
    assert paper.measure("paper", 2.5, 80, 0)["combined"] > 0.9


def test_noise_gives_no_rule():
    assert sum(honesty.measure(*design, 0, seed)["rule"] for design, seed in product(DESIGNS, range(5))) <= 1


def test_claims_hold():
    runs = pd.DataFrame(honesty.measure(*d, share, i) for i, d in enumerate(DESIGNS) for share in (0.01, 0.1, 0.3))
    assert (runs.groupby("share")["true precision"].mean() >= 0.88).all()
    assert (runs.filter(like="covered").mean() >= 0.8).all()
    common = runs[runs["share"] >= 0.1]
    assert (~common["0.9 claimed"].astype(bool)).sum() <= 1  # a rule is measured after its search, and may fall short
    assert common["recall"].mean() >= 0.8
    assert common["count within 25%"].mean() >= 0.8


def test_broad_differences_are_real_unless_the_spec_takes_them_for_a_batch():
    data = genes(10, 0, objects=1500)
    noise = data.frame.iloc[:, 1:].std(axis=1).to_numpy()[:, None]
    data.frame.iloc[:, 11:] += np.random.default_rng(0).normal(0, 0.8, (1500, 1)) * noise
    result = data.mine(null={"widen": True})
    assert (result.verdict, result.summary["plan"], result.ranking["in_rule"].sum()) == ("no_signal", None, 0)
    assert any("batch" in warning for warning in result.summary["warnings"])
    assert "the variation that affects them all" in summary_text(result._record)
    assert data.mine(null={"widen": False}).ranking["in_rule"].sum() == data.mine().ranking["in_rule"].sum() > 100


def test_a_change_below_the_least_one_is_not_listed_and_the_run_says_so():
    data = genes(10, 0, objects=1000)
    data.frame.iloc[:, 1:] *= 0.2
    data.frame.iloc[:200, 11:] += np.tile([0.8, -0.8], 100)[:, None]
    data.frame.iloc[200:240, 11:] += np.tile([2, -2], 20)[:, None]
    for least, expected in [(1, range(240)), (2, range(200, 240)), (8, [])]:
        result = data.mine(design={"min_change": least}, null={"samples": 40}, rule={"recall": 1.0})
        listed = result.ranking.query("in_rule == 1")
        assert len(set(listed["id"]) ^ {f"o{i}" for i in expected}) <= 0.1 * len(expected)
        assert (listed["log2_change"].abs() >= np.log2(least)).all()
        assert any("design.min_change" in warning for warning in result.summary["warnings"]) == (least > 1)


def test_a_rare_fall_is_listed_with_many_rises_by_a_rule_that_a_reader_can_check():
    data = genes(5, 0.3, seed=1, objects=1000)
    data.frame.iloc[-1, 6:] -= 3
    result = data.mine()
    ranking, size = result.ranking.set_index("id"), result.summary["rule"]["size"]
    assert ranking.loc["o999", "rank"] <= 10
    assert ranking["signed_score"].idxmin() == "o999"
    assert (ranking["rank"][ranking["in_rule"] == 1] <= 1.25 * size).mean() >= 0.95
    [term] = result.summary["rule"]["terms"]
    assert {predicate["source"] for predicate in term} <= {"scorer:moderated_t", "scorer:mean_diff"}
    assert ranking["q_value"].is_monotonic_increasing
    assert ranking["q_value"].iloc[size] == pytest.approx(1 - result.summary["rule"]["precision"]["estimate"], abs=0.04)


def test_on_noise_the_p_values_are_even():
    p_values = genes(5, 0, objects=1000).mine().ranking["p_value"]
    assert stats.kstest(p_values, "uniform").statistic < 0.06


@pytest.mark.parametrize(("replicates", "changed"), [(3, 2), (5, 1), (10, 1), (5, 3)])
def test_a_few_unmistakable_objects_are_found(replicates, changed):
    data = genes(replicates, 0, objects=1000)
    data.frame.iloc[:changed, 1 + replicates :] += 8
    ranking = data.mine().ranking
    assert sorted(ranking["id"][ranking["in_rule"] == 1]) == [f"o{i}" for i in range(changed)]


def test_verdicts_follow_the_targets():
    data = genes(10, 0.1, objects=1000)
    assert data.mine(rule={"recall": 0.5}).verdict == "targets_met"
    strict = data.mine(rule={"precision": 0.99, "recall": 1.0})
    assert strict.verdict == "best_effort"
    assert strict.summary["rule"]["precision"]["estimate"] >= 0.99
    budget = data.mine(rule={"max_size": 30})
    assert (budget.verdict, budget.summary["rule"]["size"]) == ("targets_met", pytest.approx(27, abs=3))


def test_confidence_and_stability_tell_the_real_objects():
    data = genes(5, 0.1, objects=1000)
    result = data.mine()
    ranking, truth = result.ranking, data.truth(result)
    assert ranking.groupby("in_rule")["confidence"].is_monotonic_decreasing.all()
    for name in ("confidence", "stability"):
        assert ranking[name].between(0, 1).all()
        assert ranking[name][truth].mean() > 0.6
        assert ranking[name][~truth].mean() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_an_unnamed_batch_among_few_samples_does_not_hide_the_list(seed):
    """A few regroupings fall in with the batch, and hold most of what the null samples find."""
    rng, positive = np.random.default_rng(seed), np.arange(1500) < 150
    values = 8 + rng.normal(0, 0.15, (1500, 7)) + np.outer(rng.normal(0, 0.4, 1500), [0, 0, 1, 1, 0, 1, 1])
    values[:, 4:] += (positive * rng.choice([-1, 1], 1500) * (0.3 + rng.exponential(0.3, 1500)))[:, None]
    data = two_conditions(values, positive, first=4)
    result = data.mine(rule={"resamples": 0})
    listed = data.truth(result)[result.ranking["in_rule"] == 1]
    assert len(listed) >= 45
    assert listed.mean() >= 0.9


def test_relief_alone_finds_large_changes_among_few_samples():
    data = genes(3, 0, objects=1000)
    data.frame.iloc[:100, 4:] += np.tile([2, -2], 50)[:, None]
    ranking = data.mine(scorers=[{"family": "relief", "distance": [0, 2, 5]}], rule={"resamples": 0}).ranking
    assert len(set(ranking["id"][ranking["in_rule"] == 1]) ^ {f"o{i}" for i in range(100)}) <= 12
