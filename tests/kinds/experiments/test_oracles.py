"""Each family for conditions against SciPy, a closed form or a slow twin, with unequal groups and gaps."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.noise import moderated_variance, noise_prior
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.kinds.registry import family_named
from rulemine.scorers.expand import expand
from rulemine.scorers.scorer import score_all
from rulemine.spec.model import ScorerSpec


def view_of(values, sizes, blocks=None):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    names = tuple(f"s{i}" for i in range(len(labels)))
    return ConditionsView(
        np.asarray(values, np.float32), names, Design.of_groups(tuple("abc"[: len(sizes)]), labels, blocks)
    )


def made(sizes=(5, 7), objects=600, gaps=True):
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, objects) + rng.normal(size=(sum(sizes), objects)) * rng.lognormal(0, 0.3, objects)
    values[sizes[0] :, :60] += 2
    if gaps:
        values[0, ::5] = values[-1, ::7] = values[-2, ::3] = np.nan
    return view_of(values, sizes)


def groups(view):
    return [view.values[view.labels == label].astype(float) for label in range(len(view.conditions))]


def scores(view, **block):
    [scorer] = expand([ScorerSpec(**block)], [], "conditions", view, 0, family_named)
    return score_all([scorer.fitted(view, 0)], view)[0]


def close(expected, tolerance=1e-4):
    return pytest.approx(np.asarray(expected), rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("sizes", [(5, 7), (4, 3, 6)])
def test_anova_is_scipys_f(sizes):
    view = made(sizes)
    assert scores(view, family="anova") == close(stats.f_oneway(*groups(view), nan_policy="omit").statistic)


def sam(a, b):
    change = np.nanmean(b, 0) - np.nanmean(a, 0)
    error = change / stats.ttest_ind(b, a, nan_policy="omit").statistic
    return change / (error + np.median(error))


ORACLES = {
    "mean_diff": lambda a, b: np.nanmean(b, 0) - np.nanmean(a, 0),
    "median_diff": lambda a, b: np.nanmedian(b, 0) - np.nanmedian(a, 0),
    "welch": lambda a, b: stats.ttest_ind(b, a, equal_var=False, nan_policy="omit").statistic,
    "wilcoxon": lambda a, b: stats.ranksums(b, a, nan_policy="omit").statistic,
    "sam": sam,
}


@pytest.mark.parametrize("family", ORACLES)
def test_comparisons_in_each_direction(family):
    view = made()
    expected = ORACLES[family](*groups(view))
    for direction, sign in {"up": np.positive, "down": np.negative, "both": np.abs}.items():
        assert scores(view, family=family, direction=direction) == close(sign(expected))


@pytest.mark.parametrize("family", ["mean_diff", "median_diff", "welch", "wilcoxon"])
def test_with_three_conditions_each_is_compared_with_the_reference(family):
    view = made((4, 3, 6))
    reference, *others = groups(view)
    assert scores(view, family=family) == close(np.abs([ORACLES[family](reference, b) for b in others]).max(0))


def test_wilcoxon_corrects_for_ties_as_scipy_does():
    view = made(gaps=False)
    view = replace(view, values=view.values.round())
    p_value = stats.mannwhitneyu(*groups(view), use_continuity=False, method="asymptotic").pvalue
    assert scores(view, family="wilcoxon") == close(stats.norm.isf(p_value / 2))


def test_the_noise_prior_recovers_a_scaled_inverse_chi_square_law():
    rng = np.random.default_rng(0)
    prior = noise_prior(view_of(rng.normal(size=(8, 30_000)) * np.sqrt(0.25 * 6 / rng.chisquare(6, 30_000)), (4, 4)))
    assert (prior["df"], np.exp(prior["log_variance"][0])) == pytest.approx((6, 0.25), rel=0.07)


def test_moderated_t_is_smyths_closed_form():
    view = made(gaps=False)
    (a, b), prior = groups(view), noise_prior(view)
    variance = (prior["df"] * np.exp(prior["log_variance"]) + 5 * a.var(0) + 7 * b.var(0)) / (prior["df"] + 10)
    expected = (b.mean(0) - a.mean(0)) / np.sqrt(variance * (1 / 5 + 1 / 7))
    assert scores(view, family="moderated_t", direction="up") == close(expected)


@pytest.mark.parametrize("least", [0.0, 0.5])
def test_moderated_sam_adds_the_median_error_and_can_subtract_the_least_change(least):
    view = made()
    view = replace(view, design=replace(view.design, least_change=0.5))
    size = scores(view, family="mean_diff")
    error = size / scores(view, family="moderated_t")
    expected = (size - least) / (error + np.median(error))
    assert scores(view, family="moderated_sam", excess=bool(least)) == close(expected)


def test_with_a_trend_the_prior_variance_follows_the_level():
    view = replace(made(gaps=False, objects=2000), trend=True)
    view.values[:] += (view.values - view.values.mean(0)) * view.values.mean(0).clip(0) / 4
    (a, b), prior = groups(view), noise_prior(view)
    assert prior["log_variance"][-1] > prior["log_variance"][0] + 0.5
    expected = np.exp(np.interp(view.values.mean(0), prior["levels"], prior["log_variance"]))
    variance = (prior["df"] * expected + 5 * a.var(0) + 7 * b.var(0)) / (prior["df"] + 10)
    assert view.shared(moderated_variance, prior) == close(variance)


def test_pairs_give_the_paired_t_squared():
    view = made((6, 6), gaps=False)
    pair = np.random.default_rng(1).normal(0, 5, (6, view.size))
    view = view_of(view.values + np.tile(pair, (2, 1)), (6, 6), blocks=np.tile(np.arange(6), 2))
    assert scores(view, family="anova") == close(stats.ttest_rel(*groups(view)).statistic ** 2, 1e-3)


def test_rank_product_is_the_geometric_mean_of_scipys_ranks():
    view = made(gaps=False)
    a, b = groups(view)
    ranks = stats.rankdata(a.mean(0) - b).reshape(b.shape) / b.size
    assert scores(view, family="rank_product", direction="up") == close(-np.log(stats.gmean(ranks)), 0.03)


def test_presence_is_the_root_of_scipys_chi_square():
    view = made()
    view.values[:4, :20] = np.nan
    rows = np.flatnonzero(np.isnan(view.values).any(0))[:60]
    tables = [[[np.isnan(g[:, i]).sum(), np.isfinite(g[:, i]).sum()] for g in groups(view)] for i in rows]
    expected = [stats.chi2_contingency(table, correction=False).statistic for table in tables]
    assert scores(view, family="presence")[rows] ** 2 == close(expected)


def slow_relief(view, power, neighbors):
    x, labels = view.values.astype(float), view.labels
    weights = np.zeros(view.size)
    for s in range(len(x)):
        gaps = np.abs(x - x[s])
        distance = (gaps > x.std(0)).sum(1) if power == 0 else (gaps**power).sum(1)
        for label in set(labels):
            near = [t for t in np.argsort(distance, kind="stable") if t != s and labels[t] == label][:neighbors]
            share = -1 if label == labels[s] else np.sum(labels == label) / np.sum(labels != labels[s])
            weights += share * gaps[near].mean(0) / (np.ptp(x, axis=0) + np.median(np.ptp(x, axis=0))) / len(x)
    return weights - weights.mean()


@pytest.mark.parametrize(("distance", "neighbors"), [(0, 1), (1, 3), (2, 1), (3, 2), (4, 5), (5, 3)])
def test_relief_equals_a_slow_twin(distance, neighbors):
    view = made((4, 3, 6), gaps=False)
    expected = slow_relief(view, distance, neighbors)
    assert scores(view, family="relief", distance=distance, neighbors=neighbors) == close(expected)


def test_empirical_bayes_ranks_as_well_as_the_true_likelihood_ratio():
    rng, positive = np.random.default_rng(0), np.arange(6000) < 600
    values = rng.normal(size=(10, 6000))
    values[5:] -= 1.6 * positive
    view = view_of(values, (5, 5))
    best = roc_auc_score(positive, values[:5].mean(0) - values[5:].mean(0))
    assert roc_auc_score(positive, scores(view, family="empirical_bayes")) > best - 0.015
    assert roc_auc_score(positive, scores(view, family="moderated_t")) < best - 0.025  # it does not learn the sign
    mirrored = view_of(-values, (5, 5))
    [scorer] = expand([ScorerSpec(family="empirical_bayes", symmetric=True)], [], "conditions", view, 0, family_named)
    fitted = [scorer.fitted(view, 0)]
    assert score_all(fitted, view) == close(score_all(fitted, mirrored))


@pytest.mark.parametrize("family", ["anova", "sam", "welch", "moderated_t", "empirical_bayes"])
def test_a_row_that_is_constant_within_each_condition_scores_high_and_finite(family):
    view = made(gaps=False)
    view.values[:, -1] = 5 + 4 * view.labels
    found = scores(view, family=family)
    assert np.isfinite(found[-1])
    assert found[-1] >= np.quantile(found, 0.99)
