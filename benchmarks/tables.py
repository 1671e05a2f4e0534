"""Tables and ready-made scores: real sets beside PyOD and PyThresh, seeds, planted classes, noise and width."""

from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import rulemine
from benchmarks.common import judge, options, peers, read_truth, run_all, show
from benchmarks.simulate import (
    Simulated,
    derived_noise,
    noise_table,
    planted_table,
    tool_scores,
    wide_table,
    word_table,
)

METRICS = {"AUC": "roc_auc", "AP": "average_precision", "F1": "f1"}
NOISE_ROWS = (300, 1000, 3000)
SEEDS = range(3)


def heavy_tailed(data: Simulated) -> Simulated:
    """The same ranks, with the tails of Student's t on two degrees of freedom."""
    columns = data.frame.drop(columns="id")
    heavy = {str(name): stats.t.ppf(stats.norm.cdf(values), 2) for name, values in columns.items()}
    return Simulated(data.frame.assign(**heavy), data.data, data.positive)


NOISE: dict[str, Callable[[int, int], Simulated]] = {
    "table": noise_table,
    "table, heavy tails": lambda seed, rows: heavy_tailed(noise_table(seed, rows)),
    "table, categories and gaps": partial(noise_table, mixed=True),
    "table, skewed, with derived columns": derived_noise,
    "scores": lambda seed, rows: tool_scores(seed, objects=rows),
    "scores, heavy tails": lambda seed, rows: heavy_tailed(tool_scores(seed, objects=rows)),
}


WIDE: dict[str, Callable[[], Simulated]] = {
    "100 columns": partial(wide_table, columns=100),
    "1,000 columns": partial(wide_table, columns=1000),
    "1,500 words, no class": word_table,
}


def mine_folder(folder: Path, seed: int = 0, **keys: Any) -> rulemine.Result:
    data = {"kind": "table", "path": next(folder.glob("data.csv*")), "id": "id", **keys}
    return rulemine.mine({"data": data, "seed": seed}, jobs=1)


def measure_real(folder: Path) -> dict[str, Any]:
    result = mine_folder(folder)
    rule = result.summary["rule"] or {"basis": "no rule", "terms": [], "size": 0}
    shape = {"basis": rule["basis"], "predicates": sum(map(len, rule["terms"])), "size": rule["size"]}
    return {"set": folder.name} | shape | judge(result, read_truth(folder, result))


def measure_seed(folder: Path, seed: int) -> dict[str, Any]:
    result = mine_folder(folder, seed)
    listed = set(result.ranking["id"][result.ranking["in_rule"] == 1])
    return {"verdict": result.verdict, "size": len(listed), "listed": listed} | judge(
        result, read_truth(folder, result)
    )


def show_seeds(folder: Path, processes: int) -> None:
    runs = run_all(measure_seed, [(folder, seed) for seed in SEEDS], processes)
    overlap = min(len(a & b) / max(len(a | b), 1) for a, b in combinations(runs.pop("listed"), 2))
    show(f"{folder.name} by seed; the least overlap (Jaccard) of two lists is {overlap:.3f}", runs)


def show_steering(folder: Path) -> None:
    result = mine_folder(folder, suspect={"T3": "low"})
    truth = read_truth(folder, result)
    show(
        f"{folder.name} with T3 suspected low", pd.Series({"in the top 100": truth[:100].sum()} | judge(result, truth))
    )


def measure_wide(name: str) -> dict[str, Any]:
    data, start = WIDE[name](), process_time()
    result = data.mine()
    figures = {"table": name, "CPU seconds": process_time() - start, "verdict": result.verdict}
    return figures | {"F1": judge(result, data.truth(result))["F1"] if data.positive.any() else np.nan}


def measure_planted(seed: int) -> dict[str, Any]:
    data = planted_table(seed)
    result = data.mine()
    true, rule = judge(result, data.truth(result)), result.summary["rule"]
    return {
        "claimed": rule["precision"]["estimate"] if rule else 0,
        "precision": true["precision"],
        "recall": true["recall"],
        "names a noise column": float(rule is not None and "noise" in rule["text"]),
    }


def measure_noise(kind: str, seed: int) -> dict[str, Any]:
    verdict = NOISE[kind](seed, NOISE_ROWS[seed % len(NOISE_ROWS)]).mine().verdict
    return {"kind": kind, "no_signal": verdict == "no_signal"}


def real_sets(root: Path, processes: int) -> pd.DataFrame:
    folders = sorted((truth.parent for truth in root.glob("*/truth.csv")), key=lambda folder: folder.name.lower())
    return run_all(measure_real, [(folder,) for folder in folders], processes).set_index("set")


def beside_peers(runs: pd.DataFrame, root: Path) -> pd.DataFrame:
    means = pd.DataFrame({name: peers(root, metric).loc[runs.index].mean() for name, metric in METRICS.items()})
    return pd.concat([runs[list(METRICS)].mean().to_frame("rulemine").T, means])


def main() -> None:
    args = options(__doc__, runs=40, data="optional")
    if args.data:
        root = args.data / "tables"
        runs = real_sets(root, args.processes)
        show("Each set", runs)
        show("Mean over all sets", beside_peers(runs, root))
        show("The sets that the defaults were tuned on", beside_peers(runs[::2], root))
        show("The other sets", beside_peers(runs[1::2], root))
        show("Named tables", real_sets(args.data / "named", args.processes))
        show_steering(args.data / "named" / "thyroid_sick")
        show_seeds(args.data / "ledgers" / "nsl_kdd", args.processes)
    seeds = range(args.first_seed, args.first_seed + args.runs)
    planted = run_all(measure_planted, [(seed,) for seed in seeds[: int(np.ceil(args.runs / 2))]], args.processes)
    title = f"Planted classes, {len(planted)} runs (targets: precision 0.9, recall 0.7, no noise column)"
    show(title, planted.agg(["mean", "min", "max"]))
    noise = run_all(measure_noise, list(product(NOISE, seeds)), args.processes)
    show(f"no_signal on correlated noise, {args.runs} runs each (target: 0.95)", noise.groupby("kind").mean())
    show("Wide tables of 2,000 rows", run_all(measure_wide, [(name,) for name in WIDE], 1).set_index("table"))


if __name__ == "__main__":
    main()
