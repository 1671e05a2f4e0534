"""Simulates counts.csv.gz, samples.csv and truth.csv.gz. Run it in this folder."""

import numpy as np
import pandas as pd

GENES, GZIP = 2000, {"method": "gzip", "mtime": 0}
TYPES = ["Astrocyte", "Microglia", "Neuron"]
PLANTED = {  # the number of genes, and their level in each type
    "unchanged": (1700, [0, 0, 0]),
    "marks neurons": (100, [0, 0, 1]),
    "marks astrocytes": (80, [1, 0, 0]),
    "marks microglia": (70, [0, 1, 0]),
    "marks both glia": (50, [1, 1, 0]),
}

rng = np.random.default_rng(1)
samples = pd.DataFrame(
    [(f"{name[0]}{culture}_{run}", name, f"{name[0]}{culture}") for name in TYPES for culture in "123" for run in "ab"],
    columns=["Run", "CellType", "Culture"],
)
planted = rng.permutation(np.repeat(list(PLANTED), [genes for genes, _ in PLANTED.values()]))
changes = np.array([PLANTED[name][1] for name in planted]) * (1 + rng.exponential(1, (GENES, 1)))
cultures = rng.lognormal(4.5, 1.5, (GENES, 1)) * 2 ** changes.repeat(3, axis=1) * rng.gamma(25, 1 / 25, (GENES, 9))
counts = rng.poisson(cultures.repeat(2, axis=1) * rng.uniform(0.6, 1.6, 18))

ids = pd.Index([f"G{number:04}" for number in range(1, GENES + 1)], name="gene")
pd.DataFrame(counts, ids, samples["Run"]).to_csv("counts.csv.gz", compression=GZIP)
truth = pd.DataFrame({"id": ids, "positive": (planted != "unchanged").astype(int), "planted": planted})
truth.to_csv("truth.csv.gz", index=False, compression=GZIP)
samples.to_csv("samples.csv", index=False)
