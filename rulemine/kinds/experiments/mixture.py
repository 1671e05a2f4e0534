"""The weights of a mixture whose components are given."""

import numpy as np

_STEPS = 200  # EM has by then settled all that the data determine, and left the rest near the start


def mixture_weights(density: np.ndarray, counts: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The weights of `density[component, cell]` that best explain `counts[cell]`, by EM."""
    weights = start / start.sum()
    for _ in range(_STEPS):
        # einsum, unlike a matrix product, sums in one order whatever the number of threads.
        explained = np.einsum("k,kc->c", weights, density)
        weights = weights * np.einsum("kc,c->k", density, counts / explained) / counts.sum()
    return weights
