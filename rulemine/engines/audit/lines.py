"""The search for a rule with a line for each kind of finding: one test, and what else its best rows have in common.

A free search would merge unlike findings into one line, such as splits and inflated bills into "a large amount".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulemine.rules.evidence import Term
from rulemine.spec.model import RuleSpec

_LONGEST = 3  # predicates in a line; more are no longer one idea
# What a further predicate must add: a share of the line's gain, and some rows, so that no cut is fitted to one or two.
_STEP_SHARE, _STEP_ROWS = 0.1, 2.0
# What each predicate of a line must gain, as a share of the top's worth: some rows, within these bounds.
_LEAST_SHARES = (0.005, 0.05)


class Finding(NamedTuple):
    """The rows of the top that owe their rank mostly to one test."""

    rows: np.ndarray  # a mask
    leads: Sequence[int]  # the sources of that test


class _Line(NamedTuple):
    term: Term
    gain: float


@dataclass(frozen=True)
class _Rows:
    """Those that are not on the list yet, with what each is worth to the line that is sought."""

    levels: np.ndarray  # [source, row]
    worth: np.ndarray
    room: float

    def best_pair(self, fixed: Term, first: int, second: int) -> _Line:
        """The best cuts of two sources together, beside the fixed ones. The two may be the same."""
        rows = meets(self.levels, fixed) & (self.levels[first] > 0) & (self.levels[second] > 0)
        pairs = self.levels[[first, second]][:, rows].astype(int)
        side = pairs.max(initial=0) + 2  # the last level is one that no row reaches
        cells = pairs[0] * side + pairs[1]
        gain, size = (
            _at_least(np.bincount(cells, weights, side**2).reshape(side, side)) for weights in (self.worth[rows], None)
        )
        gain = np.where(size <= self.room, gain, -np.inf)[1:, 1:]
        # Of equally good cuts the tightest, which says most about the rows.
        one, other = np.argwhere(gain >= gain.max() - 1e-9)[-1] + 1
        cuts = {first: int(max(one, other))} if first == second else {first: int(one), second: int(other)}
        return _Line({**fixed, **cuts}, float(gain.max()))

    def best_line(self, lead: int, longest: int) -> _Line:
        line = self.best_pair({}, lead, lead)
        while len(line.term) < longest:
            fixed = {source: level for source, level in line.term.items() if source != lead}
            longer = [self.best_pair(fixed, lead, other) for other in range(len(self.levels)) if other not in line.term]
            best = max(longer, key=lambda candidate: candidate.gain, default=line)
            if best.gain <= line.gain + _STEP_SHARE * max(line.gain, 0) + min(_STEP_ROWS, max(line.gain, 0)):
                break
            line = best
        return line


def find_lines(levels: np.ndarray, worth: np.ndarray, findings: Sequence[Finding], limits: RuleSpec) -> list[Term]:
    """`worth` is positive for the rows of the top and negative for the others. Lines come by gain per predicate."""
    terms: list[Term] = []
    listed = np.zeros(len(worth), bool)
    least = np.clip(_STEP_ROWS, *(share * worth[worth > 0].sum() for share in _LEAST_SHARES))
    sought: dict[tuple[int, int], _Line] = {}  # by finding and lead; a line stands until another takes its rows
    while len(terms) < limits.max_terms and (free := limits.max_predicates - sum(map(len, terms))):
        longest = min(_LONGEST, limits.max_order, free)
        room = np.inf if limits.max_size is None else limits.max_size - listed.sum()
        for index, finding in enumerate(findings):
            own = np.where(finding.rows, worth, np.minimum(worth, 0))
            for lead in finding.leads:
                line = sought.get((index, lead))
                if line is None or not _stands(line, levels, own, ~listed, longest, room):
                    rows = ~listed & (levels[lead] > 0)
                    sought[index, lead] = _Rows(levels[:, rows], own[rows], room).best_line(lead, longest)
        best = max(sought.values(), key=lambda line: line.gain / len(line.term), default=None)
        if best is None or best.gain <= least * len(best.term):
            break
        terms.append(best.term)
        listed |= meets(levels, best.term)
    return terms


def meets(levels: np.ndarray, term: Term) -> np.ndarray:
    rows = np.ones(levels.shape[1], bool)
    for source, level in term.items():
        rows &= levels[source] >= level
    return rows


def _stands(line: _Line, levels: np.ndarray, worth: np.ndarray, free: np.ndarray, longest: int, room: float) -> bool:
    rows = meets(levels, line.term) & free
    return bool(len(line.term) <= longest and rows.sum() <= room and np.isclose(worth[rows].sum(), line.gain))


def _at_least(cells: np.ndarray) -> np.ndarray:
    """`[level, level]`: the sum over the cells that reach both."""
    return cells[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1]
