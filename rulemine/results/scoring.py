"""New rows, tested by a rule or put on a run's own scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.view import checkable_columns
from rulemine.errors import RulemineError, warn
from rulemine.kinds.contract import Batch
from rulemine.results.drift import drift_warnings
from rulemine.results.later import Arrival
from rulemine.results.ranker import FILE, Ranker
from rulemine.results.reasons import Grounds, cited_cells, reason_column, worth_a_reason
from rulemine.results.record import Record
from rulemine.results.rule import Rule
from rulemine.rules.predicate import plain_predicates, with_votes
from rulemine.stats.published import published

APPLIED_COLUMNS = ("id", "in_rule", "terms", "score", "rank", "reason", "finding", "key")


@dataclass(frozen=True)
class Applied:
    table: pd.DataFrame  # a row for each of the batch's
    arrival: Arrival
    flagged: np.ndarray  # the rows that meet the rule, or that a reviewer should see all the same

    def with_own_columns(self) -> pd.DataFrame:
        """For a person: the table, and then the file's own cells."""
        grid = self.arrival.batch.grid
        if grid is None:
            return self.table
        own = {
            name: grid.as_typed(name) for name in grid.columns if name != self.arrival.spec.id or name not in grid.added
        }
        named = {
            f"{name} (data)" if name.casefold() in APPLIED_COLUMNS else name: cells
            for name, cells in own.items()
            if not (name.casefold() == "id" and np.array_equal(grid.trimmed(name), self.arrival.batch.ids))
        }
        return pd.concat([self.table, pd.DataFrame(named)], axis=1)


def tested_rows(rule: Rule, source: Path) -> Applied:
    """What `Rule.apply` gives, and for records the `reason` of those that meet the rule."""
    arrival = rule._arrive(source)
    batch = arrival.batch
    values = _tested_values(rule, batch)
    rows = rule._select(batch, values)
    flagged = _flagged(rule, arrival, rows)
    if batch.grid is not None:
        listed = np.flatnonzero(flagged)
        rows["reason"] = reason_column(len(rows), listed, _reasons(rule, batch, values, listed) if len(listed) else [])
    return Applied(rows, arrival, flagged)


def score_rows(record: Record, source: Path | pd.DataFrame) -> Applied:
    """What `Rule.apply` gives, with `score`, `rank` and `reason`."""
    if record.ranker is None:
        raise RulemineError(
            f"This result has no {FILE}, which scores need. An earlier release wrote it, or the file was removed, or "
            "the run warned that it could not be written. Run the spec again."
        )
    rule = record.rule
    ranker = Ranker.from_stored(record.ranker, rule)
    arrival = rule._arrive(source, ranker.recipe)
    batch = arrival.batch
    values = _tested_values(rule, batch)
    rows = rule._select(batch, values)
    score = np.where(batch.dropped, np.nan, published(ranker.score(batch.view)))
    ahead = np.searchsorted(-record.ranking["score"].to_numpy(), -score)
    order = np.argsort(-score, kind="stable")[: (~batch.dropped).sum()]
    flagged = _flagged(rule, arrival, rows)
    cited = worth_a_reason(flagged, order)
    rows["score"] = score
    rows["rank"] = pd.Series(ahead + 1, dtype="Int64").mask(batch.dropped) if batch.dropped.any() else ahead + 1
    rows["reason"] = reason_column(len(rows), cited, _reasons(rule, batch, values, cited))
    table = batch.view.shared(checkable_columns)
    warn(*drift_warnings(ranker.shapes, table.take(~batch.dropped)))
    return Applied(rows, arrival, flagged)


def _flagged(rule: Rule, arrival: Arrival, rows: pd.DataFrame) -> np.ndarray:
    tested = {predicate.name for predicate in plain_predicates(rule._predicates())}
    return arrival.flagged(rows["in_rule"].to_numpy(bool), tested)


def _tested_values(rule: Rule, batch: Batch) -> dict[str, np.ndarray]:
    return with_votes(rule._predicates(), rule._values(batch.view))


def _reasons(rule: Rule, batch: Batch, values: dict[str, np.ndarray], rows: np.ndarray) -> Sequence[str]:
    scorers, view = [stored.scorer() for stored in rule._stored.scorers], batch.view
    descriptions = {scorer.name: scorer.describe(view) for scorer in scorers}
    table, cells = view.shared(checkable_columns), cited_cells(scorers, view)
    return Grounds(rule._predicates(), values, descriptions, table, cells, own_run=False).beside(batch.reasons, rows)
