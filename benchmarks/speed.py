"""Time and peak memory, beside samr, PyOD and NumPy. Linux only; samr needs `apt install r-cran-samr`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
from threadpoolctl import threadpool_limits

import rulemine
from benchmarks.common import show
from benchmarks.simulate import Simulated, genes, planted_table
from rulemine.stats.bitsets import pack, pair_counts, top_cuts
from rulemine.stats.overlap import overlap_grid

SAMR = """
suppressMessages(library(samr))
folder <- commandArgs(TRUE)[1]
sheet <- read.csv(file.path(folder, "samples.csv"))
x <- as.matrix(read.csv(file.path(folder, "data.csv"), row.names = 1, check.names = FALSE))[, sheet$sample]
input <- list(x = x, y = as.integer(factor(sheet$condition)), logged2 = TRUE)
table <- samr.compute.delta.table(samr(input, resp.type = "Two class unpaired", nperms = 100))
"""
COMPARISONS = ["moderated_t", "welch", "mean_diff", "median_diff", "wilcoxon", "rank_product"]
DIRECTIONS = ["both", "up", "down"]
POOL_100 = [  # the default 40, and 60 on random subsets of the samples
    {"family": "default"},
    *(
        {"family": family, "direction": DIRECTIONS, "features": {"random": 0.7, "count": 5}}
        for family in ["moderated_t", "welch", "mean_diff", "sam"]
    ),
]
POOL_1000 = [
    *POOL_100,
    *({"family": f, "direction": DIRECTIONS, "features": {"random": 0.8, "count": 50}} for f in COMPARISONS),
]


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


def against_samr(folder: Path, data: Path | None) -> str:
    if data is None:
        return "not measured: it needs --data"
    real = (data / "conditions" / "hgu95_latin").absolute()
    files = {"kind": "conditions", "path": str(real / "data.csv"), "samples": str(real / "samples.csv")}
    (folder / "spec.toml").write_text(tomli_w.dumps({"data": files}))
    (folder / "samr.R").write_text(SAMR)
    ours, theirs = run(folder / "spec.toml", 3), process("Rscript", folder / "samr.R", real, repeats=3)
    by_stage("hgu95_latin", folder / "spec.toml")
    return f"{ours.seconds:.1f} s against samr's {theirs.seconds:.1f} s (target: faster)"


def against_floor(*_: Any) -> str:
    data, scores = genes(10, objects=20_000), np.random.default_rng(0).normal(size=(100, 20_000)).astype(np.float32)
    ours = fastest(lambda: data.mine(jobs=2, scorers=POOL_100))
    with ThreadPoolExecutor(2) as threads:
        floor = fastest(lambda: list(threads.map(lambda _: np.sort(scores)[0, 0], range(101))))
    return f"{ours:.1f} s, {ours / floor:.1f} times the floor of {floor:.2f} s (target: 8)"


def against_product(*_: Any) -> str:
    scores = np.random.default_rng(0).normal(size=(100, 20_000)).astype(np.float32)
    cuts = top_cuts(scores, overlap_grid(20_000))
    bitsets, sets = pack(scores, cuts), [(scores >= cut[:, None]).astype(np.float32) for cut in cuts.T]
    with threadpool_limits(1):
        ours, theirs = (
            fastest(lambda: [pair_counts(b) for b in bitsets], 9),
            fastest(lambda: [s @ s.T for s in sets], 9),
        )
    return f"{1000 * ours:.2f} ms, {theirs / ours:.0f} times faster than a matrix product (target: 20)"


def against_pyod(folder: Path, _: Any) -> str:
    spec = written(table(10_000), folder)
    ours = run(spec, 3)
    theirs = process(sys.executable, "-m", "benchmarks.processes", "pyod", folder / "data.csv", repeats=3)
    by_stage("A table of 10,000 x 20", spec)
    return f"{ours.seconds:.1f} s, {ours.seconds / theirs.seconds:.2f} times PyOD's {theirs.seconds:.1f} s (target: 2)"


def tenfold(folder: Path, _: Any) -> str:
    ratios = []
    for name, make in {"genes": lambda n: genes(10, objects=n), "rows": table}.items():
        small, large = (by_stage(f"{n:,} {name}", written(make(n), folder)) for n in (20_000, 200_000))
        time_ratio, memory_ratio = large.seconds / small.seconds, large.gigabytes / small.gigabytes
        ratios.append(f"{name}: {time_ratio:.1f} times the time and {memory_ratio:.1f} times the memory")
    return f"{'; '.join(ratios)} (targets: 12 and 10)"


def million_rows(folder: Path, _: Any) -> str:
    cost = by_stage("1,000,000 x 20", written(table(1_000_000), folder))
    return f"{cost.seconds:.0f} s and {cost.gigabytes:.1f} GB (targets: 300 s and 4 GB)"


def thousand_scorers(folder: Path, _: Any) -> str:
    cost = by_stage("1,000 scorers on 20,000 genes", written(genes(10, objects=20_000), folder, scorers=POOL_1000))
    return f"{cost.seconds:.0f} s and {cost.gigabytes:.1f} GB (targets: 300 s and 4 GB)"


def first_demo(folder: Path, _: Any) -> str:
    empty_cache = f"NUMBA_CACHE_DIR={folder / 'cache'}"
    command = ["env", empty_cache, sys.executable, "-m", "rulemine", "demo", "--out", folder / "demo"]
    first, second = process(*command), process(*command)
    return f"{first.seconds:.0f} s with no kernel compiled (target: 30 s), then {second.seconds:.0f} s"


def help_text(*_: Any) -> str:
    return f"{process(sys.executable, '-m', 'rulemine', '--help', repeats=5).seconds:.2f} s (target: 0.3 s)"


JOBS = [against_samr, against_floor, against_product, against_pyod, tenfold, million_rows, thousand_scorers]
JOBS += [first_demo, help_text]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--only", nargs="+", choices=[job.__name__ for job in JOBS])
    args, lines = parser.parse_args(), []
    for job in JOBS:
        if not args.only or job.__name__ in args.only:
            with tempfile.TemporaryDirectory() as folder:
                lines.append(f"{job.__name__}: {job(Path(folder), args.data)}")
    print(f"\nrulemine {rulemine.__version__} on {os.cpu_count()} cores", *lines, sep="\n")


if __name__ == "__main__":
    main()
