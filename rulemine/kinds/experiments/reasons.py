"""The `reason` of a gene or a protein: its line of the rule, and how it changes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulemine.kinds.contract import Listing
from rulemine.kinds.experiments.changes import changes, t_tests
from rulemine.kinds.experiments.families.pattern import Pattern
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.patterns import sign_cuts, signs
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.rules.nearest import nearest_lines, places
from rulemine.rules.predicate import Predicate, number_text

_CITED = 3  # comparisons, the clearest first; the row's columns have them all
_LARGEST_FOLD = 20  # in log2; beyond it the values are hardly logarithms


@dataclass(frozen=True)
class Account:
    body: Measurements
    view: ConditionsView
    listing: Listing
    least_total: float  # of a row's counts

    @cached_property
    def unscored(self) -> np.ndarray:
        """A mask of the rows that preparation set aside."""
        return np.asarray(np.isnan(self.view.values).all(0))

    def reasons(self, rows: np.ndarray) -> list[str]:
        return [
            self._set_aside(row) if self.unscored[row] else f"{self._standing(row)}{self._changes(row)}."
            for row in rows
        ]

    def _set_aside(self, row: int) -> str:
        raw = self.body.values[:, row]
        if np.isnan(raw).all():
            return "Not scored: it has no value in any sample."
        if self.body.scale == "counts" and np.nansum(raw) < self.least_total:
            return f"Not scored: too few counts, under {self.least_total:,.0f} in all samples together."
        return "Not scored: it has the same value in every sample."

    def _standing(self, row: int) -> str:
        terms, values = self.listing.terms, self.listing.values
        if not terms:
            return "No rule was found; "
        line = self._lines[row]
        missed = [self._missed(p, row) for p in terms[line] if not p.holds(values[p.source][row])]
        return (
            f"Not on the list; it misses line {line + 1}: {' and '.join(missed)}; "
            if missed
            else f"Meets line {line + 1}: "
        )

    @cached_property
    def _lines(self) -> np.ndarray:
        """The line that each row meets or comes nearest to. Among patterns, that is the one that scores it."""
        terms, values = self.listing.terms, self.listing.values
        nearest = nearest_lines(terms, values)
        if not all(len(term) == 1 and term[0].name.startswith(Pattern.name) for term in terms):
            return nearest
        scoring = np.array([np.isfinite(values[test.source]) for [test] in terms])
        return np.where(scoring.sum(0) == 1, scoring.argmax(0), nearest)

    @cached_property
    def _places(self) -> dict[Predicate, np.ndarray]:
        return {test: places(test, self.listing.values[test.source]) for term in self.listing.terms for test in term}

    def _missed(self, test: Predicate, row: int) -> str:
        if np.isnan(self.listing.values[test.source][row]):
            return "it has another pattern" if test.name.startswith(Pattern.name) else f"it has no {test.name}"
        if test.source.startswith("column:"):
            return f"{test.name} is {'below' if test.op == '>=' else 'above'} {number_text(test.value)}"
        among = "of that pattern" if test.name.startswith(Pattern.name) else self._descriptions.get(test.name)
        return f"it is number {self._places[test][row]:,} among those {among} (the line takes {test.top:,})"

    @cached_property
    def _descriptions(self) -> dict[str, str]:
        tested = {test.name for test in self._places}
        return {own.name: f"that {own.describe(self.view)}" for own in self.listing.pool if own.name in tested}

    def _changes(self, row: int) -> str:
        """The clear ones, or else the clearest. A change that rests on gaps alone has a direction, but no size."""
        design, fit = self.view.design, self.view.shared(changes)
        clearest = np.argsort(self.view.shared(t_tests)[:, row])
        clear = self.view.shared(signs, self.view.shared(sign_cuts))[:, row] if len(clearest) > 1 else [1]
        cited = [c for c in clearest if clear[c]] or clearest[:1]
        measured = [c for c in cited if not fit.unmeasured[c, row]][:_CITED]
        parts = [self._change(c, float(fit.change[c, row])) for c in measured]
        if fit.unmeasured[:, row].any() and design.conditions:
            parts = [*self._absence(row), *parts]
        return "; ".join(parts) or "its gaps leave the size of the change open"

    def _change(self, comparison: int, change: float) -> str:
        design = self.view.design
        if design.question == "groups" and abs(change) <= _LARGEST_FOLD:
            higher, lower = (design.conditions[label] for label in design.sides[comparison][:: 1 if change > 0 else -1])
            return f"{float(f'{2 ** abs(change):.3g}'):,.10g}-fold higher in {higher} than in {lower}"
        named = f" in {design.comparisons[comparison]}" if len(design.comparisons) > 1 else ""
        return f"its log2 change{named} is {change:.3g}"

    def _absence(self, row: int) -> list[str]:
        design = self.view.design
        samples = np.bincount(design.labels)[: design.compared]
        seen = np.bincount(design.labels, np.isfinite(self.view.values[:, row]))[: design.compared].astype(int)
        if seen.all():
            return []
        absent = " or ".join(design.conditions[label] for label in np.flatnonzero(seen == 0))
        most = int(np.argmax(seen / samples))
        found = (
            f", but found in {seen[most]} of {samples[most]} samples of {design.conditions[most]}" if seen.any() else ""
        )
        return [f"not detected in {absent}{found}"]
