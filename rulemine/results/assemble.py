"""From an engine's outcome to the record of the run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.engines.contract import Outcome
from rulemine.ensemble.survey import mean_with_others
from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer
from rulemine.results.detail import detail
from rulemine.results.job import Job
from rulemine.results.record import Record
from rulemine.results.rule import freeze
from rulemine.results.summarise import summarise
from rulemine.rules.conclusion import Conclusion
from rulemine.rules.predicate import Predicate, Terms, term_labels, term_masks
from rulemine.rules.simplify import simplify
from rulemine.stats.published import published

_OF_RANKING = Note(
    "of_ranking",
    "The number of positives cannot be estimated: the rule only describes the top of the ranking, and its precision "
    "and recall say how well it does that.",
)
_EMBEDS_ROWS = Note(
    "embeds_rows", "rule.json embeds rows of the data, which a neighbour scorer needs. Share it as you would the data."
)


def assemble(job: Job, outcome: Outcome) -> Record:
    """The job's pool is fitted."""
    conclusion, objects = outcome.conclusion, len(job.dataset.ids)
    terms = _arranged(conclusion, objects) if conclusion else []
    sources = {predicate.source for term in terms for predicate in term}
    tested = {source: values for source, values in conclusion.values.items() if source in sources} if conclusion else {}
    scorers = [scorer for scorer in conclusion.scorers if f"scorer:{scorer.name}" in sources] if conclusion else []
    score = published(outcome.combined)
    order = np.lexsort((job.dataset.ids.astype(str), -score))
    listing = Listing(terms, term_masks(terms, tested, objects), score, order)

    portrait = job.kind.portray(job.dataset, job.setup, outcome, listing)
    notes = _notes(job, outcome, portrait, scorers)
    ranking = _ranking(job, outcome, listing, portrait, tested)
    scorer_table, reasons = _scorers(job, outcome, scorers)
    return Record(
        summary=summarise(job, outcome, listing, notes),
        ranking=ranking,
        scorers=scorer_table,
        rule=freeze(terms, scorers, job.setup.recipe),
        details=detail(job, outcome, listing, portrait, ranking, notes=notes, reasons=reasons),
        spec=job.spec,
        folder=job.folder,
        tables=portrait.tables,
    )


def _arranged(conclusion: Conclusion, objects: int) -> Terms:
    """The rule simplified, with the largest conjunction first, and in each the most selective predicate first."""

    def counted(predicate: Predicate) -> Predicate:
        return replace(predicate, top=int(predicate.holds(conclusion.values[predicate.source]).sum()))

    terms = simplify(conclusion.terms)
    order = np.argsort(-term_masks(terms, conclusion.values, objects).sum(1), kind="stable")
    return [sorted(map(counted, terms[t]), key=lambda predicate: predicate.top) for t in order]


def _notes(job: Job, outcome: Outcome, portrait: Portrait, in_rule: Sequence[Scorer]) -> list[Note]:
    notes = [*job.notes, *outcome.notes, *portrait.notes]
    notes += [Note("scorer", text) for scorer in job.pool for text in scorer.family.warnings(scorer.state)]
    if outcome.conclusion and outcome.conclusion.basis == "ranking":
        notes.append(_OF_RANKING)
    if any(scorer.family.embeds_rows for scorer in in_rule):
        notes.append(_EMBEDS_ROWS)
    return list(dict.fromkeys(notes))


def _ranking(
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


def _scorers(job: Job, outcome: Outcome, in_rule: Sequence[Scorer]) -> tuple[pd.DataFrame, list[Note]]:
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
