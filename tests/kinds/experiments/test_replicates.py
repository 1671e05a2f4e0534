"""Technical runs of one sample count once."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.designs import Experiment
from rulemine.errors import RulemineError

QUICK = {"null": {"samples": 40}}


def runs(changed):
    """Four animals in each condition, numbered anew in each, and three runs of each animal."""
    rng, positive = np.random.default_rng(0), np.arange(600) < changed
    animals = rng.normal(20, 2, (600, 1)) + rng.normal(0, 0.4, (600, 8)) + 2 * np.outer(positive, np.arange(8) >= 4)
    sheet = pd.DataFrame({"sample": [f"r{i:02}" for i in range(24)], "condition": np.repeat(["a", "b"], 12)})
    frame = pd.DataFrame(animals.repeat(3, axis=1) + rng.normal(0, 0.1, (600, 24)), columns=sheet["sample"])
    ids = [f"o{i}" for i in range(600)]
    sheet["BioReplicate"] = np.arange(24) // 3 % 4 + 1
    return Experiment(frame.assign(id=ids), sheet, {"replicate": "BioReplicate"}, pd.Series(positive, ids))


def test_runs_give_the_result_of_their_means():
    data = runs(changed=30)
    means = data.frame.set_index("id").T.groupby(np.arange(24) // 3).mean().set_axis(data.sheet["sample"][::3]).T
    averaged = replace(data, frame=means.reset_index(), sheet=data.sheet[::3], keys={})
    own, expected = (each.mine(prepare={"centre": False}, **QUICK).ranking.set_index("id") for each in (data, averaged))
    for column in ("log2_change", "scorer:moderated_sam"):
        assert own[column].to_numpy() == pytest.approx(expected.loc[own.index, column].to_numpy(), abs=1e-3)
    assert own["in_rule"][data.positive].sum() >= 27
    assert own["in_rule"][~data.positive].sum() <= 4


def test_differences_between_animals_are_no_finding_and_ignoring_them_is_warned_of():
    data = runs(changed=0)
    assert data.mine(**QUICK).verdict == "no_signal"
    naive = data.mine(design={}, **QUICK)
    assert naive.ranking["in_rule"].sum() > 20
    assert any('set design.replicate = "BioReplicate"' in text for text in naive.summary["warnings"])


def test_one_animal_in_a_condition_is_refused():
    data = runs(changed=0)
    with pytest.raises(RulemineError, match="All runs of 'a' have the same 'BioReplicate'"):
        replace(data, sheet=data.sheet.assign(BioReplicate=[1] * 12 + [1, 2] * 6)).mine()
