"""The families for objects measured under conditions, and their default pool."""

import numpy as np

from rulemine.kinds.experiments.families.empirical_bayes import EmpiricalBayes
from rulemine.kinds.experiments.families.groups import Presence, Welch
from rulemine.kinds.experiments.families.means import Anova, MeanDiff, ModeratedSam, ModeratedT, Sam
from rulemine.kinds.experiments.families.ranks import MedianDiff, RankProduct, Wilcoxon
from rulemine.kinds.experiments.families.relief import Relief
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.expand import Block

FAMILIES = (
    EmpiricalBayes,
    ModeratedT,
    ModeratedSam,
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


def default_pool(view: Prepared) -> list[Block]:
    """Two-sided scorers that weigh a change's size as well as its evidence; and each of the two alone, for the rule.

    Scorers of evidence alone find the most rows beyond chance, so they would lead, and put first the steadiest rows
    rather than those that other samples confirm.
    """
    pool: list[Block] = [
        {"family": "moderated_sam", "excess": [False, True] if view.design.least_change else False},
        {"family": "empirical_bayes", "symmetric": True},
        {"family": "moderated_t", "rule_only": True},
        {"family": "mean_diff", "rule_only": True},
    ]
    if view.design.question == "groups":
        pool += [{"family": "median_diff"}, {"family": "rank_product"}]
        gaps = np.isnan(view.values)
        if (gaps.any(0) & ~gaps.all(0)).any():
            pool.append({"family": "presence"})
    return pool
