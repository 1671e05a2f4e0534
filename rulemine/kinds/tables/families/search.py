"""Exact nearest neighbours among a few hundred reference rows, by brute force."""

import numpy as np

from rulemine.compiled import kernel

SPARE_CANDIDATES = 6  # sorting a few too many is cheaper than narrowing the bound further
BLOCK_ROWS = 8  # that are compared with the reference together: their sums stay in the cache while it streams past
INFINITY_BITS = 0x7F800000  # the float32 infinity, read as an integer


def nearest(
    points: np.ndarray, reference: np.ndarray, distance: int, count: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Distances to each point's `count` nearest reference rows, nearest first, and those rows' positions.

    One identical reference row is passed over, so that a row gains nothing from being in the reference itself.
    """
    columns = np.array(np.transpose(reference), np.float32, order="C")
    powers = np.empty((len(points), count), np.float32)
    positions = np.empty((len(points), count), np.int32)
    sums = np.empty((BLOCK_ROWS, len(reference)), np.float32)
    _search(points, columns, distance, np.float32(tolerance), sums, sums.view(np.int32), powers, positions)
    return (powers.astype(float) ** (1 / distance) if distance > 1 else powers.astype(float)), positions


@kernel
def _search(
    points: np.ndarray,
    columns: np.ndarray,
    distance: int,
    tolerance: float,
    sums: np.ndarray,
    bits: np.ndarray,
    powers: np.ndarray,
    positions: np.ndarray,
) -> None:
    """`bits` is `sums` read as integers, which sort as non-negative floats do."""
    count = powers.shape[1]
    found = np.empty(sums.shape[1] + 1, np.int32)
    for row in range(len(points)):
        place = row % BLOCK_ROWS
        if place == 0:
            _sum_powers(points[row : row + BLOCK_ROWS], columns, distance, tolerance, sums)
        _smallest(bits[place], count + 1, found)
        skip = 0
        for rank in range(count):
            if skip == 0 and sums[place, found[rank]] == 0:
                skip = 1
                for j in range(len(columns)):
                    if points[row, j] != columns[j, found[rank]]:
                        skip = 0
            positions[row, rank] = found[rank + skip]
            powers[row, rank] = sums[place, found[rank + skip]]


@kernel
def _sum_powers(points: np.ndarray, columns: np.ndarray, distance: int, tolerance: float, sums: np.ndarray) -> None:
    # Each inner loop runs over the reference rows, so it is vectorised without reordering any sum.
    size = sums.shape[1]
    sums[:] = 0
    for j in range(len(columns)):
        for row in range(len(points)):
            value = points[row, j]
            if distance == 0:
                for k in range(size):
                    sums[row, k] += np.float32(abs(value - columns[j, k]) > tolerance)
            elif distance == 1:
                for k in range(size):
                    sums[row, k] += abs(value - columns[j, k])
            elif distance == 2:
                for k in range(size):
                    gap = value - columns[j, k]
                    sums[row, k] += gap * gap
            else:
                for k in range(size):
                    gap = abs(value - columns[j, k])
                    square = gap * gap
                    sums[row, k] += square * (gap if distance == 3 else square if distance == 4 else square * gap)


@kernel
def _smallest(bits: np.ndarray, count: int, found: np.ndarray) -> None:
    """Put the positions of the `count` smallest values at the start of `found`, in order; ties go by position.

    Bisecting for a bound takes vectorised counts only, where a heap would take a mispredicted branch at every step.
    """
    low, high = 0, INFINITY_BITS
    while low < high:
        middle = np.int32((low + high) // 2)
        within = np.int32(0)
        for k in range(len(bits)):
            within = np.int32(within + (bits[k] <= middle))
        if within < count:
            low = int(middle) + 1
        else:
            high = int(middle)
            if within <= count + SPARE_CANDIDATES:
                break
    candidates = 0
    for k in range(len(bits)):
        found[np.uint64(candidates)] = k
        candidates += bits[k] <= high
    for candidate in range(1, candidates):
        position = found[candidate]
        value = bits[np.uint32(position)]
        slot = min(candidate, count)
        while slot > 0 and bits[np.uint32(found[np.uint64(slot - 1)])] > value:
            found[np.uint64(slot)] = found[np.uint64(slot - 1)]
            slot -= 1
        found[slot] = position
