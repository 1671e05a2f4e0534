"""Time and peak memory, beside samr, PyOD and NumPy. Linux only; samr needs `apt install r-cran-samr`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from threadpoolctl import threadpool_limits

from benchmarks.simulate import genes
from benchmarks.timing import by_stage, fastest, pool, process, run, run_jobs, table, written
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
    ours = fastest(lambda: data.mine(jobs=2, scorers=pool(4, 8)))
    with ThreadPoolExecutor(2) as threads:
        floor = fastest(lambda: list(threads.map(lambda _: np.sort(scores)[0, 0], range(101))))
    return f"{ours:.1f} s, {ours / floor:.1f} times the floor of {floor:.2f} s (target: 8)"


def against_product(*_: Any) -> str:
    scores = np.random.default_rng(0).normal(size=(100, 20_000)).astype(np.float32)
    cuts = top_cuts(scores, overlap_grid(20_000))
    masks = [scores >= cut[:, None] for cut in cuts.T]
    bitsets, sets = list(map(pack, masks)), [mask.astype(np.float32) for mask in masks]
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


def first_demo(folder: Path, _: Any) -> str:
    empty_cache = f"NUMBA_CACHE_DIR={folder / 'cache'}"
    command = ["env", empty_cache, sys.executable, "-m", "rulemine", "demo", "--out", folder / "demo"]
    first, second = process(*command), process(*command)
    return f"{first.seconds:.0f} s with no kernel compiled (target: 30 s), then {second.seconds:.0f} s"


def help_text(*_: Any) -> str:
    return f"{process(sys.executable, '-m', 'rulemine', '--help', repeats=5).seconds:.2f} s (target: 0.3 s)"


if __name__ == "__main__":
    run_jobs(
        __doc__,
        [against_samr, against_floor, against_product, against_pyod, tenfold, million_rows, first_demo, help_text],
    )
