"""The `reason` of an object: one sentence with its own values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from rulemine.data.fields import Field, shown
from rulemine.data.view import TableView, View, evenly
from rulemine.rules.nearest import nearest_lines, places
from rulemine.rules.predicate import Predicate, Terms, number_text, plain_predicates
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer
from rulemine.selection.combine import Ranking

OFF_LIST = 1_000  # best-ranked objects off the list that get a reason; nobody reads further down
_REFERENCE_ROWS = 5_000  # enough to state a standing to a whole percent
_TELLING = 2.0  # times the mean surprise: the top seventh of a number, or a flag on a third of the rows
_UNUSUAL = 2  # values that are cited where the rule's tests are none of the object's own


@dataclass(frozen=True)
class Grounds:
    """What reasons are drawn from. Arrays are over the same objects."""

    terms: Terms
    values: Mapping[str, np.ndarray]  # of each tested source
    descriptions: Mapping[str, str]  # by scorer
    table: TableView  # the checkable columns
    cells: Mapping[str, Callable[[int], list[str]]]  # for each hunch that is tested, a row's values in its columns
    strongest: Mapping[int, Sequence[Predicate]] = field(default_factory=dict)  # by row, other hunches to name
    own_run: bool = True  # whether these are the run's objects, among which a score has a place

    @cached_property
    def _places(self) -> dict[Predicate, np.ndarray]:
        scored = [
            p for term in self.terms for p in term if p.source.startswith("scorer:") and not p.says and self.own_run
        ]
        return {predicate: places(predicate, self.values[predicate.source]) for predicate in scored}

    def beside(self, own: Callable[[np.ndarray], Sequence[str]] | None, rows: np.ndarray) -> Sequence[str]:
        """The kind's own reasons, if it has any, followed by the hunches that speak against each row."""
        if own is None:
            return self.reasons(rows)
        tested = [(p, p.selects(self.values)) for p in plain_predicates(self.terms) if p.says]
        sentences = []
        for row, text in zip(rows, own(rows), strict=True):
            hunches, said = dict[str, Predicate](), set[str]()
            for hunch in (*(p for p, met in tested if met[row]), *self.strongest.get(row, ())[:_UNUSUAL]):
                hunches.setdefault(hunch.name.partition("(")[0], hunch)
            cited = "; ".join(self._cite(hunch, row, said, met=True) for hunch in hunches.values())
            sentences.append(f"{text} Besides, {cited}." if cited else text)
        return sentences

    def reasons(self, rows: np.ndarray) -> list[str]:
        if not self.terms:
            return [f"No rule was found; {own}." for own in self._own_values(rows)]
        lines = nearest_lines(self.terms, self.values)[rows]
        opaque = any(p.source.startswith("scorer:") and not p.says for term in self.terms for p in term)
        own = [f"; {text}" for text in self._own_values(rows)] if opaque else [""] * len(rows)
        holds = [[predicate.selects(self.values) for predicate in term] for term in self.terms]
        sentences = []
        for row, line, more in zip(rows, lines, own, strict=True):
            missed = [p for p, met in zip(self.terms[line], holds[line], strict=True) if not met[row]]
            said: set[str] = set()
            cited = " and ".join(self._cite(p, row, said, met=not missed) for p in missed or self.terms[line])
            start = f"Not on the list; it misses line {line + 1}" if missed else f"Meets line {line + 1}"
            named = {p.name.partition("(")[0] for p in (missed or self.terms[line])}
            others = [
                self._cite(p, row, said, met=True)
                for p in self.strongest.get(row, ())
                if p.name.partition("(")[0] not in named
            ]
            also = f" Also: {'; '.join(others[:_UNUSUAL])}." if others else ""
            sentences.append(f"{start}: {cited}{more}.{also}")
        return sentences

    def _cite(self, predicate: Predicate, row: int, said: set[str], *, met: bool) -> str:
        """`said` holds the cells that the sentence has given so far."""
        if predicate.tests:
            passed = [
                test.says or test.name for test in predicate.tests if test.holds(self.values[test.source][[row]])[0]
            ]
            named = f" ({', '.join(passed)})" if passed else ""
            return f"{len(passed)} of {len(predicate.tests)} tests hold{named}, where {predicate.value:g} are needed"
        value, name = self.values[predicate.source][row], predicate.name
        if predicate.says:
            cells = [cell for cell in self.cells[predicate.source](row) if cell not in said]
            said.update(cells)
            return _hunch(predicate, value, ", ".join(cells), met=met)
        if predicate.source.startswith("scorer:"):
            among = f"among those that {self.descriptions.get(name, 'score highest')}"
            if predicate in self._places and not pd.isna(value):
                return f"it is number {self._places[predicate][row]:,} {among} (the line takes {predicate.top:,})"
            name = f"its score {among}"
        if pd.isna(value):
            return f"{name} is not recorded"
        if predicate.op == "missing":
            return f"{name} is recorded"
        if predicate.op == "in":
            shown = f"“{value}”" if value else "a new category"
            return f"{name} is {shown}" + ("" if met else ", which the line does not name")
        sides = ("at least", "below") if predicate.op == ">=" else ("at most", "above")
        side = sides[0] if met else sides[1]
        return f"{name} is {_beside(value, predicate.value)} ({side} {number_text(predicate.value)})"

    def _own_values(self, rows: np.ndarray) -> list[str]:
        """Each object's values that the fewest others share or exceed."""
        table, sample = self.table, evenly(self.table.size, _REFERENCE_ROWS)
        rarity = np.array(
            [_rarity(v[rows], v[sample], c.nominal) for c, v in zip(table.columns, table.values, strict=True)]
        )
        start = "its most unusual values are " if len(table.columns) > _UNUSUAL else ""
        link = " " if start else " is "
        rarest = np.argsort(rarity, axis=0, kind="stable")[:_UNUSUAL].T
        return [
            start
            + " and ".join(f"{table.names[c]}{link}{_cell(table.values[c, row], table.columns[c].levels)}" for c in own)
            for row, own in zip(rows, rarest, strict=True)
        ]


def cited_cells(scorers: Sequence[Scorer], view: View) -> dict[str, Callable[[int], list[str]]]:
    """For each hunch among the scorers, what gives a row's values in the columns that it reads."""
    if (computed := view.computed) is None:
        return {}
    cells = {name: column.array for name, column in computed.cells.items()}

    def cited(fields: Sequence[Field], row: int) -> list[str]:
        return [f"{field.name} {shown(field, cells[field.name][row])}" for field in fields]

    hunches = {scorer.name: scorer.family.text for scorer in scorers if isinstance(scorer.family, Hunch)}
    return {f"scorer:{name}": partial(cited, computed.reads[text]) for name, text in hunches.items()}


def strongest_hunches(ranking: Ranking, view: View, rows: np.ndarray) -> dict[int, list[Predicate]]:
    """For each of the rows, the hunches that speak against it: one of each block, the strongest first."""
    found: list[tuple[float, int, str, Predicate]] = []
    for voice in ranking.voices:
        scorer = voice.scorer
        if isinstance(scorer.family, Hunch) and not scorer.opposite and not voice.side:
            values, flag = scorer.score(view)[rows], scorer.state["flag"]
            test = Predicate(f"scorer:{scorer.name}", ">=", -np.inf, says=scorer.family.says, flag=flag)
            surprise = voice.add(values) / voice.weight
            telling = (surprise >= _TELLING) & ((values > 0) | (not flag))
            found += [(own, row, scorer.part, test) for own, row in zip(surprise[telling], rows[telling], strict=True)]
    by_row: dict[int, dict[str, Predicate]] = {}
    for _, row, part, test in sorted(found, key=lambda own: -own[0]):
        by_row.setdefault(row, {}).setdefault(part, test)
    return {row: list(tests.values()) for row, tests in by_row.items()}


def _hunch(predicate: Predicate, value: float, cells: str, *, met: bool) -> str:
    """The user's words, with the row's values. A number that is no column itself follows them."""
    if not (predicate.flag or np.isnan(value) or cells.endswith(f" {_short(value)}")):
        cells = f"{cells}: {_beside(value, predicate.value)}".lstrip(": ")
    if met:
        return f"{predicate.says} ({cells})".removesuffix(" ()")
    needs = "" if predicate.flag else f", below {number_text(predicate.value)}"
    return f"“{predicate.says}” does not hold ({cells}{needs})".removesuffix(" ()")


def worth_a_reason(listed: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The positions of the objects on the list, and of the best-ranked ones off it."""
    return np.r_[np.flatnonzero(listed), order[~listed[order]][:OFF_LIST]]


def reason_column(objects: int, rows: np.ndarray, sentences: Sequence[str]) -> np.ndarray:
    column = np.full(objects, None, object)
    column[rows] = [sentence or None for sentence in sentences]
    return column


def _rarity(values: np.ndarray, among: np.ndarray, nominal: bool) -> np.ndarray:
    ordered = np.sort(among[~np.isnan(among)])
    below, up_to = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    sharing = up_to - below if nominal else 2 * np.minimum(up_to, len(ordered) - below)
    return np.where(np.isnan(values), np.inf, sharing / max(len(ordered), 1))


def _cell(value: float, levels: Sequence[str]) -> str:
    if np.isnan(value):
        return "not recorded"
    if levels:
        return f"“{levels[int(value)]}”" if value >= 0 else "a new category"
    return _short(value)


def _short(value: float) -> str:
    """Four digits, but all of an amount of money."""
    return number_text(round(float(value), 2) if abs(value) >= 100 else float(f"{value:.4g}"))


def _beside(value: float, cut: float) -> str:
    """Short, unless rounding would move the value to the cut or across it."""
    return _short(value) if np.sign(float(_short(value)) - cut) == np.sign(value - cut) else number_text(value)
