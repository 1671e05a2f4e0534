"""Computed numbers, rounded as the result files show them."""

import numpy as np

_DIGITS = 9  # enough to keep any two float32 scores apart


def published(values: np.ndarray) -> np.ndarray:
    """Computed numbers as the result files show them. Rules test these, so a file and its rule always agree."""
    values = values.astype(float)
    with np.errstate(divide="ignore"):
        exponent = np.clip(np.nan_to_num(_DIGITS - 1 - np.floor(np.log10(np.abs(values)))), -300, 300)
    up, down = 10.0 ** np.maximum(exponent, 0), 10.0 ** np.maximum(-exponent, 0)
    return np.rint(values * up / down) * down / up + 0.0
