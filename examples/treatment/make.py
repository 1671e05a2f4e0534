"""Simulates counts.csv.gz, samples.csv and truth.csv.gz. Run it in this folder."""

import numpy as np
import pandas as pd

GENES, GZIP = 3000, {"method": "gzip", "mtime": 0}

rng = np.random.default_rng(1)
samples = pd.DataFrame(
    {
        "Run": [f"R{number:02}" for number in range(1, 17)],
        "Treatment": ["placebo"] * 8 + ["drug"] * 8,
        "batch": ["spring"] * 6 + ["autumn"] * 2 + ["spring"] * 2 + ["autumn"] * 6,
        "age": rng.integers(25, 70, 16),
    }
)


def changes(share: float) -> np.ndarray:
    """Log2 changes of a share of the genes, from 1.4-fold up and in either direction."""
    return (rng.random(GENES) < share) * rng.choice([-1, 1], GENES) * (0.5 + rng.exponential(0.6, GENES))


truth = pd.DataFrame({"drug": changes(0.06), "batch": changes(0.25), "age": changes(0.05)})
terms = np.array([samples["Treatment"] == "drug", samples["batch"] == "autumn", (samples["age"] - 45) / 45])
means = rng.lognormal(5, 1.5, (GENES, 1)) * rng.uniform(0.6, 1.6, 16) * 2 ** (truth.to_numpy() @ terms)
counts = rng.poisson(means * rng.gamma(25, 1 / 25, means.shape))

ids = pd.Index([f"G{number:04}" for number in range(1, GENES + 1)], name="gene")
pd.DataFrame(counts, ids, samples["Run"]).to_csv("counts.csv.gz", compression=GZIP)
pd.DataFrame({"id": ids, "positive": (truth["drug"] != 0).astype(int)}).to_csv(
    "truth.csv.gz", index=False, compression=GZIP
)
samples.to_csv("samples.csv", index=False)
