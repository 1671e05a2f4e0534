"""Writes the simulated studies of this folder."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

GENES, CHANGED = 1500, 90
SHIFTS = {"lab_a": 2.4, "lab_b": 2.2, "lab_c": 2.0, "lab_d": 1.8, "lab_e": 1.6, "lab_f": 0.0}  # in standard errors

folder, rng = Path(__file__).parent, np.random.default_rng(1)
genes = pd.Index([f"gene{number:04}" for number in range(1, GENES + 1)], name="gene")
change = np.zeros(GENES)
change[rng.choice(GENES, CHANGED, replace=False)] = rng.choice([-1, 1], CHANGED)


def write_results(name: str, statistic: np.ndarray, fold_column: str, p_column: str) -> None:
    error = rng.uniform(0.2, 0.4, GENES)
    table = pd.DataFrame({fold_column: statistic * error, p_column: 2 * norm.sf(np.abs(statistic))}, genes)
    if fold_column == "log2FoldChange":  # edgeR gives no error
        table.insert(1, "lfcSE", error)
    table[rng.random(GENES) < 0.03] = np.nan  # too few reads to test
    table.to_csv(folder / f"{name}.csv", float_format="%.3g", na_rep="NA")


statistics = {name: shift * change + rng.normal(size=GENES) for name, shift in SHIFTS.items()}
for name, statistic in statistics.items():
    write_results(name, statistic, "log2FoldChange", "pvalue")
write_results("lab_a_edger", statistics["lab_a"] + rng.normal(0, 0.2, GENES), "logFC", "PValue")
screen = pd.Series(1.8 * np.abs(change) + rng.normal(size=GENES), genes)
(folder / "screen.txt").write_text("\n".join(screen.nlargest(150).index) + "\n")
pd.Series((change != 0).astype(int), genes.rename("id"), name="positive").to_csv(folder / "truth.csv")
