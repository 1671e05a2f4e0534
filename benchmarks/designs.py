"""Simulated experiments with covariates, a slope, a contrast or an interaction. The tests use the simulator too."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import rulemine
from benchmarks.common import NO_STABILITY, judge, options, run_all, show

KEYS: dict[str, dict[str, Any]] = {
    "adjust": {"adjust": ["age", "sex"]},
    "slope": {"slope": "dose", "adjust": ["batch"]},
    "contrast": {"contrast": ["b", "a"]},
    "interaction": {"interaction": "time"},
    "repeated": {"block": "subject"},
}
_TESTED, _NUISANCE = 1 / 15, 1 / 5  # the shares of rows that follow each term
_STRENGTH = 5.0  # the tested change, in its own standard errors for a typical row


@dataclass(frozen=True)
class Experiment:
    frame: pd.DataFrame
    sheet: pd.DataFrame
    keys: dict[str, Any]  # the spec's [design]
    positive: pd.Series  # by id

    def mine(self, **spec: Any) -> rulemine.Result:
        with TemporaryDirectory() as folder:
            self.sheet.to_csv(sheet := Path(folder) / "samples.csv", index=False)
            data = {"kind": "conditions", "id": "id", "samples": sheet}
            return rulemine.mine({"design": self.keys, "rule": NO_STABILITY, **spec, "data": data}, self.frame, jobs=1)

    def truth(self, result: rulemine.Result) -> np.ndarray:
        return self.positive.loc[result.ranking["id"]].to_numpy()


def experiment(design: str, seed: int = 0, *, signal: bool = True, objects: int = 3000) -> Experiment:
    """Some rows follow the tested term, and three times as many follow a nuisance that goes together with it."""
    rng = np.random.default_rng([seed, list(KEYS).index(design)])
    sheet, tested, nuisance = _layout(design, rng)
    model = np.column_stack([np.ones(len(sheet)), nuisance, tested])
    error = np.sqrt(np.linalg.inv(model.T @ model)[-1, -1])
    spread = rng.lognormal(-1.2, 0.3, (objects, 1))
    values = rng.normal(8, 2, (objects, 1)) + spread * rng.normal(size=(objects, len(sheet)))
    if design == "repeated":  # three measures of a subject share most of their noise
        values += 2 * spread * rng.normal(size=(objects, len(sheet) // 3)).repeat(3, axis=1)
        error *= np.sqrt(1 + 3 * 2**2)
    share = rng.random(objects)
    positive, disturbed = (share < _TESTED) & signal, share > 1 - _NUISANCE
    values[positive] += _STRENGTH * error * np.exp(-1.2) * np.outer(rng.choice([-1, 1], positive.sum()), tested)
    values[disturbed] += rng.normal(0, 1.5, (disturbed.sum(), nuisance.shape[1])) @ nuisance.T
    names, ids = [f"s{i:02}" for i in range(len(sheet))], [f"o{i}" for i in range(objects)]
    frame = pd.DataFrame(values, columns=names).assign(id=ids)
    return Experiment(frame, sheet.assign(sample=names), KEYS[design], pd.Series(positive, ids))


def _layout(design: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The sheet, the tested term and `[sample, nuisance term]`."""
    if design == "contrast":
        condition = np.repeat(["a", "b", "c"], 5)
        return pd.DataFrame({"condition": condition}), condition == "b", (condition == "c")[:, None]
    second = np.arange(24) >= 12
    sheet = pd.DataFrame({"condition": np.where(second, "b", "a")})
    if design == "adjust":
        age, male = (rng.normal(45, 8, 24) + 16 * second).round(), np.arange(24) % 2 == 0
        return sheet.assign(age=age, sex=np.where(male, "m", "f")), second, np.column_stack([age / 20, male])
    if design == "slope":
        dose = (rng.uniform(0, 10, 24) + 4 * second).round(1)
        return pd.DataFrame({"dose": dose, "batch": np.where(second, "y", "x")}), dose, second[:, None]
    if design == "interaction":
        late = np.arange(24) % 2 == 1
        return sheet.assign(time=np.where(late, "late", "early")), second & late, np.column_stack([second, late])
    return sheet.assign(subject=[f"m{i // 3}" for i in range(24)]), second, np.empty((24, 0))


def measure(design: str, signal: bool, seed: int) -> dict[str, Any]:
    data = experiment(design, seed, signal=signal)
    result = data.mine()
    row = {"design": design, "signal": signal, "no_signal": result.verdict == "no_signal"}
    return row | judge(result, data.truth(result)) if signal else row


def main() -> None:
    args = options(__doc__, runs=10)
    seeds = range(args.first_seed, args.first_seed + args.runs)
    runs = run_all(measure, list(product(KEYS, [True, False], seeds)), args.processes)
    show("With changed rows", runs[runs["signal"]].groupby("design")[["AP", "precision", "recall"]].mean())
    show("With the nuisance alone", runs[~runs["signal"]].groupby("design")["no_signal"].mean())


if __name__ == "__main__":
    main()
