"""The changes and moderated t of each design against limma's, on simulated rows of which a third have gaps."""

from pathlib import Path

import pandas as pd
import pytest

import rulemine
from rulemine.kinds.experiments import columns
from rulemine.pipeline import read_job
from rulemine.scorers.scorer import score_all

FOLDER = Path(__file__).parent / "limma"
DESIGNS = {
    "groups": {"condition": "two"},
    "paired": {"condition": "two", "block": "pair"},
    "batch": {"condition": "two", "block": "batch"},
    "adjust": {"condition": "two", "adjust": ["age", "batch"]},
    "contrast": {"condition": "three", "contrast": ["z", "y"], "adjust": ["age"]},
    "slope": {"slope": "age", "adjust": ["batch"]},
    "interaction": {"condition": "two", "interaction": "time"},
    "within_subjects": {"condition": "two", "interaction": "time", "block": "subject"},
    "repeated": {"condition": "two", "block": "subject"},
}


@pytest.mark.parametrize("name", DESIGNS)
def test_each_design_gives_limmas_statistics(name):
    job = read_job(
        {
            "data": {"kind": "conditions", "path": FOLDER / "values.csv", "samples": FOLDER / "samples.csv"},
            "design": DESIGNS[name],
            "prepare": {"centre": False, "trend": False, "gaps": False},
            "null": {"samples": 5},
            "scorers": [{"family": "moderated_t", "direction": "up"}],
        }
    )
    view, body = job.setup.view, job.dataset.body
    t = score_all([job.pool[0].fitted(view, 0)], view)[0]
    found = columns.measured(body, view) | columns.appended(body, view, t)
    expected = pd.read_csv(FOLDER / "expected.csv", index_col="id").loc[job.dataset.ids]
    change = found["log2_slope" if name == "slope" else "log2_change"]
    assert change == pytest.approx(expected[f"{name}:change"].to_numpy(), abs=1e-5)
    # limma divides the scatter of the log variances by one row less, which shows among 80 rows.
    assert t == pytest.approx(expected[f"{name}:t"].to_numpy(), rel=0.01, abs=1e-4)


def test_each_of_several_contrasts_has_limmas_change_and_q_value():
    spec = {
        "data": {"kind": "conditions", "path": FOLDER / "values.csv", "samples": FOLDER / "samples.csv"},
        "design": {"condition": "stage", "contrasts": [["x", "y"], ["z", "x"], ["y", "z"]], "adjust": ["batch"]},
        "prepare": {"centre": False, "trend": False, "gaps": False},
        "null": {"samples": 20},
    }
    ranking = rulemine.mine(spec, jobs=1).ranking
    expected = pd.read_csv(FOLDER / "expected.csv", index_col="id").loc[ranking["id"]]
    for name in ("x-y", "z-x", "y-z"):
        change, q = f"log2_change:{name}", f"q_value:{name}"
        assert ranking[change].to_numpy() == pytest.approx(expected[change].to_numpy(), abs=1e-5)
        assert ranking[q].to_numpy() == pytest.approx(expected[q].to_numpy(), rel=0.05)
    assert expected.filter(like="q_value").min(axis=None) < 0.05
