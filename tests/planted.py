"""Small jobs of every kind whose class is too plain to miss, so that tests can count on a rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

import rulemine
from benchmarks import simulate

AMOUNT, REGION = 'amount "net"', "client's region"


@dataclass(frozen=True)
class Case:
    frame: pd.DataFrame
    spec: dict[str, Any]

    def changed(self, **sections: Any) -> "Case":
        """With keys added to the spec's tables, or other entries replaced."""
        merged = {key: self.spec.get(key, {}) | new if isinstance(new, dict) else new for key, new in sections.items()}
        return replace(self, spec=self.spec | merged)

    def mine(self, jobs: int = 1, **options: Any) -> rulemine.Result:
        return rulemine.mine(self.spec, self.frame, jobs=jobs, **options)

    def write(self, folder: Path) -> Path:
        """Write data.csv and spec.toml, and return the spec's path."""
        folder.mkdir(parents=True, exist_ok=True)
        self.frame.to_csv(folder / "data.csv", index=False)
        spec = self.changed(data={"path": "data.csv"}).spec
        (folder / "spec.toml").write_text(tomli_w.dumps(spec), encoding="utf-8")
        return folder / "spec.toml"


def genes() -> Case:
    made = simulate.genes(5, 0.15, seed=2, objects=400)
    frame = made.frame.round(4)
    frame.loc[::17, "a_02"] = frame.loc[::23, "b_07"] = np.nan
    frame.iloc[-1, 1:] = 0.1
    frame["symbol"] = [f"G{i}" for i in range(len(frame))]
    spec = {"data": made.data | {"annotations": ["symbol"]}, "null": {"samples": 40}, "rule": {"resamples": 4}}
    return Case(frame, spec)


def claims() -> Case:
    """Every type of column, with awkward names, gaps, a code for "unknown" and rows to drop."""
    rng, rows = np.random.default_rng(0), 800
    odd = np.arange(rows) < 64
    frame = pd.DataFrame(
        {
            "id": [f"c{i}" for i in range(rows)],
            AMOUNT: (rng.normal(500, 100, rows) + 300 * odd).round(2),
            "dose": (rng.normal(9, 1, rows) - 3 * odd).round(3) / 1e5,
            "age": np.where(rng.random(rows) < 0.05, 0, (rng.normal(50, 8, rows) - 24 * odd).round()),
            "torque": (rng.normal(40, 5, rows) + 12 * odd).round(1),
            "speed": rng.integers(90, 110, rows),
            REGION: np.where(odd, "O'Neill", rng.choice(["north", "south", "O'Neill", "none"], rows)),
            "size": np.where(odd, "L", rng.choice(["S", "M", "L"], rows)),
            "urgent": odd | (rng.random(rows) < 0.3),
            "status": rng.choice(["open", "void"], rows, p=[0.95, 0.05]),
        }
    )
    for name in (AMOUNT, REGION, "torque"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.04)
    data = {
        "kind": "table",
        "id": "id",
        "drop": [{"column": "status", "in": ["void"]}],
        "missing": {"age": [0]},
        "levels": {"size": ["S", "M", "L"]},
        "derived": {"power": {"product": ["torque", "speed"]}},
    }
    scorers = [{"family": name} for name in ("knn", "mahalanobis", "tail", "isolation_forest", "enriched_rules")]
    return Case(frame, {"data": data, "scorers": scorers, "null": {"samples": 20}})


def scores() -> Case:
    made = simulate.tool_scores(share=0.1, objects=600, tools=4)
    frame = made.frame.round(4).assign(
        tool_0=lambda f: -f["tool_0"], tool_1=lambda f: f["tool_1"].mask(f.index % 9 == 0)
    )
    return Case(frame, {"data": made.data | {"ascending": ["tool_0"]}, "null": {"samples": 20}})


def noise() -> Case:
    """No class. Both conditions hold the same values, so that no seed can find one."""
    values = np.random.default_rng(0).normal(8, 1, (100, 4)).round(3)
    made = simulate.two_conditions(np.c_[values, values], np.zeros(100, bool))
    return Case(made.frame, {"data": made.data, "scorers": [{"family": "anova"}], "null": {"samples": 20}})


CASES: dict[str, Callable[[], Case]] = {
    "genes": genes,
    "genes by columns": lambda: genes().changed(rule={"predicates": "columns"}),
    "claims": claims,
    "claims by scorers": lambda: claims().changed(rule={"predicates": "scorers"}),
    "scores": scores,
    "scores by scorers": lambda: scores().changed(rule={"predicates": "scorers"}),
}
KINDS = ["genes", "claims", "scores"]


@cache
def result_of(name: str) -> rulemine.Result:
    """Shared between tests, which must not change it."""
    result = CASES[name]().mine()
    assert result.rule is not None, f"no rule was found in {name}"
    return result


def members(table: pd.DataFrame) -> set[str]:
    return set(table["id"][table["in_rule"] == 1])


def contents(folder: Path) -> dict[str, bytes]:
    """The visible files of a folder."""
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file() and file.name[0] != "."}
