"""Which scorers earned their place: a row for each block of the spec, with its variations beneath."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulemine.report.wording import capital, clipped, percent
from rulemine.results.details import ScorerFacts, Tally
from rulemine.results.record import Record

_LONGEST = 300  # characters of a name, a description or an expression
_GRID_SIDE = 12  # values of a setting fit across a page


@dataclass(frozen=True)
class Variation:
    name: str
    facts: ScorerFacts
    weight: float
    agreement: float  # its over-correlation
    code: str  # of the reason
    reason: str
    on_list: float  # NaN where it has no cut

    @property
    def says(self) -> str:
        own = self.facts.says
        return clipped(own if self.facts.code or not own else f"Those that {own}", _LONGEST)

    @property
    def confirmed(self) -> str:
        tally = self.facts.verdicts
        return f"{tally.confirmed:,} of {tally.reviewed:,}" if tally.reviewed else "–"


class Grid(NamedTuple):
    """The agreement of a block's variations over its two most varied settings, averaged over the others."""

    down: str
    across: str
    columns: list[str]
    rows: list[tuple[str, list[float]]]  # NaN where there is no such variation
    most: float
    averaged: list[str]


@dataclass(frozen=True)
class ScorerBlock:
    name: str
    members: list[Variation]  # the heaviest first
    grid: Grid | None
    label: str = ""  # what the kind's readers call it

    @property
    def leader(self) -> Variation:
        return self.members[0]

    @property
    def weight(self) -> float:
        return sum(member.weight for member in self.members)

    @property
    def is_hunch(self) -> bool:
        return bool(self.leader.facts.code)

    @property
    def borne_out(self) -> bool:
        return any(member.code == "agrees" for member in self.members)

    @property
    def title(self) -> str:
        """The user's own words, if they hold for all its variations."""
        own = {member.facts.says for member in self.members if member.facts.code}
        return clipped(own.pop() if len(own) == 1 else self.label or self.name, _LONGEST)

    @property
    def note(self) -> str:
        """What the title leaves unsaid of the heaviest variation."""
        return "" if self.leader.says == self.title else self.leader.says


def scorer_blocks(result: Record) -> list[ScorerBlock]:
    """The heaviest first."""
    table, details = result.scorers, result.details
    facts = details.scorers or [_of_earlier_release(result, row) for _, row in table.iterrows()]
    listed = table["on_list"] if "on_list" in table else pd.Series(np.nan, table.index)
    by_block: dict[str, list[Variation]] = {}
    rows = zip(table["name"], table["weight"], table["overcorrelation"], listed, strict=True)
    for own, note, (name, weight, agreement, on_list) in zip(facts, details.reasons, rows, strict=True):
        member = Variation(name, own, weight, agreement, note.code, capital(note.text), on_list)
        by_block.setdefault(own.block, []).append(member)
    blocks = [
        ScorerBlock(name, sorted(members, key=lambda member: -member.weight), _grid(members))
        for name, members in by_block.items()
    ]
    return sorted(blocks, key=lambda block: -block.weight)


def agreement(overcorrelation: float) -> str:
    return "–" if np.isnan(overcorrelation) else f"{100 * overcorrelation:+z.1f}"


def share_of(count: int | None, objects: int) -> str:
    return "–" if count is None else f"{count:,} ({percent(count / objects)})"


def _of_earlier_release(result: Record, row: pd.Series) -> ScorerFacts:
    says, unknown = result.details.descriptions.get(row["name"], ""), Tally(reviewed=0, confirmed=0)
    return ScorerFacts(block=row["family"], says=says, code="", settings={}, reads=[], fires=None, verdicts=unknown)


def _grid(members: list[Variation]) -> Grid | None:
    varied = [member for member in members if member.facts.settings]
    settings = pd.DataFrame([member.facts.settings for member in varied]).fillna("")
    counts = settings.nunique().sort_values(ascending=False, kind="stable")
    names = [str(name) for name, count in counts.items() if 1 < count <= _GRID_SIDE]
    if len(names) < 2:
        return None
    across, down, *averaged = names
    means = pd.Series([member.agreement for member in varied]).groupby([settings[down], settings[across]]).mean()
    cells = means.unstack().reindex(index=settings[down].unique(), columns=settings[across].unique())
    rows = [(str(name), row.tolist()) for name, row in cells.iterrows()]
    return Grid(down, across, list(cells.columns), rows, max(float(means.abs().max()), 1e-9), averaged)
