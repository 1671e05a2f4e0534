"""The null of a table: a copula, and whether it fits.

It is fitted without the groups of rows that it cannot explain. If it then fits the other rows, those groups are a
class, and a list can be measured against it. If not, much beats it that is no class, and nothing is claimed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rulemine.data.dataset import Column, Table
from rulemine.data.view import TableView, View, evenly
from rulemine.kinds.table_recipe import TableRecipe
from rulemine.kinds.tables.enrichment import enriched_lines
from rulemine.kinds.tables.families.enriched import Shell
from rulemine.kinds.tables.misfit import SKEWNESS_ROWS, SKEWNESS_SAMPLES, has_odd_rows, is_lopsided, oddness
from rulemine.kinds.tables.rare import DRAWN_TABLES, Rare, rare_rows
from rulemine.notes import Note
from rulemine.nulls.apart import LARGEST_MODE, Apart, separate_modes
from rulemine.nulls.copula import FIT_DOUBT, CopulaNull, Variables
from rulemine.rules.levels import ladder, to_levels
from rulemine.rules.search import Line, Target
from rulemine.rules.sources import Source, column_sources
from rulemine.scorers.scorer import score_all
from rulemine.spec.model import Spec
from rulemine.stats.axes import WIDE
from rulemine.stats.latent import normal_scores

_SURVEY_CELLS = 150_000  # of a null sample, so that a wide table's survey takes no longer than one of 150 columns
# The weights are gentle, so more rows would hardly move them. With fewer, a copy looks like any scorer that agrees.
_SURVEY_ROWS = (100, 1_000)
_DRAWN_ROWS = 100_000  # in all samples, so that a chance of 1 in 10,000 is met ten times
_TESTED_ROWS = 20_000  # of a long table. A class of one row in a thousand still shows in so many
_TESTED_SAMPLES = (20, 60)  # enough for a mean and a spread, and more where they are cheap
_TESTED_COLUMNS = 120  # of a wide table. The test tries all their pairs, which then costs as much as the ranking
_CORRELATION_ROWS = 5000  # in which a correlation of 0.07 stands out among a million pairs
_PRICES = (12, 5, 2, 1, 0.3)  # of a false row, in real ones: from a group's core to its fringe
_OWN_SEED = 0  # what the test finds goes into the ranking, which no seed may decide


def table_null(
    spec: Spec, table: Table, recipe: TableRecipe, extremes: Sequence[Apart]
) -> tuple[CopulaNull, list[Shell]]:
    """The null, and the groups of rows beyond it if it fits the others."""
    view = TableView.of(table)
    lone = [*extremes, *separate_modes(view)]
    apart = np.zeros(view.size, bool)
    for group in lone:
        if apart.sum() + len(group.rows) <= LARGEST_MODE * view.size:
            apart[group.rows] = True
    tested = _tested_columns(view, lone)
    notes = _notes(spec, len(view.names), len(tested))
    # No copula imitates a function of other columns, and a null sample cannot compute one that is an expression.
    tested = tuple(i for i in tested if view.names[i] not in spec.data.expressions) or tested
    narrow = replace(table, columns=tuple(table.columns[i] for i in tested))
    test = _Test.of(
        TableView.of(narrow), _copula(spec, narrow, replace(recipe, columns=view.select(tested).columns), apart)
    )
    found = enriched_lines(test.levels[:, test.rows], test.samples)
    lines = [*found, *(test.line_of(group) for group in lone if group.column in test.view.names)]
    rare = Rare([], 0) if found else test.rare_outside(lines)  # the fringe of a larger class would pass for one
    lines += rare.lines
    shells, members = test.shells(lines)
    if found:  # a class fattens the correlations, which hides some of its members
        test = test.without(members)
        shells, members = test.shells(lines)
    fits = spec.null.method == "shuffle" or test.fits_outside(lines, rare)
    findings = (int(members.sum()) if shells else rare.odd or None) if fits else None
    fits &= bool(shells) or not rare.odd  # no conjunction outlines such rows, so nothing can be counted against chance
    null = replace(
        _copula(spec, table, recipe, apart).without(members & fits),
        seed=spec.seed,
        fits=fits,
        departs=bool(found or shells) or not fits,
        findings=findings,
        notes=notes,
    )
    return null, shells if fits else []


@dataclass(frozen=True)
class _Test:
    """The data and some null samples, as the levels that they reach in every test of a column."""

    view: TableView
    null: CopulaNull
    sources: Sequence[Source]
    ladders: Sequence[np.ndarray]
    levels: np.ndarray  # [source, row]
    samples: Sequence[np.ndarray] = ()

    @classmethod
    def of(cls, view: TableView, null: CopulaNull) -> "_Test":
        sources, ladders, levels = column_sources(view), [], []
        for source in sources:
            scores = score_all([source.scorer], view)[0]
            ladders.append(ladder(scores))
            levels.append(to_levels(scores, ladders[-1]))
        return cls(view, null, sources, ladders, np.array(levels)).without(np.zeros(view.size, bool))

    @property
    def rows(self) -> np.ndarray:
        """Those that are compared with a sample."""
        return evenly(self.view.size, _TESTED_ROWS)

    def without(self, members: np.ndarray) -> "_Test":
        null, rows = self.null.without(members), len(self.rows)
        count = int(np.clip(2 * _DRAWN_ROWS // rows, *_TESTED_SAMPLES))
        return replace(self, null=null, samples=[self._levels(null.sample(index, rows)) for index in range(count)])

    def line_of(self, group: Apart) -> Line:
        wanted = {"column": group.column, "direction": "up" if group.sign > 0 else "down", "category": ""}
        source = next(i for i, source in enumerate(self.sources) if source.scorer.family.settings == wanted)
        return Line({source: int(self.levels[source, group.rows].min())})

    def rare_outside(self, lines: Sequence[Line]) -> Rare:
        """What the compared rows were too few to show, in the columns that the lines leave."""
        if len(self.rows) == self.view.size:
            return Rare([], 0)
        unused, wanted = self._unused(lines), DRAWN_TABLES * self.view.size
        sizes = [min(_DRAWN_ROWS, wanted - start) for start in range(0, wanted, _DRAWN_ROWS)]
        further = (self._levels(self.null.sample(i, size)) * unused for i, size in enumerate(sizes, len(self.samples)))
        return rare_rows(self.levels * unused, np.hstack(list(self.samples)) * unused, further)

    def shells(self, lines: Sequence[Line]) -> tuple[list[Shell], np.ndarray]:
        """Each line with ever looser cuts; and a mask with as many rows of each shell as chance does not explain."""
        size, shells, members = self.view.size, [], np.zeros(self.view.size, bool)
        pooled = self._pooled(price=0)
        for line in lines:
            inner, own = np.zeros(len(pooled.worth), bool), []
            for loose in (self._pooled(price).tuned(line) for price in _PRICES):
                shell = pooled.meets(loose) & ~inner
                rows, real = np.flatnonzero(shell[:size]), pooled.worth[shell].sum()
                if real > 0:
                    inner |= shell
                    own.append((loose, rows, real))
            if 2 * sum(real for *_, real in own) > inner[:size].sum():  # a derived column has extremes by chance too
                for loose, rows, real in own:
                    members[rows[evenly(len(rows), round(real))]] = True
                    tests = [self.sources[s].predicate(self.view, self.levels[s] >= at) for s, at in loose.cuts.items()]
                    shells.append(Shell(tests, real / len(rows), float(inner[:size].mean())))
        return shells, members

    def fits_outside(self, lines: Sequence[Line], rare: Rare) -> bool:
        """Whether the lines hold a minority of unusual rows, and the others look like the null samples' others."""
        loose = [self._pooled(_PRICES[-1]).tuned(line) for line in lines]

        def outside(levels: np.ndarray, these: Sequence[Line] = loose) -> np.ndarray:
            return ~Target(levels, np.empty(0), np.empty(0, int), 0).selects(these)

        data, odd = self.levels[:, self.rows], oddness(self.levels)
        usual = np.quantile(odd, 1 - LARGEST_MODE)
        # A separate mode of one column need not be odd on the whole.
        if any(len(line.cuts) > 1 and np.median(odd[~outside(self.levels, [line])]) <= usual for line in lines):
            return False
        others, drawn_others = data[:, outside(data)], [sample[:, outside(sample)] for sample in self.samples]
        if outside(data).mean() < 1 - LARGEST_MODE:
            return False
        if rare.is_endless or (not rare.odd and has_odd_rows(others, drawn_others)):
            return False
        rows = min(table.shape[1] for table in (others, *drawn_others))
        unused = self._unused(lines)
        if lines and enriched_lines(others[:, :rows] * unused, [sample[:, :rows] for sample in drawn_others]):
            return False
        drawn = (self.null.sample(i, min(self.view.size, 2 * SKEWNESS_ROWS)) for i in range(SKEWNESS_SAMPLES))
        samples = [sample.take(outside(self._levels(sample))) if loose else sample for sample in drawn]
        return not is_lopsided(self.view.take(outside(self.levels)), samples)

    def _unused(self, lines: Sequence[Line]) -> np.ndarray:
        """A factor that empties the sources of the lines, since the fringe of a class lies outside its line."""
        unused = np.ones((len(self.sources), 1), np.uint8)
        unused[[source for line in lines for source in line.cuts]] = 0
        return unused

    def _levels(self, sample: View) -> np.ndarray:
        scores = score_all([source.scorer for source in self.sources], sample)
        return np.array([to_levels(own, rungs) for own, rungs in zip(scores, self.ladders, strict=True)])

    def _pooled(self, price: float) -> Target:
        """The data's rows and then the samples'. Those in a line add up to its real rows less its false ones' price."""
        drawn = sum(sample.shape[1] for sample in self.samples)
        worth = np.r_[np.ones(self.view.size), np.full(drawn, -(1 + price) * len(self.null.ordinary) / drawn)]
        return Target(self._every_row, worth, np.empty(0, int), 0)

    @cached_property
    def _every_row(self) -> np.ndarray:
        return np.hstack([self.levels, *self.samples])


def _copula(spec: Spec, table: Table, recipe: TableRecipe, apart: np.ndarray) -> CopulaNull:
    """A derived column is a function of others, which no copula imitates. So it is computed anew in each sample."""
    raw, correlated = recipe.raw_columns(table), spec.null.method == "copula"
    kept = "and its usual relation to every other column" if correlated else "but no relation to the other columns"
    description = f"Artificial tables were drawn, in which each column keeps its own values {kept}."
    if apart.any():
        description += f" They leave out {apart.sum():,} rows that lie apart from the others."
    if table.operands:
        description += " The derived columns were computed from them afterwards."
    return CopulaNull(
        count=spec.null.samples,
        description=description,
        survey_rows=int(np.clip(_SURVEY_CELLS // len(table.columns), *_SURVEY_ROWS)),
        drawn_rows=_DRAWN_ROWS,
        doubt=FIT_DOUBT,
        variables=Variables(np.array([c.values for c in raw]), [i for i, c in enumerate(raw) if c.nominal]),
        to_view=partial(_drawn_view, recipe, tuple(replace(column, values=np.empty(0)) for column in raw)),
        seed=_OWN_SEED,
        correlated=correlated,
        apart=apart,
    )


def _drawn_view(recipe: TableRecipe, raw: Sequence[Column], drawn: np.ndarray, rows: np.ndarray) -> TableView:
    return recipe.view(
        [replace(column, values=values) for column, values in zip(raw, drawn, strict=True)], drawn.shape[1]
    )


def _tested_columns(view: TableView, lone: Sequence[Apart]) -> tuple[int, ...]:
    """Of a wide table, those that are suspect or show a class alone, and those that go most with another.

    A class that moves several columns correlates them. The null keeps that, so the choice does not favour the data.
    """
    if len(view.names) <= WIDE:
        return tuple(range(len(view.names)))
    scores = np.array([normal_scores(column).scores for column in view.thinned(_CORRELATION_ROWS).values], np.float32)
    related = np.abs(scores @ scores.T / scores.shape[1]) * (1 - np.eye(len(scores), dtype=np.float32))
    # A column of a large block goes with many others, and one of a class with a few.
    closest = np.sort(related, axis=1)
    merit = closest[:, -1] - closest[:, -_TESTED_COLUMNS // 10]
    merit += np.isin(view.names, [group.column for group in lone])
    merit += [column.suspect is not None for column in view.columns]
    return tuple(sorted(np.argsort(-merit, kind="stable")[:_TESTED_COLUMNS].tolist()))


def _notes(spec: Spec, columns: int, tested: int) -> tuple[Note, ...]:
    notes = []
    if tested < columns:
        plain = (
            f"Of the {columns:,} columns, only the {tested} most likely to hold a group were tested against chance. "
            "The ranking uses all of them."
        )
        text = f"{plain} To choose the columns yourself, name at most {WIDE} in `columns`."
        notes.append(Note("screened", text, plain=plain))
    if spec.null.method == "shuffle":
        text = "The columns were shuffled, so any ordinary relation between columns counts as a finding."
        notes.append(Note("shuffled", text))
    return tuple(notes)
