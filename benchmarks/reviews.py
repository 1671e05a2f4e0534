"""The review loop, with the truth playing the reviewer one worksheet at a time, beside coniferest's forests."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from benchmarks.common import judge, options, run_all, show
from benchmarks.simulate import planted_table
from rulemine import Result
from rulemine.execution import executor
from rulemine.pipeline import mine_job, read_job
from rulemine.review.verdicts import read_verdicts
from rulemine.spec.model import ReviewSpec

ROUNDS, SIZE, RANDOM = 5, 20, 60
REVIEWERS = 4  # for each simulated table and way of judging


class Loop:
    """A run and its rounds."""

    def __init__(self, spec: dict[str, Any], frame: pd.DataFrame | None, folder: Path) -> None:
        self.job, self.folder = read_job(spec, frame), folder

    def result(self, sheets: list[pd.DataFrame]) -> Result:
        files = [str(self.folder / f"round{place}.csv") for place in range(len(sheets))]
        for file, sheet in zip(files, sheets, strict=True):
            sheet.to_csv(file, index=False)
        spec = self.job.spec.model_copy(update={"review": ReviewSpec(files=files)})
        job = replace(self.job, verdicts=read_verdicts(spec, self.folder, self.job.dataset))
        with executor(1) as workers:
            return Result(mine_job(job, workers))


def filled(sheet: pd.DataFrame, truth: pd.Series) -> pd.DataFrame:
    return sheet.assign(positive=truth.loc[sheet["id"]].to_numpy().astype(int))


def measure_rounds(data: Path) -> dict[str, Any]:
    truth = pd.read_csv(data / "truth.csv", dtype={"id": str}, index_col="id")["positive"]
    with tempfile.TemporaryDirectory() as folder:
        loop = Loop({"data": {"kind": "table", "path": data / "data.csv.gz", "id": "id"}}, None, Path(folder))
        sheets, results = [], []
        for _ in range(ROUNDS + 1):
            results.append(loop.result(sheets))
            sheets.append(filled(results[-1].worksheet(size=SIZE), truth))
    first, last = results[0], results[-1]
    scored = last.score(data / "data.csv.gz").set_index("id").loc[last.ranking["id"], "score"]
    before, after = (judge(result, truth.loc[result.ranking["id"]].to_numpy()) for result in (first, last))
    row = {"set": data.name, "rulemine": sum(sheet["positive"].sum() for sheet in sheets[:ROUNDS])}
    row |= {"no feedback": truth.loc[first.ranking["id"][: ROUNDS * SIZE]].sum()}
    row |= {"F1 before": before["F1"], "F1 after": after["F1"], "precision after": after["precision"]}
    return row | {"Spearman": spearmanr(scored, last.ranking["score"]).statistic}


def measure_coverage(seed: int) -> dict[str, Any]:
    """One reviewer confirms every planted row, and each of the others a random half of them."""
    made, rng = planted_table(seed, rows=3000), np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        loop = Loop({"data": made.data, "seed": seed}, made.frame, Path(folder))
        sheet, covered, widths = loop.result([]).worksheet(size=RANDOM, random=True), [], []
        for share in [1.0] + [0.5] * REVIEWERS:
            truth = made.positive & (rng.random(len(made.positive)) < share)
            result = loop.result([filled(sheet, truth)])
            claim, true = result.summary["rule"]["precision"], judge(result, truth.loc[result.ranking["id"]].to_numpy())
            covered.append(claim["low"] - 1e-4 <= true["precision"] <= claim["high"] + 1e-4)
            widths.append(claim["high"] - claim["low"])
    return {"all confirmed": float(covered[0]), "half rejected": np.mean(covered[1:]), "width": np.mean(widths[1:])}


def main() -> None:
    args = options(__doc__, runs=20, data="optional")
    if args.data:
        root = args.data / "tables"
        peers = pd.read_csv(root / "peers_review.csv", index_col=0).sort_index(key=lambda names: names.str.lower())
        runs = run_all(measure_rounds, [(root / name,) for name in peers.index], args.processes).set_index("set")
        show(f"Positives found in {ROUNDS} rounds of {SIZE}", runs.join(peers))
        found = runs[["rulemine", "no feedback"]].join(peers.drop(columns="best")).div(peers["best"], axis=0)
        halves = {"all": found.mean(), "for tuning": found[::2].mean(), "the others": found[1::2].mean()}
        show("Share of the best possible (target: 0.73)", pd.DataFrame(halves))
        show("Means", runs.mean())
    seeds = range(args.first_seed, args.first_seed + args.runs)
    coverage = run_all(measure_coverage, [(seed,) for seed in seeds], args.processes)
    show(f"The 90% interval after {RANDOM} random reviews covers the precision (target: 0.85)", coverage.mean())


if __name__ == "__main__":
    main()
