"""The rule as rule.json holds it: all that is needed to apply it to new rows, as plain data."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from rulemine.data.again import load_again
from rulemine.data.dataset import Column, Dataset, Measurements, Table
from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError
from rulemine.kinds.conditions.prepare import Preparation
from rulemine.kinds.registry import family_named
from rulemine.pool.scorer import Scorer
from rulemine.results.stored import decode, encode, read_stored
from rulemine.rules.predicate import Predicate, Terms, formula, term_labels, term_masks
from rulemine.rules.sources import column_values, scorer_values
from rulemine.rules.sql import where
from rulemine.spec.model import DataSpec

FORMAT = 1
_NOT_REPLAYED = {"path", "columns", "exclude", "suspect", "levels", "categorical", "ascending"}


@dataclass(frozen=True)
class Rule:
    """A disjunction of conjunctions, with the fitted state of everything that they test."""

    _content: dict[str, Any]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a rule.json, or the one in a result folder."""
        file = Path(path) / "rule.json" if os.path.isdir(path) else Path(path)
        rule = cls(read_stored(file, FORMAT, ("terms", "data", "columns", "scorers")))
        try:
            rule._check()
        except (TypeError, ValueError, KeyError) as error:
            reason = str(error).partition("\n")[0]
            raise RulemineError(f"{file} was edited or damaged, and is no longer a rule: {reason}") from None
        return rule

    @property
    def terms(self) -> list[list[dict[str, Any]]]:
        """The conjunctions, each a list of `{source, op, value, top}`."""
        return self._content["terms"]

    @property
    def text(self) -> str:
        return formula(self._predicates())

    @property
    def sql(self) -> str | None:
        """The condition of a WHERE clause; None unless the rule tests columns only."""
        if self._content["scorers"] or not self.terms:
            return None
        spec, terms = DataSpec.model_validate(self._content["data"]), self._predicates()
        if spec.kind == "conditions":  # its columns are the changes in ranking.csv, not the file's
            columns = {p.name: Column(p.name, "numeric", np.empty(0)) for term in terms for p in term}
            return where(terms, DataSpec(kind="table"), columns)
        return where(terms, spec, {column.name: column for column in self._columns()})

    def apply(self, data: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
        """`id`, `in_rule` and `terms` for every row of a file or DataFrame, in its order."""
        source = data if isinstance(data, pd.DataFrame) else Path(data)
        rows = load_again(DataSpec.model_validate(self._content["data"]), source, self._columns())
        for note in [*rows.warnings, *([] if self.terms else ["The run found no rule, so no row is selected."])]:
            warnings.warn(note, stacklevel=2)
        masks = np.zeros((0, len(rows.ids)), bool)
        if self.terms:
            masks = (
                term_masks(self._predicates(), self._values(self._view(rows.columns)), len(rows.ids)) & ~rows.dropped
            )
        return pd.DataFrame({"id": rows.ids, "in_rule": masks.any(0).astype(int), "terms": term_labels(masks)})

    def to_json(self) -> str:
        return json.dumps(self._content, indent=1, allow_nan=False) + "\n"

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Rule({self.text!r})"

    def _check(self) -> None:
        """Cuts and categories are tempting to edit by hand, and a slip must not select the wrong rows."""
        DataSpec.model_validate(self._content["data"])
        is_text = {f"column:{column.name}": column.type != "numeric" for column in self._columns()}
        is_text |= {f"scorer:{scorer['name']}": False for scorer in self._content["scorers"]}
        if not all(self.terms):
            raise ValueError("a conjunction is empty.")
        for p in (predicate for term in self._predicates() for predicate in term):
            if p.source not in is_text and not ("design" in self._content and p.name.startswith("log2_change")):
                raise ValueError(f"'{p.source}' is not one of its columns or scorers.")
            if is_text.get(p.source):
                fits = p.op == "in" and isinstance(p.value, list) and all(isinstance(v, str) for v in p.value)
            else:
                fits = p.op in (">=", "<=") and type(p.value) in (int, float)
            if not fits and p.op != "missing":
                takes = "'in' with a list of texts" if is_text.get(p.source) else "'>=' or '<=' with a number"
                raise ValueError(f"'{p.source}' takes {takes}, not '{p.op}' with {p.value!r}.")

    def _predicates(self) -> Terms:
        return [[Predicate(**predicate) for predicate in term] for term in self.terms]

    def _columns(self) -> list[Column]:
        return [Column(values=np.empty(0), **_with_tuples(column)) for column in self._content["columns"]]

    def _view(self, columns: tuple[Column, ...]) -> View:
        if "design" not in self._content:
            return TableView.of(Table(columns))
        design = _with_tuples(decode(self._content["design"]))
        preparation = Preparation(**decode(self._content["preparation"]))
        return preparation.view(Measurements(np.array([column.values for column in columns]), **design))

    def _values(self, view: View) -> dict[str, np.ndarray]:
        values = {}
        for saved in self._content["scorers"]:
            family, features = family_named(saved["family"]), saved["features"] and tuple(saved["features"])
            settings = {key: option.default for key, option in family.options.items()} | saved["settings"]
            scorer = Scorer(saved["name"], family(settings), features, saved["opposite"], decode(saved["state"]))
            values[f"scorer:{scorer.name}"] = scorer_values(scorer, view)
        tested = {p.source: p.name for term in self._predicates() for p in term if p.source not in values}
        return values | {source: column_values(name, view) for source, name in tested.items()}


def freeze(terms: Terms, scorers: Sequence[Scorer], dataset: Dataset, preparation: Preparation | None) -> Rule:
    """`scorers` are those that the terms test."""
    assert dataset.spec is not None
    body, spec = dataset.body, dataset.spec
    content: dict[str, Any] = {
        "format": FORMAT,
        "text": formula(terms),
        "terms": [[asdict(predicate) for predicate in term] for term in terms],
        "data": spec.model_dump(by_alias=True, exclude_defaults=True, exclude=_NOT_REPLAYED),
    }
    if isinstance(body, Measurements):
        assert preparation is not None
        columns = [Column(sample, "numeric", np.empty(0)) for sample in body.samples]
        content["design"] = encode({f.name: getattr(body, f.name) for f in fields(body) if f.name != "values"})
        content["preparation"] = encode(asdict(preparation))
    else:
        tested = {predicate.name for term in terms for predicate in term}
        columns = [replace(c, values=np.empty(0)) for c in body.columns if scorers or c.name in tested]
    content["columns"] = [{key: value for key, value in asdict(c).items() if key != "values"} for c in columns]
    content["scorers"] = [
        {
            "name": scorer.name,
            "family": scorer.family.name,
            "settings": scorer.family.settings,
            "features": scorer.features,
            "opposite": scorer.opposite,
            "state": encode(scorer.state),
        }
        for scorer in scorers
    ]
    return Rule(json.loads(json.dumps(content)))


def _with_tuples(content: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in content.items()}
