"""The spec that `rulemine init` prints."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulemine.commands.init.starter import starter_spec
from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset


@pytest.fixture
def start(write, tmp_path, monkeypatch):
    """Run init on a relative path, save the spec in another folder, and read its data."""

    def start(content, edit=lambda text: text, kind=None):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "specs").mkdir(exist_ok=True)
        text = edit(starter_spec([Path(write(content, "my 'data' é.csv").name)], kind, folder=tmp_path / "specs"))
        spec, folder = load_spec(write(text, "specs/spec.toml"))
        return load_dataset(spec, folder)

    return start


def genes(*samples):
    counts = np.random.default_rng(0).poisson(np.arange(1, 31)[:, None] * 20, (30, len(samples)))
    return pd.DataFrame(counts, pd.Index([f"g{i}" for i in range(30)], name="gene"), samples).to_csv()


def test_a_table_runs_as_it_is_from_any_folder(start, csv):
    dataset = start(csv(**{"id": "aabcdefghijk", "cost (€)": [1, 2], "mixed": [*range(11), "oops"], "city": "xy"}))
    assert (dataset.spec.kind, len(dataset.ids)) == ("table", 12)
    assert [column.name for column in dataset.body.columns] == ["city", "cost (€)", "mixed"]


@pytest.mark.parametrize("first", ["protein", "general_health"])
def test_a_measurement_is_not_taken_for_a_gene_id(start, first):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 5)), columns=[first, "fat", "salt", "sugar", "kcal"])
    assert len(start(frame.to_csv(index=False)).body.columns) == 5


def test_conditions_and_scale_are_guessed_from_the_file(start):
    dataset = start(genes("KO_1", "KO_2", "WT_1", "WT_2"))
    assert (dataset.body.design.conditions, dataset.body.scale, dataset.spec.id) == (("WT", "KO"), "counts", "gene")


def test_a_gene_table_runs_once_its_conditions_are_named(start):
    content = genes("GSM1", "GSM2", "GSM3", "GSM4")
    with pytest.raises(RulemineError, match=r"data\.conditions\.control"):
        start(content)
    named = start(content, lambda text: text.replace("[]", '["GSM[12]"]', 1).replace("[]", '["GSM[34]"]', 1))
    assert named.body.design.labels.tolist() == [0, 0, 1, 1]


def test_p_values_are_ascending(start, csv):
    dataset = start(csv(p_value=[0.1, 0.2], score=[1, 2]))
    assert (dataset.spec.kind, dataset.spec.ascending) == ("scores", ["p_value"])


def test_the_kind_can_be_given(start):
    assert len(start(genes("a1", "a2", "b1", "b2"), kind="table").body.columns) == 4


def test_an_ambiguous_file_gets_its_keys_marked_as_guesses(start, write, csv):
    content = csv(";", **{"15": ["1,234", "2,345"], "60": [1, 2]})
    spec = start(content).spec
    assert (spec.header_row, spec.decimal) == (1, ",")
    assert starter_spec([write(content)]).count("# Check this guess.") == 2


def test_maxquants_table_as_r_writes_it_is_read_by_its_lfq_columns_without_contaminants(write):
    rng, samples = np.random.default_rng(0), ["Ctrl_1", "Ctrl_2", "Bait_1", "Bait_2"]
    frame = pd.DataFrame(
        {"Protein.IDs": [f"P{i:05}" for i in range(40)], "Potential.contaminant": ["+"] * 3 + [""] * 37}
    )
    for quantity in ("iBAQ", "LFQ.intensity"):
        frame[[f"{quantity}.{sample}" for sample in samples]] = rng.lognormal(18, 2, (40, 4)).round()
    sheet = pd.DataFrame({"label": samples, "condition": ["Ctrl", "Ctrl", "Bait", "Bait"]})
    data = write(frame.to_csv(sep="\t", index=False), "proteinGroups.txt")
    text = starter_spec([data], samples=write(sheet.to_csv(index=False), "samples.csv"))
    dataset = load_dataset(*load_spec(write(text, "spec.toml")))
    assert sorted(dataset.body.samples) == sorted(f"LFQ.intensity.{sample}" for sample in samples)
    assert (len(dataset.ids), dataset.body.scale) == (37, "intensity")
