"""What makes a job larger, against the same job without it; and how near `check` forecasts each. Linux only."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rulemine
from benchmarks.designs import experiment
from benchmarks.ledgers import ROLES
from benchmarks.simulate import Simulated, genes, two_conditions, wide_table, word_table
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from benchmarks.timing import by_stage, pool, process, run, run_jobs, table, written


def forecast(spec: Path, seconds: float) -> str:
    said = process(sys.executable, "-m", "rulemine", "check", spec).output.decode()
    [expected] = re.findall(r"Expected time: about (\d+) s", said)
    return f"forecast {float(expected) / seconds:.1f} times that"


def ratio(spec: Path, plain: float, target: float, repeats: int = 3) -> str:
    seconds = run(spec, repeats).seconds
    return f"{seconds:.1f} s ({forecast(spec, seconds)}), {seconds / plain:.2f} times {plain:.1f} s (target: {target})"


def unlabelled(frame: pd.DataFrame, **data: Any) -> Simulated:
    return Simulated(frame, data, pd.Series())


def many_columns(folder: Path, _: Any) -> str:
    narrow = run(written(wide_table(columns=100), folder), 2).seconds
    return ratio(written(wide_table(columns=1000), folder), narrow, 8, repeats=2)


def sparse_columns(folder: Path, _: Any) -> str:
    cost = by_stage("2,000 x 1,500 words", spec := written(word_table(), folder))
    return f"{cost.seconds:.0f} s ({forecast(spec, cost.seconds)}) and {cost.gigabytes:.2f} GB (targets: 60 s, 2 GB)"


def designs(folder: Path, _: Any) -> str:
    made = experiment("adjust", objects=20_000)
    made.sheet.assign(pair=np.arange(len(made.sheet)) % 12).to_csv(folder / "samples.csv", index=False)
    data = unlabelled(made.frame, kind="conditions", id="id", samples="samples.csv")
    plain = run(written(data, folder), 3).seconds
    keys = {"blocks": {"block": "pair"}, "covariates": made.keys}
    return "; ".join(f"{name} {ratio(written(data, folder, design=keys[name]), plain, 1.5)}" for name in keys)


def many_levels(folder: Path, _: Any) -> str:
    rng = np.random.default_rng(0)
    values, positive = rng.normal(8, 0.5, (1_000, 100)), np.arange(1_000) < 100
    values[positive, 50:] += 1  # a tenth of the values are then lost
    frame = two_conditions(np.where(rng.random(values.shape) < 0.1, np.nan, values), positive).frame
    batches = {name: [f"b{i % levels}" for i in range(100)] for name, levels in {"few": 5, "many": 50}.items()}
    sheet = pd.DataFrame({"sample": frame.columns[1:], "condition": np.repeat(["a", "b"], 50), **batches})
    sheet.to_csv(folder / "samples.csv", index=False)
    data = unlabelled(frame, kind="conditions", id="id", samples="samples.csv")
    few = run(written(data, folder, design={"adjust": ["few"]}), 2).seconds
    return ratio(written(data, folder, design={"adjust": ["many"]}), few, 10, repeats=1)


def thousand_scorers(folder: Path, _: Any) -> str:
    data = genes(10, objects=20_000)
    default = run(written(data, folder), 3).seconds
    return ratio(written(data, folder, scorers=pool(7, 48)), default, 3, repeats=2)


def million_payments(folder: Path, _: Any) -> str:
    costs = []
    for rows in (100_000, 1_000_000):
        ledger = with_schemes(clean_ledger(rows, 0), rows // 2_000, 0).drop(columns="scheme")
        data = unlabelled(ledger.assign(Category=ledger.Vendor.str[-2:], Date=ledger.Date.astype(str)), kind="table")
        spec = written(data, folder, ledger=ROLES | {"peers": "Category"})
        costs.append(by_stage(f"{rows:,} payments", spec))
    tenth, whole = costs
    return (
        f"{whole.seconds:.0f} s ({forecast(spec, whole.seconds)}) and {whole.gigabytes:.1f} GB, "
        f"{whole.seconds / tenth.seconds:.1f} times a tenth of the rows (targets: 180 s, 4 GB, 12)"
    )


def split_payments(folder: Path, _: Any) -> str:
    """A twentieth of the rows are split in threes, and as many again are parts for one vendor on one day."""
    seconds = {}
    for rows in (20_000, 200_000):
        ledger = with_schemes(clean_ledger(rows, 0), rows // 20, 0, ("split",)).drop(columns="scheme")
        parts = ledger.index[::20]
        ledger.loc[parts, ["Vendor", "Date"]] = ledger.Vendor.mode()[0], ledger.Date.max()
        ledger.loc[parts, "Amount"] = np.linspace(0.8, 0.99, len(parts)) * ROLES["approval_limits"][0]
        spec = written(unlabelled(ledger.assign(Date=ledger.Date.astype(str)), kind="table"), folder, ledger=ROLES)
        with_reports = process(sys.executable, "-m", "rulemine", "run", spec, "--out", folder / "out")
        seconds[rows] = np.array([with_reports.seconds, run(spec).seconds])
    ratios = seconds[200_000] / seconds[20_000]
    return "ten times the rows take {:.1f} times as long with reports, {:.1f} without (target: 12)".format(*ratios)


def review_round(folder: Path, _: Any) -> str:
    data = table(10_000)
    first = run(written(data, folder), 3).seconds
    sheet = rulemine.Result.load(folder / "out").worksheet(size=100)
    sheet.assign(positive=data.positive[sheet["id"]].to_numpy(int)).to_csv(folder / "round.csv", index=False)
    return ratio(written(data, folder, review={"files": ["round.csv"]}), first, 1.3)


def samples_in_rows(folder: Path, _: Any) -> str:
    values, positive = np.random.default_rng(0).normal(8, 0.5, (60_000, 100)), np.arange(60_000) < 6_000
    values[positive, 50:] += 1
    data = two_conditions(values, positive)
    upright = run(written(data, folder), 2).seconds
    turned = data.frame.set_index("id").T.rename_axis("sample").reset_index()
    keys = {"kind": "conditions", "conditions": data.data["conditions"], "layout": "samples_in_rows"}
    return ratio(written(replace(data, frame=turned, data=keys), folder), upright, 1.5, repeats=2)


if __name__ == "__main__":
    run_jobs(
        __doc__,
        [
            many_columns,
            sparse_columns,
            designs,
            many_levels,
            thousand_scorers,
            million_payments,
            split_payments,
            review_round,
            samples_in_rows,
        ],
    )
