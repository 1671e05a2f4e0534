"""Simulated panels of experts with known positives. The tests use these too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.simulate import Simulated

SHIFTS = np.linspace(0.9, 1.7, 11)  # of the positives, in standard deviations, for the experts that see them
UPSIDE_DOWN = ["good_01", "good_04", "good_07", "good_10"]


def _panel(columns: dict[str, np.ndarray], positive: np.ndarray, **data: Any) -> Simulated:
    ids = [f"o{i}" for i in range(len(positive))]
    return Simulated(
        pd.DataFrame({"id": ids, **columns}), {"kind": "scores", "id": "id", **data}, pd.Series(positive, ids)
    )


def mixed_panel(seed: int = 0, share: float = 0.06, objects: int = 4000, *, ranked: bool = True) -> Simulated:
    """Ranks with no direction stated: eleven independent experts, four of them upside down, and eight blind ones.

    Three of the blind experts are near-copies of each other.
    """
    rng, positive = np.random.default_rng([seed, 14]), np.arange(objects) < round(share * objects)
    scores = {f"good_{i:02}": rng.normal(size=objects) + shift * positive for i, shift in enumerate(SHIFTS)}
    scores |= {name: -scores[name] for name in UPSIDE_DOWN}
    scores |= {f"blind_{i}": rng.normal(size=objects) for i in range(5)}
    original = rng.normal(size=objects)
    scores |= {f"blind_copy_{i}": original + rng.normal(0, 0.35, objects) for i in range(3)}
    if ranked:
        scores = {name: values.argsort().argsort() + 1 for name, values in scores.items()}
    return _panel(scores, positive)


def studies(
    shifts: Sequence[float], seed: int = 0, share: float = 0.05, objects: int = 2000, *, signed: bool = False
) -> Simulated:
    """Independent studies. If they are `signed`, every other positive goes down."""
    rng, positive = np.random.default_rng([seed, 15]), np.arange(objects) < round(share * objects)
    change = positive * np.where(signed & (np.arange(objects) % 2 == 1), -1, 1)
    scores = {f"study_{i}": rng.normal(size=objects) + shift * change for i, shift in enumerate(shifts)}
    return _panel(scores, positive, signed=["study_*"] if signed else [])


def result_tables(
    seed: int = 0,
    share: float = 0.05,
    genes: int = 2000,
    count: int = 5,
    shift: float = 2.5,
    overlap: float = 0.0,
    sharing: int = 2,
) -> tuple[dict[str, pd.DataFrame], pd.Series]:
    """Tables as DESeq2 writes them, and each gene's true side. The first few share a part `overlap` of their noise."""
    rng, ids = np.random.default_rng([seed, 16]), [f"ENSG{number:011}" for number in range(genes)]
    side = (np.arange(genes) < round(share * genes)) * rng.choice([-1, 1], genes)
    change, common, tables = shift * side * rng.uniform(0.6, 1.4, genes), rng.normal(size=genes), {}
    for study in range(count):
        shared = overlap * (study < sharing)
        z = change + np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.normal(size=genes)
        error = rng.uniform(0.2, 0.4, genes)
        table = pd.DataFrame({"gene": ids, "log2FoldChange": z * error, "lfcSE": error, "pvalue": 2 * norm.sf(abs(z))})
        tables[f"study_{study}"] = table[rng.random(genes) > 0.03].reset_index(drop=True)
    return tables, pd.Series(side, ids)


def saved(tables: dict[str, pd.DataFrame], folder: Path, **keys: Any) -> dict[str, Any]:
    """The `[data]` of a spec for these tables, which are written to the folder. `keys` go into each file's entry."""
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    entry = {"column": "pvalue", "sign": "log2FoldChange", **keys}
    return {"kind": "scores", "files": [{"name": name, "path": folder / f"{name}.csv", **entry} for name in tables]}
