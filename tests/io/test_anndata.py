"""AnnData files and objects. On Python 3.11 these run in .ci/check-lowest, which has the extra."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rulemine
from rulemine.commands.init.starter import starter_spec
from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset

anndata = pytest.importorskip("anndata")

GENES = [f"g{i}" for i in range(200)]


def single_cells():
    """Six donors of 40 cells; the first 15 genes are eight times higher in the treated ones."""
    rng = np.random.default_rng(0)
    obs = pd.DataFrame(
        {"donor": np.repeat(list("abcdef"), 40), "condition": np.repeat(["control", "treated"], 120)},
        [f"cell{i}" for i in range(240)],
    ).assign(cell_type=["T", "B"] * 120, depth=rng.random(240))
    means = np.full((240, 200), 0.4)
    means[120:, :15] *= 8
    counts = sparse.csr_matrix(rng.poisson(means).astype(np.float32))
    var = pd.DataFrame({"symbol": [gene.upper() for gene in GENES], "mean": 1.5}, GENES)
    return anndata.AnnData(counts.log1p(), obs, var, layers={"counts": counts})


def read(data, **keys):
    return load_dataset(*load_spec({"data": {"kind": "conditions", "values": "counts", **keys}}), data)


def test_cells_are_summed_by_sample_after_drop(cells):
    data = single_cells()
    dataset = read(data, layer="counts", sum_by=["donor"], drop=[{"column": "cell_type", "in": ["B"]}])
    t_cells = data[data.obs["cell_type"] == "T"]
    assert cells(dataset) == t_cells.to_df("counts").groupby(t_cells.obs["donor"]).sum().T.to_dict()
    assert dataset.body.design.conditions == ("control", "treated")
    assert list(dataset.annotations) == ["symbol"]
    assert dataset.annotations["symbol"].tolist() == [gene.upper() for gene in dataset.ids]
    assert not dataset.warnings


def test_cells_as_replicates_are_refused():
    with pytest.raises(RulemineError, match="look like single cells"):
        read(single_cells(), layer="counts")


def test_init_a_file_and_an_object_give_the_planted_genes(tmp_path, write):
    single_cells().write_h5ad(tmp_path / "cells.h5ad")
    spec = write(starter_spec([tmp_path / "cells.h5ad"]) + "[null]\nsamples = 10\n", "spec.toml")
    result = rulemine.mine(spec, jobs=1)
    assert set(result.ranking["id"][:15]) == set(GENES[:15])
    pd.testing.assert_frame_equal(rulemine.mine(spec, single_cells(), jobs=1).ranking, result.ranking)
    assert result.rule.apply(single_cells())["in_rule"].sum() == result.ranking["in_rule"].sum()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"layer": "count"}, "no layer 'count', only 'X', 'counts'"),
        ({"layer": "counts", "sum_by": ["donors"]}, "Did you mean 'donor'"),
        ({"sum_by": ["donor"]}, "adds up counts"),
    ],
)
def test_keys_that_do_not_fit(keys, message):
    with pytest.raises(RulemineError, match=message):
        read(single_cells(), **keys)
