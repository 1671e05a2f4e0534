"""Studies that give p-values and effects: their null, the pooled effect, and what the result says of each."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, norm

import rulemine
from benchmarks.panels import result_tables, saved
from rulemine.commands.init.starter import starter_spec
from rulemine.kinds.studies.p_values import null_correlation
from rulemine.pipeline import read_job

QUICK = {"null": {"samples": 30}}
EFFECTS = {"effect": "log2FoldChange", "error": "lfcSE"}
POOLED = ["effect", "effect_low", "effect_high", "i_squared"]


def mine(tables, folder, spec=None, **keys):
    return rulemine.mine({"data": saved(tables, folder, **keys), **QUICK, **(spec or {})}, jobs=1)


def listed(result):
    return result.ranking.query("in_rule == 1").set_index("id")


@pytest.fixture(scope="module")
def made():
    return result_tables(genes=1500, share=0.08)


@pytest.fixture(scope="module")
def result(made, tmp_path_factory):
    return mine(made[0], tmp_path_factory.mktemp("studies"), **EFFECTS)


def random_effects(effects, errors):
    """DerSimonian and Laird's, for one gene, as a textbook gives it."""
    weights, freedom = errors**-2, len(effects) - 1
    q = np.sum(weights * effects**2) - np.sum(weights * effects) ** 2 / weights.sum()
    tau2 = max(0, (q - freedom) / (weights.sum() - np.sum(weights**2) / weights.sum()))
    mean = np.average(effects, weights=1 / (errors**2 + tau2))
    return [mean, *norm.interval(0.95, mean, np.sum(1 / (errors**2 + tau2)) ** -0.5), max(0, 1 - freedom / q)]


def test_pooled_effects_are_dersimonian_and_lairds(made, result):
    rows = pd.concat(made[0].values()).groupby("gene")
    expected = {gene: random_effects(own["log2FoldChange"].values, own["lfcSE"].values) for gene, own in rows}
    ours = result.ranking.set_index("id").loc[list(expected), POOLED]
    np.testing.assert_allclose(ours, list(expected.values()), rtol=1e-6, atol=1e-9)
    assert list(result.ranking)[-7:] == ["p_value", "q_value", "signed_score", *POOLED]


def test_init_finds_the_error_however_a_table_gives_it(made, tmp_path):
    table = made[0]["study_0"].rename(columns={"log2FoldChange": "logFC", "pvalue": "P.Value"})
    error = table.pop("lfcSE")
    forms = {
        "deseq2": made[0]["study_0"],
        "limma": table.assign(t=table["logFC"] / error),
        "confint": table.assign(
            **{"CI.L": table["logFC"] - 1.959964 * error, "CI.R": table["logFC"] + 1.959964 * error}
        ),
        "no_p": table.drop(columns="P.Value").assign(SE=error),
    }
    saved(forms, tmp_path)
    body = read_job(tomllib.loads(starter_spec([tmp_path / f"{name}.csv" for name in forms]))).dataset.body
    for name in forms:
        np.testing.assert_allclose(body.effects[name], body.effects["deseq2"], rtol=1e-6)
        np.testing.assert_allclose(body.cells()[name], body.cells()["deseq2"], rtol=1e-6)


def test_the_same_samples_twice_do_not_narrow_an_interval(made, result, tmp_path):
    twice = mine(made[0] | {"study_again": made[0]["study_0"]}, tmp_path, **EFFECTS)
    pd.testing.assert_frame_equal(*(run.ranking.set_index("id").sort_index()[POOLED] for run in (result, twice)))


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.3, 0.9])
def test_null_genes_show_the_correlation_of_the_noise_whatever_the_class(correlation):
    z = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 20_000).T
    z[:, :4000] += 5
    assert null_correlation(-np.log10(2 * norm.sf(abs(z))) * np.sign(z))[0, 1] == pytest.approx(correlation, abs=0.03)


def test_separate_studies_find_the_class_with_its_sides_and_true_p_values(made, result):
    side, ranking = made[1], result.ranking.set_index("id")
    found = np.sign(listed(result)["signed_score"]) == side[listed(result).index]
    assert found.mean() >= 0.9
    assert found.sum() >= 0.8 * (side != 0).sum()
    assert kstest(ranking["p_value"][side == 0], "uniform").statistic < 0.06
    assert (side[ranking.query("q_value <= 0.1").index] == 0).mean() < 0.15
    assert any("taken as separate" in warning for warning in result.summary["warnings"])


@pytest.mark.parametrize("sign", ["log2FoldChange", None])
@pytest.mark.parametrize("overlap", [0.25, 0.6, 0.95])
def test_shared_samples_are_no_finding(tmp_path, overlap, sign):
    result = mine(result_tables(share=0, count=3, overlap=overlap)[0], tmp_path, sign=sign)
    assert result.verdict == "no_signal"
    named = any("includes: 'study_0' with 'study_1'." in warning for warning in result.summary["warnings"])
    assert named == (sign is not None and overlap > 0.5)


def test_one_study_alone_fills_no_list(tmp_path):
    tables = result_tables(share=0)[0]
    tables["study_0"].loc[:200, "pvalue"] *= 1e-20
    assert mine(tables, tmp_path).verdict == "no_signal"


def test_reasons_and_losses_follow_the_votes(result):
    rows, passes = listed(result), {}
    for [vote] in result.summary["rule"]["terms"]:
        tests = {test["source"].removeprefix("column:"): test for test in vote["tests"]}
        holds = {n: rows[t["source"]] * np.sign(t["value"]) >= abs(t["value"]) for n, t in tests.items()}
        passes[vote["source"]] = pd.DataFrame(holds), vote["value"]
    for gene, reason in rows["reason"].items():
        own = passes[f"votes:{rows['terms'][gene][0]}"][0].loc[gene]
        assert [f"study_{n}" for n in range(5) if f"study_{n}" in reason] == sorted(own.index[own])
        assert reason.startswith("Up" if rows["signed_score"][gene] > 0 else "Down")
    for number, lost in enumerate(result.scorers["lost_without"]):
        left = [own.drop(columns=f"study_{number}", errors="ignore").sum(axis=1) >= k for own, k in passes.values()]
        assert lost == (~np.any(left, axis=0)).sum()
    assert result.scorers["lost_without"].sum() > 0


def test_the_report_has_a_forest_plot_and_says_what_chance_is(result, cli, tmp_path):
    result.save(tmp_path)
    assert cli("report", tmp_path, "--format", "html").text
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in ("The effect in each study", "Lost without it", "made-up studies", "it is up in at least"):
        assert words in page
    assert "Pooled effect" in cli("explain", tmp_path, result.ranking["id"][0]).text


@rulemine.register
class TwoLabs(rulemine.Family):
    name, kinds, declared, checkable = "two_labs", ("scores",), True, True

    def score(self, view, state):
        return np.abs(view.values[0] + view.values[1])


@pytest.mark.parametrize("others", [[], [{"family": "default"}]])
def test_a_declared_scorer_stands_beside_the_columns_or_in_their_place(made, cli, tmp_path, others):
    result = mine(made[0], tmp_path, {"scorers": [*others, {"family": "two_labs"}]}, **EFFECTS)
    assert (made[1][listed(result).index[:50]] != 0).mean() > 0.9
    assert listed(result)[["reason", "effect"]].notna().all(axis=None)
    result.save(tmp_path / "out")
    assert cli("report", tmp_path / "out", "--format", "html").text
    assert "The effect in each study" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
