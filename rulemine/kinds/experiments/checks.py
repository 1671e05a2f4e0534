"""What could be wrong with the samples: too few, one far from its replicates, or one among another group."""

from itertools import combinations

import numpy as np

from rulemine.errors import listing
from rulemine.kinds.experiments.linear import least_squares
from rulemine.kinds.experiments.noise import expected_variance, moderated_variance, noise_prior
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.kinds.experiments.residuals import leverages, residuals
from rulemine.notes import Note

_FEW_REPLICATES = 3  # two can be regrouped in too few ways to measure chance
_FEWEST_ROWS = 50  # with fewer, a distance between samples is mostly noise
_MOST_ROWS = 20_000  # more would not sharpen one
_OUTLYING = 1.7  # times the typical sample's distance from its fit; sound replicates stay below about 1.5
_MOST_LEVERAGE = 0.49  # from a half, as in a pair, two samples share one residual and neither can be blamed
_MOST_STRAYS = 1 / 3  # of the two groups' samples; with more, the labels say too little to tell which are wrong
_CLEAR_GAP = 5.0  # between the groups, in standard deviations within them: a sound sample hardly crosses half of it
_LEAST_SEPARATION = 1.5  # the F statistic of all rows together; noise gives 1


def sample_warnings(view: Prepared) -> list[Note]:
    view = view.thinned(_MOST_ROWS)
    mislabelled = [
        f"Possibly mislabelled: '{sample}' is listed as '{own}' but sits among the samples of '{other}'. A wrong "
        "label can hide every change. Check it, then correct the sheet or leave the sample out."
        for sample, (own, other) in _strays(view).items()
    ]
    # A wrong label makes its whole group look far apart.
    return [Note("samples", text) for text in _few_replicates(view) + (mislabelled or _outlying(view))]


def _few_replicates(view: Prepared) -> list[str]:
    compared, sizes = view.design.conditions[: view.design.compared], np.bincount(view.design.labels)
    few = [name for label, name in enumerate(compared) if sizes[label] < _FEW_REPLICATES]
    if not few:
        return []
    return [
        f"Too few replicates: {listing(few)} {'has' if len(few) == 1 else 'have'} fewer than {_FEW_REPLICATES} "
        "samples, so chance can be measured only roughly. Add replicates before acting on this result."
    ]


def _outlying(view: Prepared) -> list[str]:
    noise, distances = np.sqrt(view.shared(moderated_variance, view.shared(noise_prior))), {}
    for name, left, leverage in zip(view.names, view.shared(residuals), leverages(view), strict=True):
        if leverage < _MOST_LEVERAGE and np.isfinite(left).sum() > _FEWEST_ROWS:
            distances[name] = np.nanmean(np.abs(left) / noise) / np.sqrt(1 - leverage)
    typical = np.median(list(distances.values())) if distances else 0
    far = [name for name, distance in distances.items() if distance > _OUTLYING * typical > 0]
    if not far:
        return []
    return [
        f"Outlying sample: {listing(far)} lies {max(distances.values()) / typical:.1f} times as far from its "
        "replicates as a typical sample. Check its quality and its label, and compare with a run without it."
    ]


def _strays(view: Prepared) -> dict[str, tuple[str, str]]:
    """The samples that sit among another condition, each with its own condition and that one."""
    design = view.design
    if design.question != "groups":
        return {}
    # A row's own variance would grow with a wrong label, and so mute just the rows that show it.
    scale = np.sqrt(expected_variance(view, view.shared(noise_prior)))
    points = least_squares(view.values, design.untested()).residuals / scale
    points = points[:, np.isfinite(points).all(0)]
    if points.shape[1] < _FEWEST_ROWS:
        return {}
    products, found = np.einsum("so,to->st", points, points), {}
    for first, second in combinations(range(design.compared), 2):
        samples = np.flatnonzero(np.isin(design.labels, (first, second)))
        names = (design.conditions[first], design.conditions[second])
        for sample in samples[_on_the_wrong_side(products[np.ix_(samples, samples)], design.labels[samples] == second)]:
            found[view.names[sample]] = names if design.labels[sample] == first else (names[1], names[0])
    return found


def _on_the_wrong_side(products: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The samples that lie nearer the other of two groups, provided that moving them leaves two clear groups."""
    nobody = np.zeros(len(second), bool)
    if min(second.sum(), (~second).sum()) < 2:
        return nobody
    moved = _positions(products, second) > 0
    strays = moved != second
    if not 0 < strays.mean() <= _MOST_STRAYS or min(moved.sum(), (~moved).sum()) < 2:
        return nobody
    positions = _positions(products, moved)
    centres = np.where(moved, positions[moved].mean(), positions[~moved].mean())
    spread = np.sqrt(np.sum((positions - centres) ** 2) / (len(moved) - 2))
    gap = positions[moved].mean() - positions[~moved].mean()
    clear = gap > _CLEAR_GAP * spread and _separation(products, moved) > _LEAST_SEPARATION
    return strays if clear and np.array_equal(positions > 0, moved) else nobody


def _positions(products: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each sample's place on the line between the groups' means, which are taken without it; zero is midway."""
    others = 1 - np.eye(len(second))
    first_mean, second_mean = (others * group / (others @ group)[:, None] for group in (~second, second))
    from_middle = np.eye(len(second)) - (first_mean + second_mean) / 2
    return np.einsum("sa,ab,sb->s", from_middle, products, second_mean - first_mean)


def _separation(products: np.ndarray, second: np.ndarray) -> float:
    """The mean square between the groups over that within them, of all rows together."""
    side = second - second.mean()
    between = side @ products @ side / (side @ side)
    within = np.trace(products) - products.sum() / len(second) - between
    return float(between * (len(second) - 2) / max(within, 1e-12))
