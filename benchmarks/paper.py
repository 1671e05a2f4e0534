"""Table 1 of Cornuéjols and Martin, "Unsupervised one class identification by selecting and combining ..."."""

from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

from benchmarks.common import NO_STABILITY, options, run_all, show
from benchmarks.simulate import PAPER_POOL, paper_experiment

SIGMAS = [1.5, 2.5, 3.5, 4.5]


def measure(method: str, sigma: float, positives: int, seed: int) -> dict[str, Any]:
    data = paper_experiment(sigma, positives, seed)
    result = data.mine(scorers=PAPER_POOL, selection={"method": method}, rule=NO_STABILITY)
    truth, ranking = data.truth(result), result.ranking
    aucs = [roc_auc_score(truth, ranking[name].fillna(-1e30)) for name in ranking if name.startswith("scorer:")]
    selected = {"lowest": min(aucs), "highest": max(aucs), "mean": np.mean(aucs), "selected": len(aucs)}
    return {
        "method": method,
        "sigma": sigma,
        "positives": positives,
        **selected,
        "combined": roc_auc_score(truth, ranking["score"]),
    }


def main() -> None:
    args = options(__doc__, runs=10)
    seeds = range(args.first_seed, args.first_seed + args.runs)
    runs = run_all(measure, list(product(["calibrated", "paper"], SIGMAS, [40, 80, 120, 160], seeds)), args.processes)
    for method, rows in runs.groupby("method"):
        show(
            f"{method}: AUC of the selected scorers, and combined",
            rows.groupby(["sigma", "positives"]).mean(numeric_only=True),
        )
    summary = runs.pivot_table("combined", "method", "sigma")
    minority = runs[runs["positives"] < 160]  # at one half, the class's two ends look alike
    summary.loc["paper, under half positive"] = minority.pivot_table("combined", "method", "sigma").loc["paper"]
    summary.loc["as printed in the paper"] = [1.0, 0.968, 0.893, 0.843]
    summary.loc["limit"] = ndtr(3 / (np.array(SIGMAS) * np.sqrt(0.4)))
    summary.loc["target"] = [0.995, 0.965, 0.90, 0.84]
    show("Combined AUC", summary)
    upside_down = (minority["lowest"] < 0.5).groupby(minority["method"]).mean()
    show("Share of runs, with under half positive, that keep a scorer with an AUC below 0.5", upside_down)


if __name__ == "__main__":
    main()
