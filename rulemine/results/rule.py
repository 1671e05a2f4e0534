"""The rule as rule.json holds it: all that is needed to apply it to new rows, as plain data."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field, StrictFloat, StrictInt, StrictStr

from rulemine.data.stored import MOST_LEVELS, StoredData
from rulemine.data.view import View
from rulemine.errors import warn
from rulemine.io.stored import Content, Stored, checking, read_stored
from rulemine.kinds import replay
from rulemine.kinds.contract import Batch, Recipe
from rulemine.kinds.registry import kind_named, known_family
from rulemine.notes import Note
from rulemine.results.folder import reading
from rulemine.results.later import Arrival, arrive
from rulemine.results.scorers import StoredScorer
from rulemine.results.sharing import HISTORY_FILE, Parted
from rulemine.rules.dialects import standard
from rulemine.rules.predicate import Predicate, Terms, formula, plain_predicates, term_labels, term_masks
from rulemine.rules.sources import column_values, scorer_values
from rulemine.rules.sql import SqlTable
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer
from rulemine.spec.section import KindName

FORMAT = 3


class StoredPredicate(Stored):
    """People edit these by hand. So a mistyped key is refused, and `Rule._check` says which op takes which value."""

    model_config = ConfigDict(extra="forbid")

    source: str
    op: str
    value: StrictInt | StrictFloat | StrictStr | list[StrictStr] | None = None
    top: int = 0
    tests: list["StoredPredicate"] = Field(default=[])  # of a vote
    says: str = ""
    flag: bool = False

    @classmethod
    def describing(cls, predicate: Predicate) -> Self:
        return cls.model_validate(predicate.as_dict())

    def predicate(self) -> Predicate:
        return Predicate.from_dict(self.content())


class StoredRule(Stored):
    """The keys of rule.json that are not its recipe's."""

    format: int
    text: str = ""
    terms: list[list[StoredPredicate]]
    scorers: list[StoredScorer]


class _DataKind(Stored):
    kind: KindName


class _RecipeKind(Stored):
    data: _DataKind


def stored_recipe(content: Content) -> Recipe:
    """The recipe in the content of a stored file."""
    own = kind_named(_RecipeKind.model_validate(content).data.kind, ledger="ledger" in content).recipe(content)
    return replay.ExpressionRecipe.from_stored(own, content) if replay.KEY in content else own


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """A disjunction of conjunctions, with the fitted state of everything that they test.

    Get one from `Result.rule` or `Rule.load`.

    Example:
        >>> rule = rulemine.Rule.load("results")
        >>> rule.apply("next_month.csv").query("in_rule == 1")
    """

    _file: Parted
    _folder: Path | None = None  # where it was loaded from, which may hold remembered rows

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a saved rule.

        Args:
            path: A rule.json, or a result folder that holds one.

        Raises:
            RulemineError: The file is absent, damaged, wrongly edited or from a newer release.
        """
        file = Path(path) / "rule.json" if os.path.isdir(path) else Path(path)
        with reading(file.parent):
            rule = cls(Parted.found(read_stored(file, FORMAT), file.parent), file.parent.absolute())
        with checking(file):
            rule._check()
        return rule

    @property
    def terms(self) -> list[list[dict[str, Any]]]:
        """The conjunctions, each a list of `{source, op, value, top}`. A vote also has its `tests`, in that form."""
        return [[predicate.content() for predicate in term] for term in self._stored.terms]

    @property
    def text(self) -> str:
        """The rule as a formula."""
        return formula(self._predicates())

    @property
    def sql(self) -> str | None:
        """The condition of a WHERE clause, or with a window a whole query; None where SQL cannot express the rule."""
        table = self._sql_table()
        return None if isinstance(table, Note) else standard(self._predicates(), table)

    def apply(self, data: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
        """Test new rows.

        Args:
            data: A file in any format that a run reads, or a DataFrame, with the columns that the rule needs.
                Rows that `rulemine apply --remember` has kept beside a loaded rule count as earlier ones.

        Returns:
            `id`, `in_rule` and `terms` for every row, in the data's order.

        Raises:
            RulemineError: The data cannot be read, or lacks a column.
        """
        batch = self._arrive(data).batch
        return self._select(batch, self._values(batch.view))

    def to_json(self) -> str:
        """The text of rule.json. It holds no rows; a rule that needs some names the file that has them."""
        return json.dumps(self._parted().public, indent=1, allow_nan=False) + "\n"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self.to_json() == other.to_json()

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Rule({self.text!r})"

    @cached_property
    def _stored(self) -> StoredRule:
        """Without its file of rows a rule can still be read, though not applied."""
        file = self._file
        return StoredRule.model_validate(file.whole("rule.json") if file.complete else {"scorers": [], **file.public})

    @cached_property
    def _recipe(self) -> Recipe:
        recipe = stored_recipe(self._file.whole("rule.json"))
        return recipe if self._stored.scorers else recipe.narrowed(list(plain_predicates(self._predicates())))

    def _parted(self) -> Parted:
        """A rule of an earlier format has its rows within it."""
        if self._file.public["format"] == FORMAT or not (private := _private_keys(self._file.public)):
            return self._file
        return Parted.of({**self._file.public, "format": FORMAT}, private)

    def _arrive(self, data: str | os.PathLike[str] | pd.DataFrame, recipe: Recipe | None = None) -> Arrival:
        """`recipe` is the ranker's, where that reads more columns than the rule's own."""
        source = Path(data) if isinstance(data, str | os.PathLike) else data
        arrival = arrive(recipe or self._recipe, self._data, self._folder, source)
        warn(*arrival.batch.warnings)
        if not self._stored.terms and recipe is None:
            warn("The run found no rule, so no row is selected.")
        return arrival

    @cached_property
    def _data(self) -> StoredData:
        content = self._file.whole("rule.json")
        return StoredData.model_validate(
            {key: content[key] for key in ("data", "lookup_rows") if key in content} | {"columns": []}
        )

    def _predicates(self) -> Terms:
        return [[predicate.predicate() for predicate in term] for term in self._stored.terms]

    def _sql_table(self) -> SqlTable | Note:
        """The table that the rule's SQL is for, or why there is none."""
        if not self._stored.terms:
            return Note("no_rule", "The run found no rule.")
        if not self._file.complete:
            return Note("rows", f"It compares rows with those in {HISTORY_FILE}, which is not beside it.")
        if any(scorer.family != Hunch.name or scorer.opposite for scorer in self._stored.scorers):
            return Note("scorers", 'The rule tests scorers, which SQL cannot compute. Set rule.predicates = "columns".')
        return self._recipe.sql_table({predicate.name for predicate in plain_predicates(self._predicates())})

    def _values(self, view: View) -> dict[str, np.ndarray]:
        """Of each source that the rule tests."""
        values = {f"scorer:{stored.name}": scorer_values(stored.scorer(), view) for stored in self._stored.scorers}
        tested = {p.source: p.name for p in plain_predicates(self._predicates()) if p.source not in values}
        return values | {source: column_values(name, view) for source, name in tested.items()}

    def _select(self, batch: Batch, values: dict[str, np.ndarray]) -> pd.DataFrame:
        masks = term_masks(self._predicates(), values, len(batch.ids)) & ~batch.dropped
        return pd.DataFrame({"id": batch.ids, "in_rule": masks.any(0).astype(int), "terms": term_labels(masks)})

    def _check(self) -> None:
        """Cuts and categories are tempting to edit by hand, and a slip must not select the wrong rows."""
        scorers = {f"scorer:{scorer.name}" for scorer in self._stored.scorers}
        if not self._file.complete:
            return
        if not all(self._stored.terms):
            raise ValueError("a conjunction is empty.")
        for vote in (predicate for term in self._predicates() for predicate in term if predicate.tests):
            _check_vote(vote)
        recipe = self._recipe
        for p in plain_predicates(self._predicates()):
            is_text = recipe.is_text(p.name) if p.source.startswith("column:") else None
            if is_text is None and p.source not in scorers:
                raise ValueError(f"'{p.source}' is not one of its columns or scorers.")
            if is_text:
                fits, takes = p.op == "in" and isinstance(p.value, tuple), "'in' with a list of texts"
            else:
                fits, takes = p.op in (">=", "<=") and isinstance(p.value, int | float), "'>=' or '<=' with a number"
            if not fits and p.op != "missing":
                raise ValueError(f"'{p.source}' takes {takes}, not '{p.op}' with {p.value!r}.")


def _check_vote(vote: Predicate) -> None:
    if not vote.source.startswith("votes:") or any(test.tests for test in vote.tests):
        raise ValueError(
            f"'{vote.source}' has tests, which only a vote such as 'votes:1' may have, and none within it."
        )
    if vote.op != ">=" or vote.value not in range(1, len(vote.tests) + 1):
        raise ValueError(
            f"'{vote.source}' takes '>=' with a whole number from 1 to {len(vote.tests)}, "
            f"not '{vote.op}' with {vote.value!r}."
        )


def freeze(terms: Terms, scorers: Sequence[Scorer], recipe: Recipe) -> Rule:
    """`scorers` are those that the terms test. A rule over columns or hunches needs only its own."""
    if all(isinstance(scorer.family, Hunch) for scorer in scorers):
        recipe = recipe.narrowed(list(plain_predicates(terms)))
    stored = StoredRule(
        format=FORMAT,
        text=formula(terms),
        terms=[[StoredPredicate.describing(predicate) for predicate in term] for term in terms],
        scorers=[StoredScorer.describing(scorer) for scorer in scorers],
    )
    content = stored.content() | recipe.stored().content()
    return Rule(Parted.of(content, _private_keys(content)))


def _private_keys(content: Mapping[str, Any]) -> list[str]:
    """The keys of rule.json that hold rows of the data, or a value of nearly each."""
    families = [known_family(scorer["family"]) for scorer in content["scorers"]]
    holds_rows = {
        "history": "history" in content,
        "lookup_rows": "lookup_rows" in content,
        replay.ROWS_KEY: replay.ROWS_KEY in content,
        "scorers": any(family is not None and family.embeds_rows for family in families),
        "columns": bool(families) and any(len(column.get("levels", ())) > MOST_LEVELS for column in content["columns"]),
    }
    return [key for key, private in holds_rows.items() if private]
