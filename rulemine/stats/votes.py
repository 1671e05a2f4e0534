"""The papers' theory, extended from intersections and unions to the vote "at least k of these N".

An intersection is the vote with k = N, and a union the one with k = 1. For equal, independent experts the number of
votes follows the binomial law. Here each expert has its own rate, and all may share one normal source of noise.
"""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr, ndtri

_NODES = 48  # of the quadrature over the shared noise; they reach far enough for chances of one in a billion
_MOST_SHARED = 0.95  # beyond it the integrand is a step, which the nodes cannot follow


def vote_chances(rates: np.ndarray, shared: float = 0.0) -> np.ndarray:
    """`[N - 1, k - 1]`: the chance that at least k of the first N tests hold.

    `rates` are the tests' own chances, and `shared` is the correlation of the normal variables behind them.
    """
    shared = float(np.clip(shared, 0, _MOST_SHARED))
    noise, weights = hermegauss(_NODES if shared else 1)
    given_noise = ndtr((ndtri(rates)[:, None] + np.sqrt(shared) * noise) / np.sqrt(1 - shared))
    at_least = np.zeros((len(rates) + 1, len(noise)))  # [k, node]
    at_least[0] = 1
    chances = np.empty((len(rates), len(rates)))
    for tests, holds in enumerate(given_noise):
        at_least[1:] += holds * (at_least[:-1] - at_least[1:])
        chances[tests] = at_least[1:] @ weights / weights.sum()
    return chances
