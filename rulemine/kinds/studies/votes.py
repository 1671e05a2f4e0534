"""Columns that vote for the class, against it or not at all: how they are read, counted and tested."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Self

import numpy as np
import pandas as pd
from sqlglot import exp

from rulemine.data.again import load_again
from rulemine.data.dataset import Column
from rulemine.data.load import Account, Objects
from rulemine.data.source import Source
from rulemine.data.view import TableView
from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, expand, require
from rulemine.kinds.contract import Batch
from rulemine.kinds.studies.reading import Experts
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.rules.predicate import Predicate
from rulemine.rules.sql import SqlTable
from rulemine.spec.data import DataSpec
from rulemine.spec.scores import Votes, spellings

# Each tally is a sum of what a vote for and a vote against count.
FOR, AGAINST, MARGIN = "votes_for", "votes_against", "votes_margin"
_TALLIES = {FOR: (1, 0), AGAINST: (0, 1), MARGIN: (1, -1)}
_MOST_OTHERS = 10  # different cells that are no votes; a column with more is a measure or a text
_NAMED = 5  # voters on each side of a reason


@dataclass(frozen=True, eq=False)
class VotesView(TableView):
    """A value is 1 for the class, -1 against it, and 0 where the voter abstains."""

    def with_tallies(self) -> TableView:
        yes, no = (self.values > 0).sum(0), (self.values < 0).sum(0)
        sums = [up * yes + down * no for up, down in _TALLIES.values()]
        tallies = [Column(name, "numeric", np.empty(0), suspect="high") for name in _TALLIES]
        return TableView(np.vstack([self.values, *sums]), (*self.names, *_TALLIES), (*self.columns, *tallies))

    def checkable_columns(self) -> TableView:  # type: ignore[override]
        """Only what speaks for the class, so that no rule can list a new row on which nobody voted."""
        table = self.with_tallies()
        table = table.select(tuple(place for place, name in enumerate(table.names) if name != AGAINST))
        return replace(table, values=table.values.clip(0))


@dataclass(frozen=True)
class VotesRecipe(TableRecipe):
    def load(self, source: Source) -> Batch:
        as_text = [replace(column, type="categorical", levels=("",), partial=True) for column in self.columns]
        rows = load_again(self.spec, source, as_text)
        grid, names = rows.grid, tuple(column.name for column in self.columns)
        read = [_votes_in(grid, require(name, grid.columns, "The rule", grid.label), self.spec) for name in names]
        view = VotesView(np.array([votes for votes, _ in read]).reshape(len(names), len(grid)), names, self.columns)
        warnings = [*rows.warnings, *_abstentions({cell for _, others in read for cell in others})]
        return Batch(rows.ids, rows.dropped, view, warnings, reasons=partial(vote_reasons, view))

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        return self if any(test.name in _TALLIES for test in tests) else super().narrowed(tests)

    def is_text(self, name: str) -> bool | None:
        return False if name in _TALLIES else super().is_text(name)

    def sql_table(self, names: Collection[str]) -> SqlTable:
        voters = [column.name for column in self.columns]
        computed = {name: self._sum([name], 1, -1) for name in names if name in voters}
        computed |= {name: self._sum(voters, *_TALLIES[name]) for name in names if name in _TALLIES}
        return super().sql_table(names)._replace(computed=computed)

    def _sum(self, voters: Sequence[str], yes: int, no: int) -> exp.Condition:
        votes = _stated(self.spec)
        counted = [(values, count) for values, count in ((votes.yes, yes), (votes.no, no)) if values and count]
        cases: list[exp.Condition] = []
        for voter in voters if counted else ():
            column = exp.column((self.spec.sql_names or {}).get(voter, voter), quoted=True)
            text, case = exp.Lower(this=exp.Trim(this=exp.cast(column, "VARCHAR"))), exp.case()
            for values, count in counted:
                case = case.when(text.isin(*map(exp.Literal.string, spellings(values))), str(count))
            cases.append(case.else_("0"))
        return exp.paren(reduce(lambda a, b: exp.Add(this=a, expression=b), cases or [exp.Literal.number(0)]))


def voting_columns(spec: DataSpec, grid: Grid) -> list[str]:
    """Those that hold votes and little else."""
    read = {name: _votes_in(grid, name, spec) for name in grid.columns}
    return [name for name, (votes, others) in read.items() if votes.any() and len(others) <= _MOST_OTHERS]


def read_voters(objects: Objects, voting: Collection[str], account: Account) -> Experts:
    """The votes, in the file's order of rows."""
    spec, grid, known = objects.spec, objects.grid, list(objects.grid.columns)
    chosen = known if spec.columns is None else expand(spec.columns, known, "data.columns", grid.label)
    excluded = {*objects.reserved, *expand(spec.exclude, known, "data.exclude", grid.label)}
    read = {name: _votes_in(grid, name, spec) for name in sorted(set(chosen) - excluded, key=alphabetical)}
    voters = {name: votes for name, (votes, _) in read.items() if name in voting and votes.any()}
    if not any((votes > 0).any() for votes in voters.values()):
        held = listing(sorted({cell for _, others in read.values() for cell in others})) or "nothing else but gaps"
        raise RulemineError(
            f"No voter in {grid.label} says {listing(_stated(spec).yes)}, which data.votes.yes lists. They say {held}."
        )
    if clash := sorted(voters.keys() & _TALLIES):
        raise RulemineError(f"The name {listing(clash)} is kept for a count of votes. Rename or `exclude` the column.")
    if silent := [name for name in read if name not in voters]:
        account.left_out.append(f"Columns that hold no votes were left out: {listing(silent)}.")
        account.warnings.append(account.left_out[-1])
    account.warnings += _abstentions({cell for name in voters for cell in read[name][1]})
    account.understood["voters"] = f"{len(voters):,}: {listing(voters)}"
    return Experts(tuple(Column(name, "numeric", votes, suspect="high") for name, votes in voters.items()))


def _stated(spec: DataSpec) -> Votes:
    assert spec.votes is not None
    return spec.votes


def _votes_in(grid: Grid, name: str, spec: DataSpec) -> tuple[np.ndarray, list[str]]:
    """A column as 1, -1 and 0; and its cells that are neither votes nor gaps."""
    codes, distinct = pd.factorize(grid.columns[name], use_na_sentinel=False)
    typed, votes = [cells.as_text(cell).strip() for cell in distinct], _stated(spec)
    meaning = dict.fromkeys([*map(str.lower, cells.GAPS), *spellings(spec.missing.get(name, ()))], 0.0)
    meaning |= dict.fromkeys(spellings(votes.no), -1.0) | dict.fromkeys(spellings(votes.yes), 1.0)
    values = np.array([meaning.get(cell.lower(), 0.0) for cell in typed])[codes]
    return values, [cell for cell in typed if cell.lower() not in meaning]


def _abstentions(others: set[str]) -> list[str]:
    text = f"Cells with {listing(sorted(others))} were read as abstentions, since data.votes does not list them."
    return [text] if others else []


def vote_reasons(view: TableView, objects: np.ndarray) -> list[str]:
    """For each object, who voted for it and who against."""
    names, sentences = np.array(view.names), []
    for votes in view.values[:, objects].T:
        sides = {"for": names[votes > 0].tolist(), "against": names[votes < 0].tolist()}
        told = [f"{len(voters):,} {side}: {listing(voters, _NAMED)}" for side, voters in sides.items() if voters]
        sentences.append(f"{'; '.join(told)}." if told else "Nobody voted on it.")
    return sentences
