"""Which experts are upside down.

Cornuéjols and Martin, "Unsupervised object ranking using not even weak experts", section 4: experts that see the class
fall into two camps, which agree within and disagree between. Higher is better unless the spec says otherwise, so the
right camp is the one that holds the stated directions, or else the larger one. A whole panel is never turned.
"""

import numpy as np

from rulemine.kinds.studies.copies import Groups
from rulemine.kinds.studies.panel import CLEAR, Panel, normal_ranks, share_above, standard_score, unsigned


def orient(panel: Panel, groups: Groups) -> np.ndarray:
    """1 for each expert, or -1 if it clearly ranks the class last. A stated direction is kept."""
    ranks = normal_ranks(unsigned(panel.scores, panel.signed))
    apart, shares = ~groups.together, groups.shares(np.ones(panel.experts))
    camps = _camps(ranks, apart, shares)
    camps *= _right_way_up(camps, panel.stated)

    # Being on a top list says something whichever way the list is sorted, so lists count by their members here.
    members = normal_ranks((~panel.unlisted).astype(float))
    consensus = apart @ (camps[:, None] * ranks + shares[:, None] * members / np.sqrt(panel.experts))
    against = standard_score(ranks * consensus) < -CLEAR
    return np.where(against & ~panel.stated, -1, 1)


def other_way_round(scores: np.ndarray) -> np.ndarray:
    """Of signed `scores[study, object]`, a mask of the studies whose rises are clearly the others' falls.

    They are the smaller camp, or of two equal camps the one without the first study.
    """
    if len(scores) < 2:
        return np.zeros(len(scores), bool)
    sizes = -np.log(np.array([share_above(np.abs(row)) for row in scores]))  # the surprise, so that findings count most
    evidence, apart = np.nan_to_num(sizes * np.sign(scores)), ~np.eye(len(scores), dtype=bool)
    camps = _camps(evidence, apart, np.ones(len(scores)))
    agreement = standard_score(evidence * (apart @ (camps[:, None] * evidence)))
    sides = np.sign(agreement) * (np.abs(agreement) > CLEAR)
    return sides * (sides.sum() or sides[np.abs(sides).argmax()]) < 0


def _camps(ranks: np.ndarray, apart: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each expert's weight in the score that different groups agree on most; the sign tells its camp."""
    root = np.sqrt(shares)
    covariance = ranks @ ranks.T * apart * np.outer(root, root)
    return np.linalg.eigh(covariance)[1][:, -1] * root


def _right_way_up(camps: np.ndarray, stated: np.ndarray) -> int:
    """1 if the camp with the positive weights is the right one, else -1."""
    say = camps * np.abs(camps)
    stated_side = say[stated].sum()
    decisive = abs(stated_side) >= np.abs(say).sum() / 2
    return 1 if (stated_side if decisive else say.sum()) >= 0 else -1
