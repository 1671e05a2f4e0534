"""The samples of a `conditions` design: what could be wrong with them, and drawing them again."""

from dataclasses import replace

import numpy as np

from rulemine.errors import listing
from rulemine.kinds.conditions.moments import moderated_variance, moments, net_values, noise_prior
from rulemine.kinds.conditions.view import ConditionsView

_FEW_REPLICATES = 3
_OUTLYING = 1.7  # times the typical sample's distance from its replicates


def design_warnings(view: ConditionsView) -> list[str]:
    sizes, notes = np.bincount(view.labels), []
    if few := [name for name, size in zip(view.conditions, sizes, strict=True) if size < _FEW_REPLICATES]:
        notes.append(
            f"Too few replicates: {listing(few)} {'has' if len(few) == 1 else 'have'} fewer than {_FEW_REPLICATES} "
            "samples, so chance can be measured only roughly. Add replicates before acting on this result."
        )
    m = view.shared(moments)
    count = np.where(m.count > 2, m.count, np.nan)
    noise = np.sqrt(view.shared(moderated_variance, view.shared(noise_prior)) * (1 - 1 / count))
    scaled = np.abs(view.shared(net_values) - m.mean[view.labels]) / noise[view.labels]
    distance = {
        name: np.nanmean(row) for name, row in zip(view.names, scaled, strict=True) if np.isfinite(row).sum() > 50
    }
    typical = np.median(list(distance.values())) if distance else 0
    if typical and (far := [name for name in distance if distance[name] > _OUTLYING * typical]):
        notes.append(
            f"Outlying sample: {listing(far)} lies {max(distance.values()) / typical:.1f} times as far from its "
            "replicates as a typical sample. Check its quality and its label, and compare with a run without it."
        )
    return notes


def resampled(view: ConditionsView, seed: int, index: int) -> ConditionsView:
    """Each condition's samples drawn with replacement; pairs are drawn whole, and batches keep their sizes."""
    rng = np.random.default_rng([seed, 4, index])
    blocks = np.zeros(len(view.labels), int) if view.blocks is None else view.blocks
    cells, picks = blocks * len(view.conditions) + view.labels, np.arange(len(view.labels))
    if (np.bincount(cells) == 1).all() and len(cells) == (blocks.max() + 1) * len(view.conditions):
        drawn = rng.integers(blocks.max() + 1, size=blocks.max() + 1)
        picks = np.argsort(cells)[drawn[blocks] * len(view.conditions) + view.labels]
    else:
        for cell in np.unique(cells):
            picks[cells == cell] = rng.choice(np.flatnonzero(cells == cell), np.sum(cells == cell))
    return replace(view, values=view.values[picks])
