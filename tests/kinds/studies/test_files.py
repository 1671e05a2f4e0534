"""One file for each study, and the spec that `init` writes for them."""

import tomllib

import numpy as np
import pytest

from rulemine import RulemineError
from rulemine.commands.init.studies import studies_part
from rulemine.pipeline import read_job

GENES = [f"g{i}" for i in range(12)]
DESEQ2 = '"","baseMean","log2FoldChange","pvalue"\n"g0",9,-2,0.001\n"g1",9,3,0\n"g2",0,NA,NA\n' + "".join(
    f'"{gene}",9,0.1,0.5\n' for gene in GENES[3:]
)
MAGECK = "id\tneg|score\tpos|score\ng0\t1e-4\t0.99\ng1\t0.99\t0.01\n"


@pytest.fixture
def job(tmp_path):
    def job(*files, **keys):
        entries = []
        for number, (content, entry) in enumerate(files):
            (tmp_path / f"s{number}.txt").write_text(content)
            entries.append({"name": f"s{number}", "path": str(tmp_path / f"s{number}.txt"), **entry})
        return read_job({"data": {"kind": "scores", "files": entries, **keys}})

    return job


def scores(job, name):
    (column,) = [column for column in job.dataset.body.columns if column.name == name]
    return {key: value for key, value in zip(job.dataset.ids, column.values, strict=True) if not np.isnan(value)}


TABLE = (DESEQ2, {"column": "pvalue", "sign": "log2FoldChange"})


def test_a_p_value_takes_the_sign_of_the_change(job):
    read = job(TABLE, (MAGECK, {"column": "pos|score", "down": "neg|score"}), ascending=["s1"])
    assert scores(read, "s0")["g0"] == pytest.approx(-3)
    assert scores(read, "s0")["g1"] > 300
    assert scores(read, "s1") == pytest.approx({"g0": -4, "g1": 2})
    assert (read.dataset.spec.signed, read.dataset.spec.ascending) == (["s0", "s1"], [])


@pytest.mark.parametrize("text", ["g3\ng1\ng7\n", "Gene\r\ng3\r\ng1\r\n\r\ng7", '\ufeff"x"\n"g3"\n"g1"\n"g7"\n"g3"\n'])
def test_ids_alone_are_a_ranking_or_a_set(job, text):
    read = job(TABLE, (text, {}), (text, {"ranked": False}))
    assert scores(read, "s1") == {"g3": 1, "g1": 2, "g7": 3}
    assert scores(read, "s2") == {"g3": 1, "g1": 1, "g7": 1}
    assert read.dataset.spec.ascending == ["s1"]


def test_a_file_with_ids_of_another_kind_gets_a_warning(job):
    read = job(TABLE, ("g1\ng3\n", {}), ("ENSG01\nENSG02\n", {}))
    assert any("s2 has 'ENSG01'" in text for text in read.dataset.warnings)


@pytest.mark.parametrize(
    ("entry", "keys", "message"),
    [
        ({}, {}, "set `column`"),
        ({"column": "pvalue", "ranked": False}, {}, "a set has no score"),
        ({"column": "pvalue", "sign": "logFC"}, {}, "needs the column 'logFC'"),
        ({"column": "pvalue"}, {"universe": 5}, "has 12 objects"),
        ({"column": "log2FoldChange"}, {"signed": ["s0"], "ascending": ["s0"]}, "both data.ascending and data.signed"),
    ],
)
def test_a_spec_that_cannot_be_meant_is_refused(job, entry, keys, message):
    with pytest.raises(RulemineError, match=message):
        job((DESEQ2, entry), **keys)


def test_init_knows_each_tools_table(tmp_path):
    contents = {
        "a/results.csv": DESEQ2,
        "b/results.csv": "gene,logFC,logCPM,PValue,FDR\ng0,-1,5,0.01,0.1\ng1,1,5,0.1,0.1\n",
        "limma.tsv": "logFC\tt\tP.Value\tadj.P.Val\ng0\t-1\t-4\t0.01\t0.1\ng1\t1\t2\t0.1\t0.1\n",
        "screen.gene_summary.txt": MAGECK,
        "hits.txt": "g4\ng5\n",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    keys = tomllib.loads("\n".join(studies_part([tmp_path / name for name in contents]).keys))
    read = read_job({"data": {"kind": "scores", **keys}})
    assert {name: scores(read, name)["g0"] for name in read.dataset.spec.signed} == pytest.approx(
        {"a_results": -3, "b_results": -2, "limma": -2, "screen": -4}
    )
    assert scores(read, "hits") == {"g4": 1, "g5": 2}


def test_a_title_does_not_turn_a_table_into_a_list_of_ids(tmp_path):
    (tmp_path / "titled.csv").write_text("Results of the liver study\n\n" + DESEQ2)
    (entry,) = tomllib.loads("\n".join(studies_part([tmp_path / "titled.csv"]).keys))["files"]
    assert (entry["column"], entry["sign"]) == ("pvalue", "log2FoldChange")


def test_a_list_may_hold_protein_groups(job):
    groups = ["g0;g1", "g8", "g3;g4;g5", "g6;g7"]
    assert scores(job(TABLE, ("\n".join(groups), {})), "s1") == dict(zip(groups, [1, 2, 3, 4], strict=True))
