"""Simulated data with known positives. The tests use these too."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import rulemine

SHIFTS = {3: 4.0, 5: 3.0, 10: 2.0}  # replicates per condition, to the positives' shift in standard deviations

# For `patterned`: five groups in each of three cell types, and four over a time course.
CELL_TYPES: dict[str, list[float]] = {"A": [1, 0, 0, 0, 2], "B": [0, 1, 0, 1, 1], "C": [0, 0, 1, 1, 0]}
TIME_COURSE: dict[str, list[float]] = {
    "t0": [0, 0, 0, 0],
    "t1": [1, 0, 1, -1],
    "t2": [1, 0, 0, -1],
    "t4": [1, 1, 0, -1],
    "t8": [1, 1, 0, 0],
}

PAPER_POOL: list[dict[str, Any]] = [  # 24 scorers, 20 opposites and one random
    {"family": "anova", "opposite": True},
    {"family": "sam", "direction": ["up", "both"], "opposite": True},
    {"family": "mean_diff", "direction": ["up", "both"], "opposite": True},
    {"family": "median_diff", "direction": ["up", "both"], "opposite": True},
    {"family": "mean_diff", "direction": "up", "features": {"random": 0.5, "count": 2}, "opposite": True},
    {"family": "relief", "distance": [0, 1, 2, 5], "neighbors": [1, 3], "opposite": True},
    {"family": "relief", "distance": [3, 4], "neighbors": [2, 5]},
    {"family": "statistic", "statistic": ["sd", "skewness", "range"], "opposite": True},
    {"family": "random"},
]


@dataclass(frozen=True)
class Simulated:
    frame: pd.DataFrame
    data: dict[str, Any]  # the spec's [data]
    positive: pd.Series  # by id

    def mine(self, *, jobs: int = 1, **spec: Any) -> rulemine.Result:
        return rulemine.mine({**spec, "data": self.data | spec.get("data", {})}, self.frame, jobs=jobs)

    def truth(self, result: rulemine.Result) -> np.ndarray:
        """The labels in the order of the result's ranking."""
        return self.positive.loc[result.ranking["id"]].to_numpy()


def _simulated(columns: pd.DataFrame, positive: np.ndarray, **data: Any) -> Simulated:
    ids = [f"o{i}" for i in range(len(columns))]
    return Simulated(columns.assign(id=ids)[["id", *columns]], {"id": "id", **data}, pd.Series(positive, ids))


def two_conditions(values: np.ndarray, positive: np.ndarray, first: int | None = None) -> Simulated:
    """`values[object, sample]`; the `first` samples, by default half, are the reference."""
    first = first or values.shape[1] // 2
    names = [f"{'a' if i < first else 'b'}_{i + 1:02}" for i in range(values.shape[1])]
    return _simulated(
        pd.DataFrame(values, columns=names), positive, kind="conditions", conditions={"a": ["a_*"], "b": ["b_*"]}
    )


def paper_experiment(sigma: float, positives: int, seed: int) -> Simulated:
    rng = np.random.default_rng([seed, positives, round(10 * sigma)])
    values = rng.normal(0, 10, (320, 1)) + rng.normal(0, sigma, (320, 20))
    values[:positives, 10:] += 3
    return two_conditions(values, np.arange(320) < positives)


def genes(
    replicates: int = 5,
    share: float = 0.1,
    seed: int = 0,
    *,
    heavy: bool = False,
    correlated: bool = False,
    objects: int = 2000,
) -> Simulated:
    """Rows of unequal variance; each positive is shifted by some of its own deviations.

    On odd seeds all positives rise; on even seeds half of them fall. Correlated rows share three hidden factors,
    which carry 30% of the variance on average.
    """
    rng = np.random.default_rng([seed, replicates, round(1000 * share), heavy, correlated])
    shape = (objects, 2 * replicates)
    noise = rng.standard_t(4, shape) / np.sqrt(2) if heavy else rng.normal(size=shape)
    if correlated:
        noise = np.sqrt(0.7) * noise + rng.normal(0, np.sqrt(0.1), (objects, 3)) @ rng.normal(size=(3, shape[1]))
    positive = np.arange(objects) < round(share * objects)
    noise[:, replicates:] += (positive * SHIFTS[replicates] * (1 if seed % 2 else rng.choice([-1, 1], objects)))[
        :, None
    ]
    return two_conditions(rng.normal(8, 2, (objects, 1)) + noise * rng.lognormal(-1.2, 0.4, (objects, 1)), positive)


def of_groups(values: np.ndarray, conditions: list[str], positive: np.ndarray) -> Simulated:
    """`values[object, sample]`, with equally many samples of each condition in turn."""
    replicates = values.shape[1] // len(conditions)
    names = [f"{condition}_{i + 1}" for condition in conditions for i in range(replicates)]
    globs = {condition: [f"{condition}_*"] for condition in conditions}
    return _simulated(pd.DataFrame(values, columns=names), positive, kind="conditions", conditions=globs)


def patterned(
    profiles: dict[str, list[float]], seed: int = 0, *, each: int = 80, objects: int = 3000, replicates: int = 3
) -> tuple[Simulated, pd.Series]:
    """Groups of rows that follow `profiles[condition][group]`, times 1 to 2.5 in log2; and each row's group or -1."""
    rng, levels = np.random.default_rng([seed, 16]), np.array(list(profiles.values()), float).T
    group = np.r_[np.repeat(np.arange(len(levels)), each), np.full(objects - each * len(levels), -1)]
    means = np.where(group[:, None] >= 0, levels[group], 0) * rng.uniform(1, 2.5, (objects, 1))
    noise = rng.lognormal(-1.2, 0.3, (objects, 1)) * rng.normal(size=(objects, len(profiles) * replicates))
    values = rng.normal(8, 2, (objects, 1)) + means.repeat(replicates, axis=1) + noise
    data = of_groups(values, list(profiles), group >= 0)
    return data, pd.Series(group, data.positive.index)


def pull_down(
    seed: int = 0, *, binders: int = 100, objects: int = 2000, baits: int = 1, width: float = 1.0, stray: float = 0.01
) -> Simulated:
    """Log2 intensities of three controls and three of each bait, which are lost below each run's limit, and at random.

    Binders are 2 to 8 lower in the controls, where they are therefore often missing.
    """
    rng, samples = np.random.default_rng([seed, 17]), 3 + 3 * baits
    level, positive = rng.normal(25, 2.3, (objects, 1)), np.arange(objects) < binders
    level[positive] += 1
    values = level + rng.lognormal(-1.2, 0.3, (objects, 1)) * rng.normal(size=(objects, samples))
    values[positive, :3] -= rng.uniform(2, 8, (binders, 1))
    limits = rng.normal(22.5, 0.3, samples) + rng.normal(0, width, values.shape)
    values[(values < limits) | (rng.random(values.shape) < stray)] = np.nan
    return of_groups(values, ["Ctrl", *(f"Bait{i + 1}" for i in range(baits))], positive)


def planted_table(seed: int = 0, rows: int = 5000) -> Simulated:
    """Two groups of 2% each, shifted by 2.5 in four columns of their own; ten other columns correlate at 0.7."""
    rng, group = np.random.default_rng([seed, 11]), rows // 50
    values = rng.normal(size=(rows, 30))
    values[:, 8:18] = np.sqrt(0.3) * values[:, 8:18] + np.sqrt(0.7) * rng.normal(size=(rows, 1))
    values[:group, :4] += 2.5
    values[group : 2 * group, 4:8] += 2.5
    names = [f"{'signal' if i < 8 else 'noise'}_{i:02}" for i in range(30)]
    return _simulated(pd.DataFrame(values, columns=names), np.arange(rows) < 2 * group, kind="table")


def noise_table(seed: int = 0, rows: int = 2000, columns: int = 12, *, mixed: bool = False) -> Simulated:
    """Correlated columns and no class. Mixed ones are also skewed, counts, flags, categories and gappy."""
    rng = np.random.default_rng([seed, 12])
    values = rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns)) + rng.normal(size=(rows, columns))
    frame = pd.DataFrame(values / values.std(0), columns=[f"x{i:02}" for i in range(columns)])
    if mixed:
        frame["x00"], frame["x01"] = np.exp(frame["x00"]), np.floor(np.exp(frame["x01"]))
        frame["x02"] = np.where(frame["x02"] > 1, "yes", "no")
        frame["x03"] = rng.permutation(list("abcd"))[np.digitize(frame["x03"], [-0.8, 0.2, 1.2])]
        frame["x04"] = frame["x04"].mask(rng.random(rows) < 0.1)
    return _simulated(frame, np.zeros(rows, bool), kind="table")


def derived_noise(seed: int = 0, rows: int = 2000) -> Simulated:
    """Skewed, correlated columns and no class; the spec derives a difference and a ratio from them."""
    made = noise_table(seed, rows, columns=6)
    skewed = np.exp(made.frame.drop(columns="id"))
    derived = {"gap": {"difference": ["x00", "x01"]}, "rate": {"ratio": ["x02", "x03"]}}
    return _simulated(skewed, np.zeros(rows, bool), kind="table", derived=derived)


def wide_table(seed: int = 0, rows: int = 2000, columns: int = 1000, members: int = 60) -> Simulated:
    """A class that is shifted by 3.5 in the first five columns. The second half of the columns share two factors."""
    rng, half = np.random.default_rng([seed, 14]), columns // 2
    values = rng.normal(size=(rows, columns))
    values[:, -half:] += rng.normal(size=(rows, 2)) @ rng.normal(0, 0.5, (2, half))
    values[:members, :5] += 3.5
    frame = pd.DataFrame(values, columns=[f"x{i:04}" for i in range(columns)])
    return _simulated(frame, np.arange(rows) < members, kind="table")


def word_table(seed: int = 0, rows: int = 2000, columns: int = 1500) -> Simulated:
    """Whether each of many words is in a document, at rates of 0.5% to 4%. There is no class."""
    rng = np.random.default_rng([seed, 15])
    present = rng.random((rows, columns)) < rng.uniform(0.005, 0.04, columns)
    frame = pd.DataFrame(present.astype(int), columns=[f"word{i:04}" for i in range(columns)])
    return _simulated(frame, np.zeros(rows, bool), kind="table")


def tool_scores(seed: int = 0, share: float = 0.0, objects: int = 2000, tools: int = 6) -> Simulated:
    """Tools that share half of their noise, and all see the positives 4 deviations higher."""
    rng, positive = np.random.default_rng([seed, 13]), np.arange(objects) < round(share * objects)
    values = (rng.normal(size=(objects, 1)) + rng.normal(size=(objects, tools))) / np.sqrt(2) + 4 * positive[:, None]
    return _simulated(pd.DataFrame(values, columns=[f"tool_{i}" for i in range(tools)]), positive, kind="scores")
