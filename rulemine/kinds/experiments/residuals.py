"""What the model leaves of each value, and the samples drawn again."""

from dataclasses import replace

import numpy as np

from rulemine.kinds.experiments.fit import model_fit
from rulemine.kinds.experiments.moments import moments
from rulemine.kinds.experiments.prepared import Prepared


def residuals(view: Prepared) -> np.ndarray:
    """`[sample, object]`, with NaN for a value that has no replicate to differ from."""
    if view.design.plain:
        groups = view.shared(moments)
        return view.values - np.where(groups.count > 1, groups.mean, np.nan)[view.labels]
    fit = view.shared(model_fit)
    return np.where(fit.df > 0, fit.residuals, np.nan)


def leverages(view: Prepared) -> np.ndarray:
    """How much each sample's own value decides its fit, in a row without gaps."""
    design = view.design
    return 1 / np.bincount(design.blocks)[design.blocks] + (design.basis() ** 2).sum(1)


def resampled(view: Prepared, seed: int, index: int) -> Prepared:
    """The experiment drawn again with replacement: whole pairs, or samples among their like, or else residuals."""
    rng, design = np.random.default_rng([seed, 4, index]), view.design
    places = np.column_stack([design.blocks, design.covariates, design.tested[:, ::-1]])
    cells = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    sizes, blocks, picks = np.bincount(cells), design.blocks.max() + 1, np.arange(len(cells))
    only_groups = design.question == "groups" and not design.covariates.size
    if only_groups and len(sizes) == len(cells) == blocks * len(design.conditions):
        drawn = rng.integers(blocks, size=blocks)
        picks = np.argsort(cells)[drawn[design.blocks] * len(design.conditions) + design.labels]
    elif np.median(sizes[cells]) > 1:
        for cell, size in enumerate(sizes):
            picks[cells == cell] = rng.choice(np.flatnonzero(cells == cell), size)
    else:  # most samples have no like, as under a covariate that is a number
        left = np.nan_to_num(view.shared(model_fit).residuals)
        unshrunk = np.float32(np.sqrt(len(cells) / design.residual_df()))
        return replace(view, values=view.values - left + unshrunk * left[rng.choice(picks, len(picks))])
    return replace(view, values=view.values[picks], detection=view.detection and view.detection.take(picks))
