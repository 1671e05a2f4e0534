"""Outlier scorers for tables, and the pool that runs when a spec names none."""

from rulemine.data.view import TableView
from rulemine.kinds.tables.families.centres import Centroid, Mahalanobis, PcaResidual
from rulemine.kinds.tables.families.forest import IsolationForest
from rulemine.kinds.tables.families.marginals import Histogram, Tail
from rulemine.kinds.tables.families.neighbors import Knn, Lof
from rulemine.kinds.tables.families.suspect import Suspect, suspect_columns
from rulemine.pool.expand import Block
from rulemine.pool.family import Family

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
)


def default_pool(view: TableView) -> list[Block]:
    """Blocks in the spec's form. Weights are near equal, so a family's count is its say in the ranking.

    Light trimming suits a rare class and heavy trimming a common one; which it is cannot be known beforehand.
    """
    blocks: list[Block] = [
        {"family": "knn", "distance": [1, 2], "neighbors": [5, 20], "trim": [0.05, 0.2]},
        {"family": "knn", "distance": 2, "neighbors": [1, 5], "decorrelate": True},
        {"family": "lof", "distance": 2, "neighbors": 20, "trim": [0.05, 0.2]},
        {"family": "lof", "distance": 2, "neighbors": 10, "decorrelate": True},
        {"family": "centroid", "distance": 1, "trim": [0.1, 0.3]},
        {"family": "mahalanobis", "components": [0, 1, 2], "trim": [0.1, 0.3]},
        {"family": "pca_residual"},
        {"family": "tail", "side": ["both", "longer"]},
        {"family": "histogram", "trim": 0.2},
        {"family": "isolation_forest", "tree_rows": [32, 64, 128, 256], "trim": [0.0, 0.05, 0.1, 0.2]},
    ]
    if 0 < len(suspect_columns(view)) < len(view.columns):
        blocks.append({"family": "suspect"})
    return blocks
