"""Computed numbers, rounded as the result files show them."""

import numpy as np

_DIGITS = 9  # enough to keep any two float32 scores apart
_REACH = 300  # powers of ten that a float holds
_POWERS = 10.0 ** np.arange(_REACH + 1)


def published(values: np.ndarray) -> np.ndarray:
    """Computed numbers as the result files show them. Rules test these, so a file and its rule always agree."""
    values = values.astype(float)
    with np.errstate(divide="ignore"):
        magnitude = np.floor(np.log10(np.abs(values)))
    exponent = np.fmax(np.fmin(_DIGITS - 1 - magnitude, _REACH), -_REACH).astype(np.intp)
    up, down = _POWERS.take(exponent, mode="clip"), _POWERS.take(-exponent, mode="clip")
    return np.rint(values * up / down) * down / up + 0.0
