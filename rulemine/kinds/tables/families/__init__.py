"""Outlier scorers for tables, and the pool that runs when a spec names none."""

from rulemine.kinds.tables.families.centres import Centroid, Mahalanobis, PcaResidual
from rulemine.kinds.tables.families.enriched import EnrichedRules, GroupedView
from rulemine.kinds.tables.families.forest import IsolationForest
from rulemine.kinds.tables.families.marginals import Histogram, Tail
from rulemine.kinds.tables.families.neighbors import Knn, Lof
from rulemine.kinds.tables.families.suspect import Suspect, suspect_share
from rulemine.scorers.expand import Block
from rulemine.scorers.family import Family

FAMILIES: tuple[type[Family], ...] = (
    Knn,
    Lof,
    Centroid,
    Mahalanobis,
    PcaResidual,
    Tail,
    Histogram,
    IsolationForest,
    Suspect,
    EnrichedRules,
)


def default_pool(view: GroupedView) -> list[Block]:
    """Blocks in the spec's form, whose weights add up to that of one block.

    Light trimming suits a rare class and heavy trimming a common one; which it is cannot be known beforehand.
    """
    detectors: list[Block] = [
        {"family": "knn", "distance": 1, "neighbors": [5, 20], "trim": [0.05, 0.2]},
        {"family": "knn", "distance": 2, "neighbors": [5, 20], "trim": [0.05, 0.2]},
        {"family": "knn", "distance": 2, "neighbors": [1, 5], "decorrelate": True},
        {"family": "mahalanobis", "components": [0, 1, 2], "trim": [0.1, 0.3]},
    ]
    suspected = suspect_share(view)
    blocks = [{**block, "weight": (1 - suspected) / len(detectors)} for block in detectors]
    if suspected:
        blocks.append({"family": Suspect.name, "weight": suspected})
    return [*blocks, {"family": EnrichedRules.name, "weight": 1 - suspected}] if view.shells else list(blocks)
