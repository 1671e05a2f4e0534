"""New rows on a run's own scale."""

from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.view import checkable_columns
from rulemine.errors import RulemineError
from rulemine.results.drift import drift_warnings
from rulemine.results.ranker import FILE, Ranker
from rulemine.results.reasons import Grounds, reason_column, worth_a_reason
from rulemine.results.record import Record
from rulemine.stats.published import published


def score_rows(record: Record, source: Path | pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """What `Rule.apply` gives, with `score`, `rank` and `reason`; and warnings."""
    if record.ranker is None:
        raise RulemineError(
            f"This result has no {FILE}, which scores need. An earlier release wrote it, or the file was removed, or "
            "the run warned that it could not be written. Run the spec again."
        )
    rule = record.rule
    ranker = Ranker.from_json(record.ranker, rule._recipe)
    batch = ranker.recipe.load(source)
    values, table = rule._values(batch.view), batch.view.shared(checkable_columns)
    values |= {p.source: p.votes(values) for term in rule._predicates() for p in term if p.tests}
    rows = rule._select(batch, values)
    score = np.where(batch.dropped, np.nan, published(ranker.score(batch.view)))
    ahead = np.searchsorted(-record.ranking["score"].to_numpy(), -score)
    order = np.argsort(-score, kind="stable")[: (~batch.dropped).sum()]
    cited = worth_a_reason(rows["in_rule"].to_numpy(bool), order)
    grounds = Grounds(rule._predicates(), values, record.details.descriptions, table, own_run=False)
    reasons = batch.reasons or grounds.reasons
    rows["score"] = score
    rows["rank"] = pd.Series(ahead + 1, dtype="Int64").mask(batch.dropped) if batch.dropped.any() else ahead + 1
    rows["reason"] = reason_column(len(rows), cited, reasons(cited))
    return rows, [*batch.warnings, *drift_warnings(ranker.shapes, table.take(~batch.dropped))]
