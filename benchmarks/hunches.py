"""Specs of hunches on real tables, beside a plain sum of surprises; and what 100 reviews add."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import average_precision_score

import rulemine
from benchmarks.common import options, run_all, show
from benchmarks.simulate import noise_table

BUDGET, ROUNDS, SIZE = 100, 4, 25
INDEPENDENT = 10  # hunches on noise


def average_precision(result: rulemine.Result, truth: pd.Series) -> float:
    return float(average_precision_score(truth, result.ranking.set_index("id")["score"][truth.index]))


def measure(path: Path) -> dict[str, Any]:
    spec = tomllib.loads(path.read_text(encoding="utf-8")) | {"rule": {"max_size": BUDGET}}
    data = spec["data"]["path"] = path.parent / spec["data"]["path"]
    truth = pd.read_csv(data.with_name("truth.csv"), dtype={"id": str}, index_col="id")["positive"]
    first = result = rulemine.mine(spec, jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"round{place}.csv" for place in range(ROUNDS)]
        for place, file in enumerate(files):
            sheet = result.worksheet(size=SIZE)
            sheet.assign(positive=truth[sheet["id"]].to_numpy()).to_csv(file, index=False)
            result = rulemine.mine(spec | {"review": {"files": files[: place + 1]}}, jobs=1)
    unreviewed, listed = truth[result.ranking["id"][result.ranking["label"].isna()]], first.ranking["in_rule"]
    return {
        "dataset": path.stem,
        "AP": average_precision(first, truth),
        "size": listed.sum(),
        "top half listed": listed[: listed.sum() // 2].mean(),
        "precision": truth[first.ranking["id"][listed == 1]].mean(),
        "unreviewed rows' AP": average_precision(first, unreviewed),
        "after reviews": average_precision(result, unreviewed),
    }


def measure_noise(seed: int) -> dict[str, Any]:
    data = noise_table(seed, rows=2000, columns=INDEPENDENT)
    columns = list(data.frame.columns[1:])
    data.frame[columns] = data.frame[columns].apply(
        lambda own: own.sample(frac=1, random_state=seed * 99 + columns.index(own.name)).to_numpy()
    )
    scores = [name if place % 2 else f"{name} > 1.5" for place, name in enumerate(columns)]
    reasons = data.mine(scorers=[{"family": "expression", "score": score} for score in scores]).scorers["reason"]
    return {"any is corroborated": reasons.str.contains("beyond chance").any()}


def main() -> None:
    args = options(__doc__, runs=20, data="optional")
    if args.data:
        folder = args.data / "hunches"
        runs = run_all(measure, [(path,) for path in sorted(folder.glob("*.toml"))], args.processes)
        table = runs.set_index("dataset").join(pd.read_csv(folder / "peers.csv", index_col=0))
        show(f"A budget of {BUDGET}, and {ROUNDS * SIZE} reviews", pd.concat([table, table.mean().to_frame("mean").T]))
    seeds = [(seed,) for seed in range(args.first_seed, args.first_seed + args.runs)]
    show(f"{INDEPENDENT} independent hunches on noise", run_all(measure_noise, seeds, args.processes).mean())


if __name__ == "__main__":
    main()
