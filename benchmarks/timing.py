"""What the speed benchmarks share: jobs written to a folder, and timed as whole processes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

import rulemine
from benchmarks.common import show
from benchmarks.simulate import Simulated, planted_table

Job = Callable[[Path, Any], str]  # given an empty folder and that of the real data sets, says what it measured

_FAMILIES = ["moderated_t", "welch", "mean_diff", "sam", "median_diff", "wilcoxon", "rank_product"]


def pool(families: int, subsets: int) -> list[dict[str, Any]]:
    """The default scorers, and so many families in three directions on random subsets of the samples."""
    varied = {"direction": ["both", "up", "down"], "features": {"random": 0.75, "count": subsets}}
    return [{"family": "default"}, *({"family": family, **varied} for family in _FAMILIES[:families])]


@dataclass(frozen=True)
class Cost:
    seconds: float
    output: bytes
    gigabytes: float = np.nan


def process(*command: Any, repeats: int = 1) -> Cost:
    """The fastest of some runs of a whole process."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
        costs.append(Cost(time.perf_counter() - start, output))
    return min(costs, key=lambda cost: cost.seconds)


def fastest(work: Callable[[], Any], repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def written(data: Simulated, folder: Path, **spec: Any) -> Path:
    data.frame.round(5).to_csv(folder / "data.csv", index=False)
    (folder / "spec.toml").write_text(tomli_w.dumps({"data": data.data | {"path": "data.csv"}, **spec}))
    return folder / "spec.toml"


def table(rows: int) -> Simulated:
    data = planted_table(rows=rows)
    return Simulated(data.frame.iloc[:, :21], data.data, data.positive)


def run(spec: Path, repeats: int = 1) -> Cost:
    command = [sys.executable, "-m", "rulemine", "run", spec, "--out", spec.parent / "out", "--format", "none"]
    return process(*command, repeats=repeats)


def by_stage(title: str, spec: Path) -> Cost:
    cost = process(sys.executable, "-m", "benchmarks.processes", "stages", spec)
    stages = pd.DataFrame(json.loads(cost.output), ["seconds", "peak GB"])
    cost = replace(cost, gigabytes=stages.loc["peak GB"].max())
    show(f"{title}: {cost.seconds:.1f} s and {cost.gigabytes:.2f} GB in all", stages)
    return cost


def run_jobs(description: str | None, jobs: Sequence[Job]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--only", nargs="+", choices=[job.__name__ for job in jobs])
    args = parser.parse_args()
    print(f"rulemine {rulemine.__version__} on {os.cpu_count()} cores")
    for job in jobs:
        if not args.only or job.__name__ in args.only:
            with tempfile.TemporaryDirectory() as folder:
                print(f"\n{job.__name__}: {job(Path(folder), args.data)}", flush=True)
