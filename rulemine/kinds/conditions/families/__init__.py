"""The families for objects measured under conditions, and their default pool."""

from typing import Any

import numpy as np

from rulemine.kinds.conditions.families.empirical_bayes import EmpiricalBayes
from rulemine.kinds.conditions.families.means import Anova, MeanDiff, ModeratedT, Presence, Sam, Welch
from rulemine.kinds.conditions.families.ranks import MedianDiff, RankProduct, Wilcoxon
from rulemine.kinds.conditions.families.relief import Relief
from rulemine.kinds.conditions.view import ConditionsView

FAMILIES = (
    EmpiricalBayes,
    ModeratedT,
    Anova,
    Sam,
    Welch,
    MeanDiff,
    MedianDiff,
    Wilcoxon,
    RankProduct,
    Relief,
    Presence,
)


def default_pool(view: ConditionsView) -> list[dict[str, Any]]:
    directions = ["both", "up", "down"]
    comparisons = ["moderated_t", "welch", "mean_diff", "median_diff", "wilcoxon", "rank_product"]
    gaps = np.isnan(view.values)
    if (gaps.any(0) & ~gaps.all(0)).any():
        comparisons.append("presence")
    return [
        {"family": "empirical_bayes"},
        {"family": "anova"},
        *({"family": family, "direction": directions} for family in comparisons),
        {"family": "sam", "direction": directions, "fudge": [5, 25, 50, 90]},
        {"family": "relief", "distance": [0, 1, 2, 3], "neighbors": [1, 3]},
    ]
