"""The families for objects measured under conditions, and their default pool."""

from rulemine.kinds.experiments.families.empirical_bayes import EmpiricalBayes
from rulemine.kinds.experiments.families.groups import Presence, Welch
from rulemine.kinds.experiments.families.means import Anova, MeanDiff, ModeratedSam, ModeratedT, Sam
from rulemine.kinds.experiments.families.pattern import Pattern
from rulemine.kinds.experiments.families.ranks import MedianDiff, RankProduct, Wilcoxon
from rulemine.kinds.experiments.families.relief import Relief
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
    Pattern,
)


def default_pool() -> list[Block]:
    """Two-sided scorers that weigh a change's size as well as its evidence; and each of the two alone, for the rule.

    Scorers of evidence alone find the most rows beyond chance, so they would lead, and put first the steadiest rows
    rather than those that other samples confirm.
    """
    return [
        {"family": "moderated_sam"},
        {"family": "empirical_bayes", "symmetric": True},
        {"family": "moderated_t", "rule_only": True},
        {"family": "mean_diff", "rule_only": True},
    ]
