"""What the benchmarks share: their options, running many cases, and judging a result against the truth."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import rulemine

NO_STABILITY = {"resamples": 0}  # it changes no figure measured here


def options(description: str | None, *, runs: int | None = None, data: str | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--processes", type=int, default=2)
    if runs:
        parser.add_argument("--runs", type=int, default=runs, help="runs in each cell")
        parser.add_argument("--first-seed", type=int, default=0)
    if data:
        parser.add_argument("--data", type=Path, required=data == "required", help="the folder of real data sets")
    return parser.parse_args()


def run_all(measure: Callable[..., dict[str, Any]], cases: Sequence[tuple[Any, ...]], processes: int) -> pd.DataFrame:
    with ProcessPoolExecutor(processes) as pool:
        return pd.DataFrame(pool.map(measure, *zip(*cases, strict=True)))


def read_truth(folder: Path, result: rulemine.Result) -> np.ndarray:
    return (
        pd.read_csv(folder / "truth.csv", dtype={"id": str}, index_col="id")["positive"]
        .loc[result.ranking["id"]]
        .to_numpy()
    )


def judge(result: rulemine.Result, truth: np.ndarray) -> dict[str, Any]:
    """No rule counts as precision, recall and F1 of 0."""
    chosen, score = result.ranking["in_rule"].to_numpy(), result.ranking["score"]
    hits = (chosen * truth).sum()
    return {
        "AUC": roc_auc_score(truth, score),
        "AP": average_precision_score(truth, score),
        "precision": hits / max(chosen.sum(), 1),
        "recall": hits / truth.sum(),
        "F1": 2 * hits / (chosen.sum() + truth.sum()),
    }


def peers(folder: Path, metric: str) -> pd.DataFrame:
    """`[data set, method]` from the folder's peers.csv."""
    table = pd.read_csv(folder / "peers.csv")
    return table[table["metric"] == metric].pivot(index="dataset", columns="method", values="value")


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)
