"""Studies that give p-values: simulated ones, separate or sharing samples, and real ones, each left out in turn."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rulemine
from benchmarks.common import options, run_all, show
from benchmarks.panels import result_tables, saved
from rulemine.commands.init.starter import starter_spec

DESIGNS: dict[str, dict[str, Any]] = {
    "separate": {},
    "two share a quarter of their noise": {"overlap": 0.25},
    "two share half": {"overlap": 0.5},
    "two share nine tenths": {"overlap": 0.9},
    "all share a fifth": {"overlap": 0.2, "sharing": 5},
    "all share half": {"overlap": 0.5, "sharing": 5},
}


def _simulated(design: str, seed: int, share: float, **keys: Any) -> tuple[rulemine.Result, pd.Series]:
    tables, side = result_tables(seed, share, **DESIGNS[design])
    with tempfile.TemporaryDirectory() as folder:
        return rulemine.mine({"data": saved(tables, Path(folder), **keys)}, jobs=1), side


def measure_simulated(design: str, seed: int) -> dict[str, Any]:
    result, side = _simulated(design, seed, 0.05)
    real = side[result.ranking.query("in_rule == 1")["id"]] != 0
    return {
        "design": design,
        "precision": real.mean(),
        "recall": real.sum() / (side != 0).sum(),
        "said to share noise": any("taken to share" in warning for warning in result.summary["warnings"]),
        "a rule on noise": _simulated(design, seed, 0)[0].verdict != "no_signal",
        "the same without signs": _simulated(design, seed, 0, sign=None)[0].verdict != "no_signal",
    }


def measure_left_out(left_out: Path, others: list[Path]) -> dict[str, Any]:
    """With the spec that `init` writes. Genes that the series left out did not measure are not judged."""
    listed = rulemine.mine(tomllib.loads(starter_spec(others)), jobs=1).ranking.query("in_rule == 1").set_index("id")
    change = pd.read_csv(left_out, index_col="Symbol")["Log2FC"].reindex(listed.index).dropna()
    same_sign = (np.sign(change) == np.sign(listed["signed_score"][change.index])).mean()
    return {"left_out": left_out.name.partition(".")[0], "size": len(listed), "same_sign": same_sign}


def main() -> None:
    args = options(__doc__, runs=10, data="optional")
    if args.data:
        folder = args.data / "studies" / "five_series"
        series = sorted(folder.glob("GSE*"))
        cases = [(one, [other for other in series if other != one]) for one in series]
        runs = run_all(measure_left_out, cases, args.processes).set_index("left_out")
        show("Each series left out", runs)
        means = pd.read_csv(folder / "peers.csv").groupby("method").mean(numeric_only=True)
        show("The means", pd.concat([runs.mean().to_frame("rulemine").T, means]))
    seeds = range(args.first_seed, args.first_seed + args.runs)
    if seeds:
        runs = run_all(measure_simulated, [(design, seed) for design in DESIGNS for seed in seeds], args.processes)
        show("Five simulated studies", runs.groupby("design", sort=False).mean())


if __name__ == "__main__":
    main()
