"""What predicates can test: scorers, or columns. The search sees both as scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.view import TableView, View, checkable_columns, evenly
from rulemine.rules.predicate import Predicate, shortest_between
from rulemine.scorers.expression import Hunch
from rulemine.scorers.family import State
from rulemine.scorers.plain import ColumnValue
from rulemine.scorers.scorer import Scorer, score_all
from rulemine.selection.combine import Ranking
from rulemine.selection.weights import Selection
from rulemine.spec.model import RuleSpec
from rulemine.stats.published import published

_MOST_SCORERS = 12  # of each sort; a rule of the default length can test no more
_RARE_SHARE = 0.02  # of the rows. A commoner category is worth a predicate of its own
_MOST_RARE = 20  # categories in one predicate, which a reader can still scan
_ORIGIN_ROWS = 1000  # enough to tell where a column lies
_FAR_FROM_ZERO = 1000  # typical deviations, at which float32 has four digits left for the differences between values


class _ColumnTest(ColumnValue):
    """A checkable column of any kind of data. The search holds scores in float32, so they count from an origin."""

    def fit(self, view: View, seed: int) -> State:
        values = super().score(view.shared(checkable_columns), {})
        values = values[evenly(len(values), _ORIGIN_ROWS)]
        values = np.sort(values[np.isfinite(values)])
        if not len(values) or values[0] == values[-1] or self.settings.get("signed"):
            return {"origin": 0.0}
        centre = values[len(values) // 2]
        deviations = np.sort(np.abs(values[values != centre] / 2 - centre / 2))  # halves cannot overflow
        far = abs(centre / 2) / _FAR_FROM_ZERO > deviations[len(deviations) // 2]
        return {"origin": centre if far else 0.0}

    def score(self, view: View, state: State) -> np.ndarray:
        return super().score(view.shared(checkable_columns), state) - state["origin"]


class _Gap(ColumnValue):
    """Whether a column has a gap."""

    def score(self, view: TableView, state: State) -> np.ndarray:
        return np.isnan(view.values[view.names.index(self.settings["column"])]).astype(float)


class _RareCategory(ColumnValue):
    """How rare a row's category is; no opinion on the common ones."""

    def fit(self, view: TableView, seed: int) -> State:
        position = view.names.index(self.settings["column"])
        codes = view.values[position]
        counts = np.bincount(codes[codes >= 0].astype(int), minlength=len(view.columns[position].levels))
        at_most_as_common = np.searchsorted(np.sort(counts), counts, side="right")
        rare = (counts > 0) & (counts <= _RARE_SHARE * view.size) & (at_most_as_common <= _MOST_RARE)
        return {"rarity": np.where(rare, -counts, np.nan)}

    def score(self, view: TableView, state: State) -> np.ndarray:
        codes = view.values[view.names.index(self.settings["column"])]
        return np.where(codes >= 0, state["rarity"][np.nan_to_num(codes).astype(int)], np.nan)


@dataclass(frozen=True)
class Source:
    scorer: Scorer
    column: str | None = None
    by_hand: bool = True  # as its column says

    @property
    def label(self) -> str:
        """The source's column in ranking.csv."""
        return f"scorer:{self.scorer.name}" if self.column is None else f"column:{self.column}"

    @property
    def readable(self) -> bool:
        """Whether a reader can check it by hand, or the spec offers it for the rule."""
        return (self.scorer.family.checkable and self.by_hand) or self.scorer.rule_only

    def values(self, view: View) -> np.ndarray:
        return scorer_values(self.scorer, view) if self.column is None else column_values(self.column, view)

    def predicate(self, view: View, inside: np.ndarray, side: int = 0) -> Predicate:
        """The test, in raw units, that the objects in the mask meet and no others.

        Where scores have a sign, the mask holds every object's rise and then its fall, and `side` 1 is the fall.
        """
        values = self.values(view)
        if self.scorer.signed:
            cut = _cut(np.r_[values, -values].clip(0), inside)
            found = Predicate(self.label, "<=", 0.0 - cut) if side else Predicate(self.label, ">=", cut)
            return replace(found, top=int(found.holds(values).sum()))
        inside = inside[: view.size]
        if isinstance(self.scorer.family, _Gap):
            found = Predicate(self.label, "missing")
        elif values.dtype == object:
            found = Predicate(self.label, "in", self._categories(view, set(values[inside])))
        elif self.column is not None and self.scorer.family.settings["direction"] == "down":
            found = Predicate(self.label, "<=", 0.0 - _cut(-values, inside))  # never a negative zero
        else:
            found = Predicate(self.label, ">=", _cut(values, inside))
        if isinstance(family := self.scorer.family, Hunch) and not self.scorer.opposite:
            found = replace(found, says=family.says, flag=self.scorer.state["flag"])
        return replace(found, top=int(found.holds(values).sum()))

    def _categories(self, view: View, present: set[str]) -> tuple[str, ...]:
        """An ordered column's range includes the levels that this data happens to lack."""
        table, settings = view.shared(checkable_columns), self.scorer.family.settings
        levels = table.columns[table.names.index(settings["column"])].levels
        positions = [i for i, level in enumerate(levels) if level in present]
        if settings["direction"] == "up":
            return levels[positions[0] :]
        if settings["direction"] == "down":
            return levels[: positions[-1] + 1]
        return tuple(levels[i] for i in positions)


def _cut(values: np.ndarray, inside: np.ndarray) -> float:
    """A short number that the values in the mask reach, and no others."""
    lowest = values[inside].min()
    below = values[values < lowest]
    return float(shortest_between(below.max(), lowest) if len(below) else lowest) + 0.0


def testable(
    view: View, pool: Sequence[Scorer], selection: Selection, ranking: Ranking, limits: RuleSpec, *, experts: bool
) -> list[Source]:
    """What a rule may test. The user's own hunches always are among it.

    Args:
        view: The data.
        pool: The fitted scorers.
        selection: Their weights.
        ranking: What it is to describe.
        limits: The spec's `[rule]`, whose `predicates` chooses between columns and scorers.
        experts: Whether each column is a scorer, which a rule tests only if it has weight.

    >>> job, run = three_studies()[0], three_studies_analysed()
    >>> [s.label for s in testable(job.view, run.scores.pool, run.selection, run.ranking, job.spec.rule, experts=True)]
    ['column:a', 'column:b', 'column:c']
    """
    kept = [pool[i] for i in sorted(selection.kept)]
    offered = [scorer for scorer in pool if scorer.rule_only]
    hunches = [scorer for scorer in (*kept, *offered) if scorer.family.declared]
    if limits.predicates == "scorers":
        heaviest = [pool[i] for i in selection.kept[:_MOST_SCORERS]]
        checkable = [s for s in pool if s.family.checkable and (not s.opposite or s in kept)][:_MOST_SCORERS]
        return [Source(s) for s in dict.fromkeys([*hunches, *heaviest, *offered[:_MOST_SCORERS], *checkable])]
    if not experts:
        only_hunches = set(ranking.points) <= {scorer.part for scorer in hunches}
        return [*map(Source, hunches), *([] if only_hunches else column_sources(view))]
    return [_as_expert(scorer, view) for scorer in (*kept, *offered)]


def _as_expert(scorer: Scorer, view: View) -> Source:
    """A study is tested by its own column, unless its scores are no longer that column's values."""
    settings = scorer.family.settings
    if not isinstance(scorer.family, ColumnValue) or settings["direction"] not in ("up", "down"):
        return Source(scorer)
    direction = "up" if (settings["direction"] == "up") != scorer.opposite else "down"
    test = _ColumnTest({**settings, "direction": direction})
    return Source(replace(scorer, family=test, opposite=False, features=None).fitted(view, seed=0), settings["column"])


def source_values(sources: Sequence[Source], view: View) -> dict[str, np.ndarray]:
    """By each source's column in ranking.csv."""
    return {label: source.values(view) for label, source in {source.label: source for source in sources}.items()}


def column_sources(view: View) -> list[Source]:
    """Each column's sides or categories, as far as `suspect` allows; its gaps; and its rare categories together."""
    table = view.shared(checkable_columns)
    every_test = ColumnValue(dict.fromkeys(ColumnValue.options, "")).for_data(table)
    # Of two tests that do equally well the search takes the first, which must not depend on what columns are called.
    content = {name: values[:_ORIGIN_ROWS].tobytes() for name, values in zip(table.names, table.values, strict=True)}
    every_test.sort(key=lambda settings: content[settings["column"]])
    sources = [_source(_ColumnTest(settings), view) for settings in every_test]
    if table is not view:  # computed columns, whose gaps are not the user's
        by_hand = {column.name: column.by_hand for column in table.columns}
        return [replace(source, by_hand=by_hand[str(source.column)]) for source in sources]
    for column, values in sorted(zip(table.columns, table.values, strict=True), key=lambda pair: content[pair[0].name]):
        settings = {"column": column.name, "direction": "", "category": ""}
        if column.suspect is None and np.isnan(values).any():
            sources.append(_source(_Gap(settings), view))
        if column.suspect is None and column.type == "categorical":
            rare = _source(_RareCategory(settings), view)
            if np.isfinite(rare.scorer.state["rarity"]).sum() > 1:
                sources.append(rare)
    return sources


def _source(test: ColumnValue, view: View) -> Source:
    return Source(Scorer(test.settings["column"], test).fitted(view, seed=0), test.settings["column"])


def scorer_values(scorer: Scorer, view: View) -> np.ndarray:
    """A hunch keeps every digit, so that a database cuts it at the same place."""
    return scorer.score(view) if scorer.family.declared else published(score_all([scorer], view)[0])


def column_values(name: str, view: View) -> np.ndarray:
    """Numbers, or text with None for a gap and "" for a category that the fitted data did not have."""
    table = view.shared(checkable_columns)
    position = table.names.index(name)
    return replace(table.columns[position], values=table.values[position]).cells()
