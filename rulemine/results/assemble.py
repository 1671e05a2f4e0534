"""From a run's outcome to its record."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.data.view import checkable_columns
from rulemine.errors import RulemineError
from rulemine.kinds.contract import Listing, Portrait, Setup
from rulemine.kinds.replay import ExpressionRecipe
from rulemine.notes import Note
from rulemine.results import queue
from rulemine.results import ranker as ranker_file
from rulemine.results.checking import check, with_labels
from rulemine.results.detail import detail
from rulemine.results.drift import Shape
from rulemine.results.facts import read_columns, scorer_facts
from rulemine.results.idle import idle_keys
from rulemine.results.outcome import Job, Outcome
from rulemine.results.reasons import Grounds, cited_cells, reason_column, strongest_hunches, worth_a_reason
from rulemine.results.record import KEY, Record
from rulemine.results.rule import Rule, freeze
from rulemine.results.sharing import HISTORY_FILE, Parted
from rulemine.results.summarise import summarise
from rulemine.results.tabulate import ranking_table, scorer_cuts, scorers_table
from rulemine.rules.claims import Claims
from rulemine.rules.plan import Rates
from rulemine.stats.estimates import Interval
from rulemine.stats.published import published

_OF_RANKING = Note(
    "of_ranking",
    "The number of positives cannot be estimated: the rule only describes the top of the ranking, and its precision "
    "and recall say how well it does that.",
)
_ONLY_TOPS = Note(
    "only_tops",
    "The lists agree more than unrelated ones would. But top lists alone do not show whether a class or shared noise "
    "is the cause, so the rule only describes where they agree. If the experts used separate data, set "
    'null.method = "shuffle".',
    plain="The lists agree more than unrelated ones would, but they do not show whether shared noise is why.",
)


def assemble(job: Job, outcome: Outcome) -> Record:
    ids, lesson, cuts = job.dataset.ids, outcome.lesson, scorer_cuts(job, outcome)
    listing = _listing(job, outcome, [cut.rates if cut else None for cut in cuts])
    portrait = job.kind.portray(job.dataset, _own_setup(job.setup), listing)
    checked = check(job.verdicts, job.dataset, listing, lesson, job.spec.seed) if job.verdicts else None
    confirmed = checked.confirmed if checked else None
    if confirmed:
        outcome = _as_confirmed(outcome, confirmed, int(listing.listed.sum()))

    labels = checked.labels if checked else np.full(len(ids), np.nan)
    waiting = queue.queued(job, lesson, listing, portrait, np.isfinite(labels))
    also = np.union1d(waiting.index, portrait.explained).astype(int)
    last = {"reason": _reasons(job, outcome, listing, portrait, also)}
    if checked:
        last["label"] = labels
    if job.dataset.keys is not None:
        last[KEY] = job.dataset.keys
    taken = [*job.dataset.annotations, *portrait.measured, *listing.values, *portrait.appended]
    appended = {**portrait.appended, **read_columns(job.view, taken), **last}
    ranking = ranking_table(job, outcome, listing, replace(portrait, appended=appended))
    if checked:
        ranking["label"] = ranking["label"].astype("Int64")

    rule = freeze(listing.terms, outcome.tested_scorers, job.setup.recipe)
    ranker, unsaved = _frozen_ranker(job, outcome, rule)
    notes = _notes(job, outcome, [*portrait.notes, *(checked.notes if checked else []), *unsaved])
    summary = summarise(job, outcome, listing, notes)
    scorer_table, reasons = scorers_table(outcome, listing, portrait, cuts, labels)
    tables = {**portrait.tables, queue.FILE: waiting.reset_index(drop=True)}
    details = detail(job, outcome, listing, replace(portrait, tables=tables), ranking, notes=notes, reasons=reasons)
    spoken_of = worth_a_reason(listing.listed, listing.order)
    cited = zip(ids[spoken_of], portrait.cited(spoken_of), strict=True) if portrait.cited else ()
    further = {
        "scorers": scorer_facts(outcome.scores, job.view, cuts, labels, ranking.columns),
        "own_pool": job.own_pool,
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


def _own_setup(setup: Setup) -> Setup:
    """With the recipe that the kind made, before expressions were added to it."""
    return replace(setup, recipe=setup.recipe.inner) if isinstance(setup.recipe, ExpressionRecipe) else setup


def _listing(job: Job, outcome: Outcome, rates: Sequence[Rates | None]) -> Listing:
    finding, score = outcome.finding, published(outcome.ranking.score)
    terms = finding.terms if finding else []
    sources = {test.source for term in terms for predicate in term for test in (predicate, *predicate.tests)}
    return Listing(
        terms=terms,
        masks=finding.masks if finding else np.zeros((0, len(score)), bool),
        score=score,
        order=_best_first(score, job.dataset.ids),
        values={source: own for source, own in finding.values.items() if source in sources} if finding else {},
        ranking=outcome.ranking,
        pool=outcome.scores.pool,
        selection=outcome.selection,
        rates=rates,
    )


def _best_first(score: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Ties go by their ids."""
    tied, turn = np.flatnonzero(pd.Index(score).duplicated(keep=False)), np.zeros(len(ids), int)
    turn[tied[np.argsort(ids[tied].astype(str))]] = np.arange(len(tied))
    return np.lexsort((turn, -score))


def _as_confirmed(outcome: Outcome, confirmed: Interval, size: int) -> Outcome:
    """On the basis `labels`, the false objects are those that reviewers would reject."""
    assert outcome.finding is not None
    false = Interval(size - confirmed.estimate, size - confirmed.high, size - confirmed.low)
    claims = Claims("labels", false, outcome.finding.claims.sought)
    return replace(outcome, finding=replace(outcome.finding, claims=claims))


def _reasons(job: Job, outcome: Outcome, listing: Listing, portrait: Portrait, queued: np.ndarray) -> np.ndarray:
    view, rows = job.view, np.union1d(worth_a_reason(listing.listed, listing.order), queued)
    descriptions = {scorer.name: scorer.describe(view) for scorer in outcome.tested_scorers}
    scorers = [*outcome.tested_scorers, *outcome.ranking.scorers]
    values = {f"scorer:{s.name}": s.score(view) for s in scorers if s.family.declared and view.computed} | {
        **listing.values
    }
    cells, strongest = cited_cells(scorers, view), strongest_hunches(outcome.ranking, view, rows)
    grounds = Grounds(listing.terms, values, descriptions, view.shared(checkable_columns), cells, strongest)
    return reason_column(view.size, rows, grounds.beside(portrait.reasons, rows))


def _frozen_ranker(job: Job, outcome: Outcome, rule: Rule) -> tuple[Parted | None, list[Note]]:
    """The content of ranker.json, or why there is none: a family of the user's may hold what JSON cannot."""
    shapes = Shape.all_of(job.view.shared(checkable_columns))
    ranker = ranker_file.Ranker(job.setup.recipe, outcome.ranking.voices, outcome.lesson.feedback, shapes)
    try:
        return ranker.stored(
            rule_has_recipe=job.setup.recipe.narrowed([]) is job.setup.recipe and bool(rule._file.rows)
        ), []
    except RulemineError as fault:
        return None, [
            Note("no_ranker", f"{fault} So {ranker_file.FILE} was not written, and new rows cannot be scored.")
        ]


def _notes(job: Job, outcome: Outcome, more: Sequence[Note]) -> list[Note]:
    notes, finding, surveyed = [*job.notes, *more, *idle_keys(job, outcome)], outcome.finding, outcome.survey
    notes += [Note("scorer", text) for scorer in outcome.scores.pool for text in scorer.family.warnings(scorer.state)]
    if surveyed.samples < surveyed.null.count:
        text = (
            f"This large pool was weighed on the first {surveyed.samples} of {surveyed.null.count} null samples, which "
            "left no doubt of a signal. The rule and its estimates are not limited to those."
        )
        notes.append(Note("first_look", text))
    if finding and finding.claims.basis == "ranking" and not outcome.stands_out:
        notes.append(_ONLY_TOPS if job.null.hides_shared_noise and not job.verdicts else _OF_RANKING)
    if finding and finding.top.budget and (size := finding.masks.any(0).sum()) > finding.top.budget:
        text = f"The best {size:,} objects tie, so the list holds them all though rule.max_size is smaller."
        notes.append(Note("tie", text))
    return list(dict.fromkeys(notes))
