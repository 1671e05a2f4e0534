"""Whether the claims hold on simulated data, and on random splits within one condition of real sets."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import NO_STABILITY, judge, options, run_all, show
from benchmarks.simulate import SHIFTS, genes, two_conditions

DESIGN = ["replicates", "heavy", "correlated"]


def measure(replicates: int, heavy: bool, correlated: bool, share: float, seed: int) -> dict[str, Any]:
    data = genes(replicates, share, seed, heavy=heavy, correlated=correlated)
    result = data.mine(rule=NO_STABILITY)
    rule, count, truth = result.summary["rule"], result.summary["positives"], data.truth(result)
    row = {"replicates": replicates, "heavy": heavy, "correlated": correlated, "share": share, "rule": rule is not None}
    if not share:
        return row
    true, claimed = judge(result, truth), rule is not None and rule["precision"]["estimate"] >= 0.9
    row |= {
        "0.9 claimed": claimed,
        "true precision": true["precision"] if claimed else np.nan,
        "recall": true["recall"],
    }
    row["count within 25%"] = abs((count["estimate"] or 0) / truth.sum() - 1) <= 0.25
    if rule:
        claims = {"precision": (rule["precision"], true["precision"]), "recall": (rule["recall"], true["recall"])}
        for name, (interval, value) in (claims | {"count": (count, truth.sum())}).items():
            row[f"{name} covered"] = float(interval["low"] - 1e-4 <= value <= interval["high"] + 1e-4)
        row["count width"] = (count["high"] - count["low"]) / truth.sum()
    return row


def measure_split(folder: Path, replicates: int, seed: int) -> dict[str, Any]:
    sheet = pd.read_csv(folder / "samples.csv")
    samples = sheet["sample"][sheet["condition"] == sheet["condition"].value_counts().idxmax()]
    values = pd.read_csv(folder / "data.csv")[
        np.random.default_rng(seed).permutation(samples)[: 2 * replicates]
    ].to_numpy()
    counts = bool(np.all(values == values.round()))
    result = two_conditions(values, np.zeros(len(values), bool)).mine(
        data={"values": "counts" if counts else "log"}, rule=NO_STABILITY
    )
    return {"set": folder.name, "replicates": replicates, "rule": result.rule is not None}


def summarise(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    means = runs.groupby(by)[[name for name in runs if name not in (*DESIGN, "share", "rule", "count width")]].mean()
    return means.assign(**{"median count width": runs.groupby(by)["count width"].median()})


def main() -> None:
    args = options(__doc__, runs=50, data="optional")
    seeds = range(args.first_seed, args.first_seed + args.runs)
    runs = run_all(
        measure, list(product(SHIFTS, [False, True], [False, True], [0, 0.01, 0.1, 0.3], seeds)), args.processes
    )
    noise, signal = (
        runs[runs["share"] == 0],
        runs[runs["share"] > 0].astype({"0.9 claimed": float, "count within 25%": float}),
    )
    show("Every cell", summarise(signal, ["share", *DESIGN]))
    show("By the share of positives", summarise(signal, ["share"]))
    show(
        f"A rule on noise; overall {noise['rule'].mean():.3f}",
        noise.groupby(DESIGN)["rule"].mean(),
    )
    if args.data:
        folders = [sheet.parent for sheet in sorted(args.data.glob("conditions/*/samples.csv"))]
        largest = {folder: pd.read_csv(folder / "samples.csv")["condition"].value_counts().max() for folder in folders}
        cases = [
            (folder, n, seed) for folder in folders for n in SHIFTS if 2 * n <= largest[folder] for seed in seeds[:20]
        ]
        splits = run_all(measure_split, cases, args.processes)
        title = f"A rule on a split within one real condition; overall {splits['rule'].sum()} of {len(splits)}"
        show(title, splits.groupby(["set", "replicates"])["rule"].mean())


if __name__ == "__main__":
    main()
