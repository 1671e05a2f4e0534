"""The ways in which the samples can trade their places in the design."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from math import factorial, prod

import numpy as np

from rulemine.kinds.experiments.design import Design

_ENUMERATED = 5_000  # up to this many arrangements are listed, since drawing would repeat itself
_DRAWS_EACH = 100  # a bound on the draws for one new arrangement, which a quarter of them give at the least
_NEGLIGIBLE = 1e-7  # of a column whose range is one


def sample_orders(design: Design, wanted: int, seed: int) -> tuple[np.ndarray, bool]:
    """Up to `wanted` rows that say whose place each sample takes, and whether they are all there are.

    Each arranges the tested columns in another way. An arrangement that the model itself holds is left out, such as
    the observed split under any naming of its groups: it would carry the whole signal. Two namings of another split
    both count, because one-sided scorers tell them apart.
    """
    cells = np.unique(design.tested[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    basis, ties = design.basis(), np.random.default_rng([seed, 6])
    found: dict[bytes, np.ndarray] = {}
    for arranged in _candidates(cells, design.strata, wanted, np.random.default_rng([seed, 1])):
        # Samples that the tested columns treat alike can differ in their covariates, so they are dealt at random.
        order = np.empty(len(cells), np.int64)
        order[np.lexsort((arranged, design.strata))] = np.lexsort((ties.random(len(cells)), cells, design.strata))
        tested = design.within_blocks(design.tested[order])
        if arranged.tobytes() not in found and np.abs(tested - basis @ (basis.T @ tested)).max() > _NEGLIGIBLE:
            if len(found) == wanted:
                return np.array(list(found.values())), False
            found[arranged.tobytes()] = order
    return np.array(list(found.values())), True


def _candidates(cells: np.ndarray, strata: np.ndarray, wanted: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The cells arranged anew within each stratum, in a random order."""
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    total = prod(factorial(len(own)) // prod(map(factorial, Counter(cells[own]).values())) for own in members)
    choices: Iterator[tuple[np.ndarray, ...]]
    if total <= max(_ENUMERATED, 4 * wanted):
        every = list(product(*(list(_arrangements(cells[own])) for own in members)))
        choices = (every[i] for i in rng.permutation(len(every)))
    else:
        choices = (tuple(rng.permutation(cells[own]) for own in members) for _ in range(_DRAWS_EACH * wanted))
    for parts in choices:
        arranged = np.empty_like(cells)
        arranged[np.concatenate(members)] = np.concatenate(parts)
        yield arranged


def _arrangements(cells: np.ndarray) -> Iterator[np.ndarray]:
    """Every distinct order of the cells."""
    rest = cells[cells != cells[0]]
    for places in combinations(range(len(cells)), len(rest)):
        for arranged in _arrangements(rest) if len(rest) else [rest]:
            order = np.full(len(cells), cells[0])
            order[list(places)] = arranged
            yield order
