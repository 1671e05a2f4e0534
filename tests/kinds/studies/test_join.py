"""Studies' tables as tools write them give the result of clean ones, or a message that names the cause."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from benchmarks.panels import result_tables, saved
from rulemine import RulemineError
from rulemine.commands.init.starter import starter_spec
from rulemine.kinds.studies.ids import common_spelling
from rulemine.pipeline import read_job


@pytest.fixture
def tables():
    return result_tables(share=0.1, genes=400, count=4, shift=4)[0]


def scores(job):
    return pd.DataFrame(job.dataset.body.cells(), job.dataset.ids).sort_index()


def read(tables, folder, data=None, **keys):
    return read_job({"data": saved(tables, folder, **keys) | (data or {})})


def first_spec(tables, folder, *, index=False):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=index)
    return tomllib.loads(starter_spec([folder / f"{name}.csv" for name in tables]))


def said(job, words):
    return [note.text for note in job.notes if words in note.text]


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("ENSG0000000{}", "ENSG0000000{}.12"),
        ("ENSG0000000{}", "ENSG0000000{0}.3|GENE{0}"),
        ("GENE{}", "ENSG0000000{0}_GENE{0}"),
        ("ENSG0000000{}", "gene:ENSG0000000{}"),
        ("NM_00054{}", "NM_00054{}.6"),
        ("AT1G0101{}", "AT1G0101{}.1"),
        ("P0463{}", "sp|P0463{0}|P{0}_HUMAN"),
        ("GENE{}", "Gene{}"),
        ("GENE{}", "GENE{0} (71{0})"),
        ("HLA-{}", "HLA.{}"),
        ("100{}_s_at", "X100{}_s_at"),
        ("715{}", "715{}.0"),
        ("715{}", "715{}_at"),
    ],
)
def test_two_ways_to_write_an_id_are_one(plain, other):
    files = {"a": [other.format(n) for n in range(30)], "b": [plain.format(n) for n in range(5, 35)]}
    spelled = common_spelling(files)
    assert spelled["a"][5:] == spelled["b"][:25] == files["b"][:25]
    assert len({*spelled["a"], *spelled["b"]}) == 35


@pytest.mark.parametrize(
    "files",
    [
        {"a": ["AC012345.1", "TP53", "MYC"], "b": ["AC012345.2", "TP53", "MYC"]},
        {"a": ["Dl", "dl", "w"], "b": ["dl", "w"]},
        {"a": ["ENSG00000001.4", "ENSG00000002.1"], "b": ["ENSG00000001.4"]},
        {"a": [f"{n}_s_at" for n in range(1000, 1040)], "b": [str(n) for n in range(1035, 1100)]},
    ],
)
def test_ids_that_differ_or_already_match_stay_as_typed(files):
    assert common_spelling(files) == files


def test_versions_in_some_files_change_nothing_and_are_told(tables, tmp_path):
    clean = read(tables, tmp_path)
    for version, name in enumerate(["study_0", "study_2"], 1):
        tables[name]["gene"] += f".{version}"
    job = read(tables, tmp_path)
    pd.testing.assert_frame_equal(scores(job), scores(clean))
    assert len(said(job, "respelled")) == 2
    shared = tables["study_1"]["gene"].isin(scores(job).drop(columns="study_1").dropna(how="all").index).sum()
    assert f"{shared} of them in another file" in job.dataset.understood["score study_1"]


def test_row_numbers_are_no_ids(tables, tmp_path):
    clean = scores(read(tables, tmp_path))
    as_r = {
        name: own.sort_values("pvalue")[["log2FoldChange", "lfcSE", "pvalue", "gene"]] for name, own in tables.items()
    }
    spec = first_spec(as_r, tmp_path, index=True)
    pd.testing.assert_frame_equal(scores(read_job(spec)), clean)
    for entry in spec["data"]["files"]:
        assert entry.pop("id") == "gene"
    pd.testing.assert_frame_equal(scores(read_job(spec)), clean)
    tables["study_0"].drop(columns="gene").to_csv(tmp_path / "study_0.csv")
    with pytest.raises(RulemineError, match="only row numbers"):
        read_job(spec)


def test_init_joins_on_the_column_that_the_files_share(tables, tmp_path):
    for number, table in enumerate(tables.values()):
        table.insert(0, "Gene.title", "the protein of " + table["gene"])
        table.insert(0, "ID", [f"{number // 2}{row:04}_at" for row in table.index])  # two platforms
    assert [entry["id"] for entry in first_spec(tables, tmp_path)["data"]["files"]] == ["gene"] * 4


def test_the_best_probe_counts_with_sidaks_correction_and_blank_ids_are_left_out(tables, tmp_path):
    probes = pd.DataFrame({"gene": ["G", "G", "G", "", "---"], "pvalue": [0.5, 0.01, 0.2, 1e-9, 1e-9]})
    probes = probes.assign(log2FoldChange=[1, -2, 1, 3, 3], lfcSE=0.5)
    tables = {name: pd.concat([table, probes]) for name, table in tables.items()}
    job = read(tables, tmp_path)
    assert scores(job).loc["G"].tolist() == pytest.approx([np.log10(1 - 0.99**3)] * 4)
    assert len(scores(job)) == 401
    assert len(said(job, "without an id (2) were left out")) == len(said(job, "several rows for 'G'")) == 4
    kept = scores(read(tables, tmp_path, {"duplicates": "keep"}))
    assert kept.loc["G#2"].tolist() == pytest.approx([-np.log10(0.2)] * 4)
    assert kept.filter(like="study_", axis=0).count(axis=1).tolist() == [1] * 8


def test_an_infinite_change_has_a_side(tables, tmp_path):
    clean = scores(read(tables, tmp_path))
    tables["study_0"].loc[:20, "log2FoldChange"] *= np.inf
    pd.testing.assert_frame_equal(scores(read(tables, tmp_path)), clean)


@pytest.mark.parametrize("others", [["study_3"], ["study_2", "study_3"]])
def test_ids_of_two_kinds_are_refused_with_examples_of_both(tables, tmp_path, others):
    for name in others:
        tables[name].loc[3:, "gene"] = [f"SYM{row}" for row in tables[name].index[3:]]
        tables[name].loc[:2, "pvalue"] = 1
    with pytest.raises(RulemineError, match="only 3 ids in common") as refusal:
        read(tables, tmp_path)
    assert "has 'SYM" in str(refusal.value)
    assert "has 'ENSG" in str(refusal.value)


@pytest.mark.parametrize("turned", [["study_0"], ["study_1", "study_3"]])
def test_studies_the_other_way_round_are_named_and_init_turns_them(tables, tmp_path, turned):
    clean = read(tables, tmp_path)
    assert not said(clean, "other way round")
    for name in turned:
        tables[name]["log2FoldChange"] *= -1
    [warning] = said(read(tables, tmp_path), "reversed = true")
    assert [name for name in tables if name in warning] == turned
    job = read_job(first_spec(tables, tmp_path))
    pd.testing.assert_frame_equal(scores(job), scores(clean))
    assert (np.sign(job.dataset.body.effects[turned[0]][:, 0]) * job.dataset.body.cells()[turned[0]] < 0).sum() == 0


def test_stacked_comparisons_are_refused_by_their_column_or_chosen_by_it(tables, tmp_path):
    clean = scores(read(tables, tmp_path))
    stacked = pd.concat(tables, names=["group"]).reset_index(0)
    data = saved({"all": stacked}, tmp_path, id="gene")
    with pytest.raises(RulemineError, match="the column 'group'"):
        read_job({"data": data})
    with pytest.raises(RulemineError, match="the column 'group'"):
        starter_spec([tmp_path / "all.csv"])
    files = [data["files"][0] | {"name": name, "where": {"group": name}} for name in tables]
    pd.testing.assert_frame_equal(scores(read_job({"data": data | {"files": files}})), clean)
