import numpy as np
import pytest
from scipy import stats

from benchmarks.simulate import genes, two_conditions
from rulemine.kinds.experiments.checks import sample_warnings
from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.prepare import prepare
from rulemine.kinds.experiments.residuals import resampled
from rulemine.spec.design import PrepareSpec

QUICK = {"null": {"samples": 30}, "rule": {"resamples": 0}}


def prepared(values, scale="log", blocks=None, **switches):
    labels = np.repeat([0, 1], len(values) // 2)
    data = Measurements(
        values, tuple(f"s{i}" for i in range(len(values))), Design.of_groups(("a", "b"), labels, blocks), scale
    )
    state, steps = prepare(data, PrepareSpec(**switches))
    return state.view(data), " ".join(steps)


def log_values(samples=8, objects=3000):
    rng = np.random.default_rng(0)
    return rng.normal(8, 2, objects) + rng.normal(0, 0.3, (samples, objects))


def design_warnings(view):
    return [note.text for note in sample_warnings(view)]


def change(view):
    return view.values[view.labels == 1].mean(0) - view.values[view.labels == 0].mean(0)


def test_centring_finds_the_unchanged_rows_when_a_third_rise():
    values = log_values() + np.random.default_rng(1).normal(0, 1, (8, 1))
    values[4:, :1000] += 1
    view, steps = prepared(values)
    assert "Centred" in steps
    assert change(view)[1000:].mean() == pytest.approx(0, abs=0.06)
    assert abs(change(view)[1000:].mean() - np.median(change(view))) > 0.1  # what a plain median would leave
    assert prepared(values, centre=False)[0].values == pytest.approx(values, abs=1e-5)


def test_level_samples_are_left_alone():
    view, steps = prepared(log_values())
    assert "Did not centre" in steps
    assert view.values == pytest.approx(log_values(), abs=1e-5)


def test_intensities_equal_their_logarithms():
    assert prepared(2 ** log_values(), "intensity")[0].values == pytest.approx(log_values(), abs=1e-5)


def test_counts_lose_their_library_sizes_and_low_rows_go_unscored():
    rng, depth = np.random.default_rng(0), np.repeat([1, 4], 4)[:, None]
    counts = rng.poisson(depth * rng.lognormal(5, 1, 2000)).astype(float)
    counts[:, 0] = [0, 0, 0, 0, 1, 2, 1, 3]
    view = prepared(counts, "counts", centre=False)[0]
    assert np.isnan(view.values[:, 0]).all()
    assert np.nanmedian(change(view)) == pytest.approx(0, abs=0.02)
    raw = prepared(counts, "counts", centre=False, library_size=False, low_counts=False)[0]
    assert raw.values == pytest.approx(np.log2(counts + 1), abs=1e-5)


def test_a_constant_row_ranks_last_and_a_row_in_one_condition_is_found():
    values = log_values(7, 500).T
    values[:40, 3:] += 2
    values[-1] = 0.1
    values[-2] = [np.nan] * 3 + [12, 12.2, 11.9, 12.1]
    ranking = two_conditions(values, np.arange(500) < 40, first=3).mine(**QUICK).ranking.set_index("id")
    assert ranking.loc["o499", "rank"] == 500
    assert ranking.loc["o498", ["in_rule", "present:a", "present:b"]].tolist() == [1, 0, 4]


def test_blocks_reveal_a_change_that_the_pairs_hide():
    data = genes(5, 0.1, objects=500)
    data.frame.iloc[:, 1:] += np.tile(np.random.default_rng(0).normal(0, 3, (500, 5)), 2)
    pairs = {f"pair {i}": [f"a_{i + 1:02}", f"b_{i + 6:02}"] for i in range(5)}
    result = data.mine(data={"blocks": pairs}, **QUICK)
    assert data.truth(result)[:50].mean() > 0.8
    assert data.mine(**QUICK).rule is None


def test_few_replicates_and_an_outlying_sample_are_warned_of():
    values = log_values()
    assert design_warnings(prepared(values)[0]) == []
    assert "Too few replicates" in design_warnings(prepared(values[:4])[0])[0]
    values[2] += np.random.default_rng(1).normal(0, 1, 3000)
    assert "Outlying sample: 's2'" in design_warnings(prepared(values)[0])[0]


@pytest.mark.parametrize(
    ("wrong", "blocks"), [([], None), ([1], None), ([1, 6], None), ([2, 7], np.tile(np.arange(5), 2))]
)
def test_a_sample_among_the_other_group_is_named(wrong, blocks):
    values, treated = log_values(10), np.arange(10) >= 5
    treated[wrong] = ~treated[wrong]
    values[treated, :200] += np.random.default_rng(1).normal(0, 1, 200)
    notes = design_warnings(prepared(values, blocks=blocks)[0])
    assert sorted(note.split(" is listed")[0] for note in notes) == [f"Possibly mislabelled: 's{i}'" for i in wrong]


def test_one_impossible_count_is_named_and_does_no_harm():
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1, (300, 1)) * np.where((np.arange(300) < 30)[:, None] & (np.arange(8) >= 4), 4, 1)
    data = two_conditions(rng.poisson(means * rng.lognormal(0, 0.2, (300, 8))), np.arange(300) < 30)
    clean = data.mine(data={"values": "counts"}, **QUICK).ranking
    data.frame.loc[100, "a_02"] = 10**12
    result = data.mine(data={"values": "counts"}, **QUICK)
    [warning] = result.summary["warnings"]
    assert "column 'a_02' holds '1000000000000' for 'o100'" in warning
    listed = [set(ranking["id"][ranking["in_rule"] == 1]) for ranking in (clean, result.ranking)]
    assert {f"o{i}" for i in range(30)} <= listed[0] & listed[1]
    assert len(listed[1]) <= 35
    moved = (result.ranking.set_index("id")["log2_change"] - clean.set_index("id")["log2_change"]).abs()
    assert moved.drop("o100").max() < 0.01
    assert moved["o100"] < 0.3
    assert set(result.rule.apply(data.frame).query("in_rule == 1")["id"]) == listed[1]


def test_resampling_keeps_conditions_and_pairs_whole():
    view = prepared(np.arange(1.0, 9)[:, None] + np.zeros(5), blocks=np.tile(np.arange(4), 2))[0]
    picks = np.array([resampled(view, 0, index).values[:, 0] for index in range(200)]).astype(int) - 1
    assert (picks[:, 4:] == picks[:, :4] + 4).all()
    assert stats.chisquare(np.bincount(picks[:, :4].ravel())).pvalue > 0.01


def test_a_gene_with_too_few_counts_says_so_however_low_it_ranks():
    counts = np.random.default_rng(0).poisson(200, (1500, 6))
    counts[:100, 3:] *= 3
    counts[-1] = [0, 1, 0, 2, 3, 1]
    ranking = two_conditions(counts, np.arange(1500) < 100).mine(data={"values": "counts"}, **QUICK).ranking
    assert ranking[["id", "reason"]].iloc[-1].tolist() == [
        "o1499",
        "Not scored: too few counts, under 60 in all samples together.",
    ]
