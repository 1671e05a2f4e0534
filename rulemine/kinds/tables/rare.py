"""A few dozen rows in a long table, of which a sample of its rows holds hardly one.

They are sought among the oddest rows of the whole table. Only what looks real there is counted in null rows that
outnumber the table's, so a table without such rows costs no further draws.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, comb

from rulemine.kinds.tables.enrichment import coarse_cuts, most_surprising_line
from rulemine.kinds.tables.misfit import level_oddness, oddness
from rulemine.rules.search import Line, Target

DRAWN_TABLES = 3  # against so many, 20 rows that chance never gives have odds of one in 10^12
_SHARES = np.array([0.0003, 0.002, 0.01, 0.04, 0.12])  # of the rows: the top lists of each source that are tried
_SEARCHED = 2_000  # oddest rows, which hold a small class even where correlated columns make other rows odder
_ODD_GROUPS = np.geomspace(12, 1_000, 16).astype(int)  # rows. A larger group shows in the sample
_LEVEL = 0.002  # for each of the two tests: a small part of the 5% of runs on noise that may give a rule
_MOST_CHANCE = 0.2  # of a group. So many rows expose the least misfit of the null, which is no class


class Rare(NamedTuple):
    lines: list[Line]  # the conjunction that they meet, if there is one
    odd: int  # how many rows are far odder than chance gives, whatever their columns

    @property
    def is_endless(self) -> bool:
        """Whether the odd rows go on beyond the largest group, as they do where the null is wrong."""
        return self.odd >= _ODD_GROUPS[-2]


def rare_rows(levels: np.ndarray, pooled: np.ndarray, further: Iterable[np.ndarray]) -> Rare:
    """Test the whole of a long table. All tables are given as `levels[source, row]`.

    Args:
        levels: The data.
        pooled: The null rows that are at hand.
        further: Other null rows, `DRAWN_TABLES` times as many as the data's, which are drawn as they are asked for.
    """
    points, cuts = level_oddness(levels), coarse_cuts(levels, _SHARES)
    own = oddness(levels, points)
    oddest = np.argsort(-own)
    limits = own[oddest[_ODD_GROUPS]]

    def against(drawn: np.ndarray) -> Rare:
        scale = levels.shape[1] / drawn.shape[1]
        line = most_surprising_line(levels[:, oddest[:_SEARCHED]], drawn, cuts, scale)
        found, by_chance = _counts(levels, line, own, limits), _counts(drawn, line, oddness(drawn, points), limits)
        # Each has to reach a level that allows for all that could have been tried in its place.
        needed = _LEVEL / np.r_[comb(len(cuts), len(line.cuts)), np.full(len(limits), len(limits))]
        real = _is_real(found, np.round(DRAWN_TABLES * scale * by_chance).astype(int), needed)
        return Rare([line] if real[0] else [], int((found * real)[1:].max()))

    first_look = against(pooled)
    return against(np.hstack(list(further))) if first_look.lines or first_look.odd else first_look


def _counts(levels: np.ndarray, line: Line, odd: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The rows that meet the line, and then those that are odder than each limit."""
    meeting = Target(levels, np.empty(0), np.empty(0, int), 0).meets(line)
    return np.r_[meeting.sum(), (odd[odd > limits.min(), None] > limits).sum(0)]


def _is_real(found: np.ndarray, drawn: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Without a class, each row that is counted is the data's with a chance of one in `DRAWN_TABLES` + 1."""
    p_values = bdtrc(found - 1, found + drawn, 1 / (DRAWN_TABLES + 1))
    return (p_values < needed) & (drawn <= _MOST_CHANCE * DRAWN_TABLES * found)
