"""How far two scorers' top lists overlap, beyond what unrelated lists of the same sizes would."""

from collections.abc import Iterator

import numpy as np

from rulemine.stats.bitsets import geometric_tops, pack, pair_counts, top_cuts

SHORTEST_LIST = 5  # the overlap of shorter lists moves in steps of a quarter or more
_RAREST = 2000  # nor does the grid start below one object in so many, or chance overlaps would be all zeros
_GRID_POINTS = 10  # each costs a pass over all pairs, and neighbouring sizes say much the same


def overlap_grid(objects: int) -> np.ndarray:
    """The list sizes at which overlaps are measured, up to half the objects."""
    return geometric_tops(max(SHORTEST_LIST, objects // _RAREST), max(1, objects // 2), _GRID_POINTS)


def agreement_curves(scores: np.ndarray, tops: np.ndarray) -> Iterator[np.ndarray]:
    """For each n, `[scorer, scorer]` of (overlap − hypergeometric mean) / n, for the sets' real sizes."""
    for cuts in top_cuts(scores, tops).T:
        counts = pair_counts(pack(scores >= cuts[:, None])).astype(np.float32)
        root = np.sqrt(np.diag(counts))
        inverse = 1 / np.maximum(root, 1)
        yield counts * inverse * inverse[:, None] - np.outer(root / scores.shape[1], root)


def agreement(scores: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """The mean of the curves over the grid."""
    return np.asarray(sum(agreement_curves(scores, tops))) / len(tops)
