"""Several conditions, and proteins that are on or off: planted patterns, simulated pull-downs and a real one."""

import tomllib
from itertools import combinations, product
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import adjusted_rand_score

import rulemine
from benchmarks.common import NO_STABILITY, judge, options, run_all, show
from benchmarks.simulate import CELL_TYPES, TIME_COURSE, patterned, pull_down
from rulemine.commands.init.starter import starter_spec

LAYOUTS = {
    "cell types, each against each": (CELL_TYPES, {"contrasts": [list(pair) for pair in combinations(CELL_TYPES, 2)]}),
    "cell types, against the first": (CELL_TYPES, {}),
    "time course": (TIME_COURSE, {}),
}
PULL_DOWNS: dict[str, dict[str, Any]] = {
    "one bait": {},
    "three baits": {"baits": 3},
    "sharp limit": {"width": 0.0},
    "a fifth lost at random": {"stray": 0.2},
}
BINDERS = ["TOM1", "USP5", "TNIP1", "USP13", "OPTN", "RNF31", "RBCK1", "SHARPIN", "IKBKG", "WRNIP1"]


def claimed(result: rulemine.Result) -> float | None:
    return result.summary["rule"]["precision"]["estimate"] if result.rule else None


def measure_patterns(layout: str, seed: int) -> dict[str, Any]:
    profiles, design = LAYOUTS[layout]
    data, group = patterned(profiles, seed)
    result = data.mine(design=design, rule=NO_STABILITY)
    ranking = result.ranking.assign(group=group.loc[result.ranking["id"]].to_numpy())
    planted, listed = ranking[ranking["group"] >= 0], ranking[ranking["in_rule"] == 1]
    leading = pd.crosstab(listed["terms"], listed["group"]).idxmax(axis=1)
    return {
        "layout": layout,
        "ARI of the planted": adjusted_rand_score(planted["group"], planted["pattern"]),
        "ARI of the listed": adjusted_rand_score(listed["group"], listed["pattern"]),
        "patterns with a line": leading[leading >= 0].nunique() / planted["group"].nunique(),
        "claimed": claimed(result),
    } | judge(result, data.truth(result))


def measure_pull_down(layout: str, seed: int) -> dict[str, Any]:
    data = pull_down(seed, **PULL_DOWNS[layout])
    result, noise = data.mine(rule=NO_STABILITY), pull_down(seed, binders=0, **PULL_DOWNS[layout])
    row = {"layout": layout, "rule on noise": noise.mine(rule=NO_STABILITY).rule is not None}
    return row | {"claimed": claimed(result)} | judge(result, data.truth(result))


def measure_ubiquitin(folder: Path) -> pd.Series:
    """With the spec that `init` writes."""
    spec = tomllib.loads(starter_spec([folder / "proteinGroups.txt.gz"], samples=folder / "samples.csv"))
    first, second = (rulemine.mine(spec | {"rule": NO_STABILITY, "seed": seed}, jobs=1).ranking for seed in (0, 1))
    own, other = (set(ranking["id"][ranking["in_rule"] == 1]) for ranking in (first, second))
    limma = pd.read_csv(folder / "limma.csv").query("q < 0.01")["id"]
    figures = {
        "size": len(own),
        "share of limma's": limma.isin(own).mean(),
        "known binders": first["Gene.names"][first["in_rule"] == 1].isin(BINDERS).sum(),
        "overlap of two seeds": len(own & other) / len(own | other),
        "largest tie in the top 200": first["score"].head(200).value_counts().max(),
    }
    return pd.Series(figures)


def main() -> None:
    args = options(__doc__, runs=10, data="optional")
    seeds = range(args.first_seed, args.first_seed + args.runs)
    for title, measure, layouts in [
        ("Patterns", measure_patterns, LAYOUTS),
        ("Pull-downs", measure_pull_down, PULL_DOWNS),
    ]:
        runs = run_all(measure, list(product(layouts, seeds)), args.processes)
        show(title, runs.groupby("layout").mean().drop(columns="AUC"))
    if args.data:
        show("ubi_pulldown", measure_ubiquitin(args.data / "experiments" / "ubi_pulldown"))


if __name__ == "__main__":
    main()
