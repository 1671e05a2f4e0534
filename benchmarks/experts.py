"""Panels of experts: simulated ones, and real ones against rank aggregation."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import rulemine
from benchmarks.common import judge, options, peers, run_all, show
from benchmarks.panels import SHIFTS, UPSIDE_DOWN, mixed_panel


def real_panel(folder: Path) -> tuple[dict[str, Any], pd.Series]:
    """The spec, with only the keys that describe the data, and the labels that are known."""
    meta = json.loads((folder / "meta.json").read_text())
    described = {key: meta[key] for key in ("ascending", "signed", "universe") if key in meta}
    data = {"kind": "scores", "path": str(next(folder.glob("data.csv*"))), "id": "id", **described}
    truth = pd.read_csv(folder / "truth.csv", dtype={"id": str}, keep_default_na=False, index_col="id")["positive"]
    return {"data": data}, truth


def measure_real(folder: Path) -> dict[str, Any]:
    spec, truth = real_panel(folder)
    result = rulemine.mine(spec, jobs=1)
    known = result.ranking.set_index("id").loc[truth.index]
    hits, rule = (known["in_rule"] * truth).sum(), result.summary["rule"] or {"basis": "no rule", "size": 0}
    return {
        "dataset": folder.name,
        "basis": rule["basis"],
        "size": rule["size"],
        "AP": average_precision_score(truth, known["score"]),
        "precision": hits / max(known["in_rule"].sum(), 1),
        "F1": 2 * hits / (known["in_rule"].sum() + truth.sum()),
    }


def measure_simulated(seed: int) -> dict[str, Any]:
    data = mixed_panel(seed)
    result = data.mine()
    truth, summary, ranking = data.truth(result), result.summary, result.ranking
    figures = judge(result, truth)
    blind = result.scorers["name"].str.contains("blind")
    turned = result.scorers["name"].str.contains("|".join(UPSIDE_DOWN))
    return {
        "AP": figures["AP"],
        "AP of the best linear score": _best_linear(seed),
        "precision": figures["precision"],
        "recall": figures["recall"],
        "count / true count": summary["positives"]["estimate"] / truth.sum(),
        "weight on blind experts": result.scorers["weight"][blind].sum(),
        "experts wrongly oriented": ((result.scorers["orientation"] == -1) != turned).sum(),
        **_rate_errors(result, ranking, truth),
        "plan less true precision": summary["plan"]["precision"] - figures["precision"],
        "plan less true recall": summary["plan"]["recall"] - figures["recall"],
        "plan less stated precision": summary["plan"]["precision"] - summary["rule"]["precision"]["estimate"],
        "plan less stated recall": summary["plan"]["recall"] - summary["rule"]["recall"]["estimate"],
    }


def _best_linear(seed: int) -> float:
    """With the true shifts as weights, on the scores before they were ranked."""
    data = mixed_panel(seed, ranked=False)
    good = data.frame.filter(like="good")
    return float(
        average_precision_score(data.positive, good @ (SHIFTS * np.where(good.columns.isin(UPSIDE_DOWN), -1, 1)))
    )


def _rate_errors(result: rulemine.Result, ranking: pd.DataFrame, truth: np.ndarray) -> dict[str, float]:
    """The largest error of any voter's stated rates, at its cut in the vote."""
    errors = []
    for test in result.summary["rule"]["terms"][0][0]["tests"]:
        values = ranking[test["source"]].to_numpy()
        passes = values >= test["value"] if test["op"] == ">=" else values <= test["value"]
        stated = result.scorers[result.scorers["name"].str.contains(test["source"].removeprefix("column:"))].iloc[0]
        errors.append((stated["eps_x"] - passes[~truth].mean(), stated["eps_y"] - 1 + passes[truth].mean()))
    eps_x, eps_y = np.abs(errors).max(0)
    return {"largest error of eps_x": eps_x, "largest error of eps_y": eps_y}


def measure_noise(seed: int) -> dict[str, Any]:
    return {"gives a rule": mixed_panel(seed, share=0).mine().verdict != "no_signal"}


def main() -> None:
    args = options(__doc__, runs=10, data="optional")
    seeds = [(seed,) for seed in range(args.first_seed, args.first_seed + args.runs)]
    show("Simulated panels", run_all(measure_simulated, seeds, args.processes).agg(["mean", "min", "max"]).T)
    show("The same without positives", run_all(measure_noise, seeds, args.processes).mean())
    if args.data:
        folder = args.data / "experts"
        panels = [(panel,) for panel in sorted(folder.iterdir()) if panel.is_dir()]
        table = run_all(measure_real, panels, args.processes).set_index("dataset")
        table[["AP of rank product", "AP of RRA"]] = peers(folder, "average_precision")[["rank_product", "rra"]]
        table["F1 of RRA"] = peers(folder, "f1")["rra"]
        table.loc["mean"] = table.drop(columns="size").mean(numeric_only=True)
        show("Real panels", table)


if __name__ == "__main__":
    main()
