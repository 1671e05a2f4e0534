"""From an engine's outcome to the record of the run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rulemine.data.view import checkable_columns
from rulemine.engines.contract import Outcome
from rulemine.errors import RulemineError
from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer
from rulemine.results import ranker as ranker_file
from rulemine.results.detail import detail
from rulemine.results.drift import Shape
from rulemine.results.job import Job
from rulemine.results.reasons import Grounds, reason_column, worth_a_reason
from rulemine.results.record import KEY, Record
from rulemine.results.review import queue
from rulemine.results.review.checking import check, with_labels
from rulemine.results.review.learning import Lesson
from rulemine.results.rule import Rule, freeze
from rulemine.results.sharing import HISTORY_FILE, Parted
from rulemine.results.summarise import summarise
from rulemine.results.tabulate import ranking_table, scorers_table
from rulemine.rules.conclusion import Conclusion, Tradeoff
from rulemine.rules.predicate import Predicate, Terms, term_masks
from rulemine.rules.simplify import simplify
from rulemine.stats.estimates import Interval
from rulemine.stats.published import published

_OF_RANKING = Note(
    "of_ranking",
    "The number of positives cannot be estimated: the rule only describes the top of the ranking, and its precision "
    "and recall say how well it does that.",
)


def assemble(job: Job, lesson: Lesson) -> Record:
    """The job's pool is fitted."""
    outcome, ids = lesson.outcome, job.dataset.ids
    terms, tested, scorers = _tested_rule(outcome.conclusion, len(ids))
    score = published(outcome.combined)
    listing = Listing(terms, term_masks(terms, tested, len(ids)), score, np.lexsort((ids.astype(str), -score)))
    portrait = job.kind.portray(job.dataset, job.setup, outcome, listing)
    checked = check(job.verdicts, job.dataset, listing, lesson, job.spec.seed) if job.verdicts else None
    confirmed = checked.confirmed if checked else None
    if confirmed:
        outcome = _as_confirmed(outcome, confirmed, int(listing.listed.sum()))

    reviewed = np.isfinite(checked.labels) if checked else np.zeros(len(ids), bool)
    waiting = queue.queued(job, lesson, listing, portrait, reviewed)
    last = {"reason": _reasons(job, lesson, listing, portrait, tested, waiting.index.to_numpy())}
    if checked:
        last["label"] = checked.labels
    if job.dataset.keys is not None:
        last[KEY] = job.dataset.keys
    ranking = ranking_table(job, outcome, listing, replace(portrait, appended={**portrait.appended, **last}), tested)
    if checked:
        ranking["label"] = ranking["label"].astype("Int64")

    rule = freeze(terms, scorers, job.setup.recipe)
    ranker, unsaved = _frozen_ranker(job, lesson, rule)
    notes = _notes(job, outcome, portrait, scorers, [*(checked.notes if checked else []), *unsaved])
    summary = summarise(job, outcome, listing, notes)
    scorer_table, reasons = scorers_table(job, outcome, scorers)
    tables = {**portrait.tables, queue.FILE: waiting.reset_index(drop=True)}
    details = detail(job, outcome, listing, replace(portrait, tables=tables), ranking, notes=notes, reasons=reasons)
    spoken_of = worth_a_reason(listing.listed, listing.order)
    cited = zip(ids[spoken_of], portrait.cited(spoken_of), strict=True) if portrait.cited else ()
    further = {
        "review": checked.details if checked else None,
        "files": [ranker_file.FILE, HISTORY_FILE] if ranker else [HISTORY_FILE],
        "cited": {name: others.tolist() for name, others in cited if len(others)},
    }
    return Record(
        summary=with_labels(summary, confirmed) if confirmed else summary,
        ranking=ranking,
        scorers=scorer_table,
        rule=rule,
        details=details.model_copy(update=further),
        spec=job.spec,
        folder=job.folder,
        tables=tables,
        ranker=ranker,
    )


def _tested_rule(conclusion: Conclusion | None, objects: int) -> tuple[Terms, dict[str, np.ndarray], list[Scorer]]:
    """The final terms, with the values and the scorers that they still test."""
    if conclusion is None:
        return [], {}, []
    terms = _arranged(conclusion, objects)
    sources = {test.source for term in terms for predicate in term for test in (predicate, *predicate.tests)}
    tested = {source: values for source, values in conclusion.values.items() if source in sources}
    return terms, tested, [scorer for scorer in conclusion.scorers if f"scorer:{scorer.name}" in sources]


def _as_confirmed(outcome: Outcome, confirmed: Interval, size: int) -> Outcome:
    """On the basis `labels`, the false objects are those that reviewers would reject, and no other list is measured."""
    assert outcome.conclusion is not None
    false = Interval(size - confirmed.estimate, size - confirmed.high, size - confirmed.low)
    unmeasured = Tradeoff("rule", np.empty(0, int), np.empty(0))
    return replace(outcome, conclusion=replace(outcome.conclusion, basis="labels", false=false, tradeoff=unmeasured))


def _reasons(
    job: Job, lesson: Lesson, listing: Listing, portrait: Portrait, tested: Mapping[str, np.ndarray], queued: np.ndarray
) -> np.ndarray:
    view, conclusion = job.setup.view, lesson.outcome.conclusion
    descriptions = {scorer.name: scorer.describe(view) for scorer in (conclusion.scorers if conclusion else [])}
    reasons = portrait.reasons or Grounds(listing.terms, tested, descriptions, view.shared(checkable_columns)).reasons
    rows = np.union1d(worth_a_reason(listing.listed, listing.order), queued)
    return reason_column(view.size, rows, reasons(rows))


def _frozen_ranker(job: Job, lesson: Lesson, rule: Rule) -> tuple[Parted | None, list[Note]]:
    """The content of ranker.json, or why there is none: a family of the user's may hold what JSON cannot."""
    shapes = Shape.all_of(job.setup.view.shared(checkable_columns))
    ranker = ranker_file.Ranker(job.setup.recipe, lesson.outcome.voices, lesson.feedback, shapes)
    try:
        return ranker.stored(rule_has_recipe="history" in (rule._file.rows or {})), []
    except RulemineError as fault:
        return None, [
            Note("no_ranker", f"{fault} So {ranker_file.FILE} was not written, and new rows cannot be scored.")
        ]


def _arranged(conclusion: Conclusion, objects: int) -> Terms:
    """The rule simplified, with the largest conjunction first, and in each the most selective predicate first."""

    def counted(predicate: Predicate) -> Predicate:
        return replace(predicate, top=int(predicate.selects(conclusion.values).sum()))

    terms = simplify(conclusion.terms)
    order = np.argsort(-term_masks(terms, conclusion.values, objects).sum(1), kind="stable")
    return [sorted(map(counted, terms[t]), key=lambda predicate: predicate.top) for t in order]


def _notes(
    job: Job, outcome: Outcome, portrait: Portrait, in_rule: Sequence[Scorer], more: Sequence[Note]
) -> list[Note]:
    notes = [*job.notes, *outcome.notes, *portrait.notes, *more]
    if job.spec.rule.max_per_entity and portrait.entities is None:
        notes.append(Note("no_entities", "rule.max_per_entity has no effect, because ledger.entity is not set."))
    notes += [Note("scorer", text) for scorer in job.pool for text in scorer.family.warnings(scorer.state)]
    if outcome.conclusion and outcome.conclusion.basis == "ranking" and not outcome.stands_out:
        notes.append(_OF_RANKING)
    return list(dict.fromkeys(notes))
