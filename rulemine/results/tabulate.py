"""ranking.csv and scorers.csv, from an engine's outcome."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rulemine.engines.contract import Outcome
from rulemine.ensemble.survey import mean_with_others
from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer
from rulemine.results.job import Job
from rulemine.rules.predicate import term_labels
from rulemine.stats.published import published


def ranking_table(
    job: Job, outcome: Outcome, listing: Listing, portrait: Portrait, tested: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    conclusion, unknown = outcome.conclusion, np.full(len(listing.order), np.nan)
    columns = {
        "id": job.dataset.ids,
        "rank": np.argsort(listing.order) + 1,
        "score": listing.score,
        "in_rule": listing.listed.astype(int),
        "terms": term_labels(listing.masks),
        "confidence": conclusion.confidence.round(3) if conclusion else unknown,
        "stability": conclusion.stability.round(3) if conclusion and conclusion.stability is not None else unknown,
    }
    kept = [job.pool[i] for i in outcome.selection.kept]
    scores = {f"scorer:{scorer.name}": published(row) for scorer, row in zip(kept, outcome.scores, strict=True)}
    measured = {**portrait.measured, **scores, **tested, **outcome.ranking_columns, **portrait.appended}
    for name, values in job.dataset.annotations.items():
        columns[f"annotation:{name}" if name in columns or name in measured else name] = values
    return pd.DataFrame({name: values[listing.order] for name, values in (columns | measured).items()}, copy=False)


def scorers_table(job: Job, outcome: Outcome, in_rule: Sequence[Scorer]) -> tuple[pd.DataFrame, list[Note]]:
    """scorers.csv, and the reasons in it as notes."""
    selection, names = outcome.selection, [scorer.name for scorer in job.pool]
    ranks = np.isin(np.arange(len(names)), selection.kept)
    only_rule = np.isin(names, [scorer.name for scorer in in_rule]) & ~ranks
    reasons = [
        reason._replace(text=f"for the rule only; left out of the ranking: {reason.text}") if only else reason
        for only, reason in zip(only_rule, selection.reasons, strict=True)
    ]
    selected = ranks | only_rule
    columns = {
        "name": names,
        "family": [scorer.family.name for scorer in job.pool],
        "selected": selected.astype(int),
        "weight": published(selection.weights),
        "overcorrelation": mean_with_others(outcome.agreement.overcorrelation).round(5) + 0.0,
        "reason": [
            f"{'kept' if kept else 'dropped'}: {note.text}" for kept, note in zip(selected, reasons, strict=True)
        ],
    }
    return pd.DataFrame({**columns, **outcome.scorer_columns}), reasons
