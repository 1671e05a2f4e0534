import pytest
from sklearn.metrics import average_precision_score

from benchmarks.simulate import genes

QUICK = {"null": {"samples": 50}, "rule": {"resamples": 0}}
PLAIN = [{"family": family} for family in ("moderated_t", "sam", "wilcoxon")]
ADDED = {
    "junk": [{"family": "random", "draw": list(range(1, 21))}, {"family": "statistic", "statistic": ["sd", "mean"]}],
    "inverted": [{"family": family, "opposite": True} for family in ("moderated_t", "sam", "wilcoxon", "relief")],
    "copies": [{"family": "sam", "fudge": list(range(60, 90))}],
}


@pytest.mark.parametrize("added", ADDED)
@pytest.mark.parametrize("pool", [PLAIN, [{"family": "default"}]], ids=["plain", "default"])
def test_added_scorers_barely_move_the_result(pool, added):
    data = genes(5, 0.1, objects=1000)
    before, after = (data.mine(scorers=scorers, **QUICK) for scorers in (pool, pool + ADDED[added]))
    precision = [average_precision_score(data.truth(r), r.ranking["score"]) for r in (before, after)]
    first, second = (set(r.ranking["id"][r.ranking["in_rule"] == 1]) for r in (before, after))
    assert precision[1] == pytest.approx(precision[0], abs=0.015)
    assert len(first & second) > 0.85 * len(first | second)
    assert not after.scorers.query("selected == 1")["name"].str.contains("random|statistic|opposite").any()
    assert after.scorers["weight"].sum() == pytest.approx(1)
    assert after.scorers["reason"].str.startswith("kept").tolist() == (after.scorers["selected"] == 1).tolist()


def test_a_scorer_that_ignores_the_conditions_gets_no_weight_even_when_it_separates_the_classes():
    data = genes(5, 0.1, objects=500)
    data.frame.iloc[:50, 1:] += 20
    level = data.mine(scorers=[*PLAIN, {"family": "statistic"}], **QUICK).scorers.iloc[-1]
    assert level["weight"] == 0
    assert "ignores the conditions" in level["reason"]


def test_one_sided_scorers_together_cover_rises_and_falls():
    data = genes(5, 0.2, seed=0, objects=600)
    result = data.mine(scorers=[{"family": "moderated_t", "direction": ["up", "down"]}], **QUICK)
    assert (len(result.summary["rule"]["terms"]), result.summary["warnings"]) == (2, [])
    assert result.ranking["in_rule"][data.truth(result)].mean() > 0.7
    assert average_precision_score(data.truth(result), result.ranking["score"]) > 0.9


def test_a_ranking_that_looks_one_way_says_so():
    result = genes(5, 0.2, seed=1, objects=300).mine(scorers=[{"family": "sam", "direction": ["up", "down"]}], **QUICK)
    assert [warning for warning in result.summary["warnings"] if "favours rises" in warning]
