"""Ordinary experiments: small draws judged by the samples left out, and whole ones, beside limma and DESeq2."""

from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import rulemine
from benchmarks.common import NO_STABILITY, options, peers, run_all, show

# Whole experiments: the design, and the length of the list of limma 3.54 (voom) at a false discovery rate of 0.1.
WHOLE: dict[str, tuple[dict[str, Any], int]] = {
    "airway": ({"block": "pair"}, 6566),
    "pasilla": ({"adjust": ["batch"]}, 1612),
    "prostate_adt_paired": ({"block": "pair"}, 6552),
    "yeast_snf2_full": ({}, 5081),
}
_SEEDS = 5


def mine(root: Path, name: str, sheet: Path, values: str, **spec: Any) -> pd.DataFrame:
    [path] = [*root.glob(f"experiments/{name}/data.csv.gz"), *root.glob(f"conditions/{name}/data.csv")]
    data = {"kind": "conditions", "path": path, "samples": sheet, "values": values}
    return rulemine.mine({"data": data, "rule": NO_STABILITY, **spec}, jobs=1).ranking.set_index("id")


def measure(root: Path, case: str, name: str, values: str) -> dict[str, Any]:
    """Half of the rows without a real change have the right sign by luck, so precision is 2 × agreement − 1."""
    folder = root / "replication" / case
    ranking = mine(root, name, folder / "samples.csv", values)
    left_out = pd.read_csv(folder / "left_out.csv.gz", dtype={"id": str}, index_col="id")
    left_out = left_out.reindex(ranking.index, fill_value=0)
    listed, confirmed = ranking["in_rule"] == 1, left_out["confirmed"] == 1
    agrees = (np.sign(ranking["log2_change"]) == left_out["sign"])[listed & (left_out["sign"] != 0)]
    precision, recall = np.maximum(2 * agrees.mean() - 1, 0), listed[confirmed].mean()
    return {
        "case": case,
        "size": listed.sum(),
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if precision + recall > 0 else 0,
        "average_precision": average_precision_score(confirmed, ranking["score"]),
    }


def measure_whole(root: Path, name: str) -> dict[str, Any]:
    (design, limma), sheet = WHOLE[name], root / "experiments" / name / "samples.csv"
    rankings = [mine(root, name, sheet, "counts", design=design, seed=seed) for seed in range(_SEEDS)]
    lists = [ranking[ranking["in_rule"] == 1] for ranking in rankings]
    ids, first = [set(listed.index) for listed in lists], lists[0]
    return {
        "set": name,
        "size": len(first),
        "of limma's": len(first) / limma,
        "rising": (first["log2_change"] > 0).mean(),
        "in the top 1.25 n": (first["rank"] <= 1.25 * len(first)).mean(),
        "least overlap of seeds": min(len(a & b) / max(len(a | b), 1) for a, b in combinations(ids, 2)),
    }


def main() -> None:
    args = options(__doc__, data="required")
    folder = args.data / "replication"
    cases = [(args.data, *case) for case in pd.read_csv(folder / "cases.csv").itertuples(index=False)]
    runs = run_all(measure, cases, args.processes).set_index("case")
    show("Each draw", runs)
    means = {metric: peers(folder, metric).assign(rulemine=runs[metric]).mean() for metric in runs}
    show("Means", pd.DataFrame(means))
    show("Whole experiments", run_all(measure_whole, [(args.data, name) for name in WHOLE], args.processes))
    naive = mine(args.data, "pasilla", args.data / "experiments" / "pasilla" / "samples.csv", "counts")["in_rule"]
    show("pasilla without its batch", pd.Series({"size": naive.sum(), "lists pasilla itself": naive["FBgn0261552"]}))


if __name__ == "__main__":
    main()
