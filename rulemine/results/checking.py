"""The precision that reviewers would confirm, and what else the verdicts say about a finished list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.kinds.contract import Listing
from rulemine.notes import Note
from rulemine.results.details import LineReview, ReviewDetails, Round, Tally
from rulemine.results.summary import Figure, Positives, Summary
from rulemine.review.keys import list_mark, random_order
from rulemine.review.learning import Lesson
from rulemine.review.verdicts import Verdict, Verdicts
from rulemine.stats.estimates import Interval
from rulemine.stats.sampling import count_from_sample

_FEWEST_RANDOM = 15  # with fewer, the interval spans about half of all possible precisions
_FEWEST_ON_LINE = 5  # a line's figure always stands beside its interval, so it may be rougher
_RECENT, _DRY_SHARE = 40, 0.05  # two worksheets in which at most one row in twenty was confirmed
# A reviewer who ticks the real rows and leaves the others empty has skipped the rejections. A sample counts only while
# its rejections are at least half as many as its skipped rows.
_SKIPPED_PER_REJECTION = 2
_ONLY_TICKS = Note(
    "review_ticks",
    "The random worksheet gives no precision: it has rows without an answer, and too few with 'no'. An empty cell "
    "counts as not reviewed, so write 'no' for each row that you rejected.",
    plain="The random sample was not answered in full, so it gives no precision.",
)


@dataclass(frozen=True)
class Checked:
    details: ReviewDetails
    labels: np.ndarray  # of each object: 1, 0 or NaN
    confirmed: Interval | None  # how many on the list would be, where the verdicts can say
    notes: Sequence[Note]


@dataclass(frozen=True)
class _Sample:
    labels: np.ndarray
    fair: np.ndarray  # drawn at random from this list
    independent: bool  # whether the rule owes nothing to any verdict
    only_ticks: bool  # whether the random verdicts lack their rejections

    @classmethod
    def of(cls, verdicts: Verdicts, names: np.ndarray, listed: np.ndarray, lesson: Lesson, seed: int) -> Self:
        labels, fair, mark = np.full(len(names), np.nan), np.zeros(len(names), bool), list_mark(names[listed])
        labels[[v.position for v in verdicts.all]] = [v.positive for v in verdicts.all]
        drawn = [v for v in verdicts.held_out if (v.draw is None or v.draw.list_mark == mark) and listed[v.position]]
        fair[[v.position for v in drawn]] = True
        rejections = sum(not v.positive for v in drawn)
        empty = sum(verdicts.unanswered[file] for file in {v.file for v in drawn})
        skipped = _skipped(names, listed & np.isnan(labels), [v.position for v in drawn if v.draw], seed)
        only_ticks = (empty > 0 and not rejections) or skipped > _SKIPPED_PER_REJECTION * rejections
        return cls(labels, fair & (not only_ticks), lesson.learnt != "rule", only_ticks)

    def confirmed(self, rows: np.ndarray, fewest: int) -> Interval | None:
        """A verdict that was not drawn at random counts for its own row alone; the random ones stand for the rest."""
        known = rows & ~np.isnan(self.labels) & ~self.fair
        rest, drawn = int((rows & ~known).sum()), int((rows & self.fair).sum())
        census = drawn == rest and (self.independent or drawn >= _FEWEST_ON_LINE)
        if drawn < fewest and not census:
            return None
        sure = float(self.labels[known].sum())
        others = count_from_sample(rest, drawn, int(self.labels[rows & self.fair].sum()))
        return Interval(sure + others.estimate, sure + others.low, sure + others.high)

    def tally(self, rows: np.ndarray) -> Tally:
        return Tally.of(reviewed=np.isfinite(self.labels[rows]).sum(), confirmed=(self.labels[rows] == 1).sum())


def _skipped(names: np.ndarray, unreviewed: np.ndarray, answered: list[int], seed: int) -> int:
    """How many rows the draw took before the last one that was answered. They may have been deleted from the sheet."""
    rows = np.r_[np.array(answered, int), np.flatnonzero(unreviewed)]
    places = np.flatnonzero(random_order(names[rows], seed) < len(answered))
    return int(places.max(initial=-1)) + 1 - len(answered)


def check(verdicts: Verdicts, data: Dataset, listing: Listing, lesson: Lesson, seed: int) -> Checked:
    ids, listed = data.ids, listing.listed
    sample = _Sample.of(verdicts, data.identities, listed, lesson, seed)
    confirmed = sample.confirmed(listed, _FEWEST_RANDOM) if listed.any() else None
    lines = []
    for mask in listing.masks:
        on_line = sample.confirmed(mask, _FEWEST_ON_LINE) if confirmed else None
        lines.append(LineReview(**dict(sample.tally(mask)), precision=_share(on_line, mask.sum()) if on_line else None))
    before = np.lexsort((ids.astype(str), -lesson.before))
    details = ReviewDetails.of(
        rounds=[_round(file, verdicts.all) for file in verdicts.files],
        overall=sample.tally(np.ones(len(ids), bool)),
        on_list=sample.tally(listed),
        at_random=sample.tally(sample.fair),
        lines=lines,
        learnt=lesson.learnt,
        ranks_before=np.flatnonzero(sample.labels[before] == 1) + 1,
        ranks_after=np.flatnonzero(sample.labels[listing.order] == 1) + 1,
        guiding=verdicts.guiding,
    )
    notes = [*verdicts.notes, *_exhausted(verdicts)]
    if confirmed is None and np.isnan(sample.labels[listed]).any():
        notes.append(_ONLY_TICKS if sample.only_ticks else _unchecked(verdicts, details.at_random.reviewed))
    return Checked(details, sample.labels, confirmed, notes)


def with_labels(summary: Summary, confirmed: Interval) -> Summary:
    """The claims on the basis `labels`. Verdicts on the list say nothing of what it misses."""
    assert summary.rule is not None
    precision, targets = _share(confirmed, summary.rule.size), summary.targets
    met = targets.recall is None and precision.estimate >= targets.precision
    changes = {
        "verdict": "targets_met" if met else "best_effort",
        "positives": Positives(estimate=None, low=None, high=None, by_overlap=None),
        "rule": summary.rule.model_copy(update={"basis": "labels", "precision": precision, "recall": None}),
    }
    return summary.model_copy(update=changes)


def _share(count: Interval, size: int) -> Figure[float]:
    estimate, low, high = (round(float(value / size), 4) for value in (count.estimate, count.low, count.high))
    return Figure[float](estimate=estimate, low=low, high=high)


def _round(file: str, verdicts: Sequence[Verdict]) -> Round:
    answers = [verdict.positive for verdict in verdicts if verdict.file == file]
    return Round(file=file, reviewed=len(answers), confirmed=sum(answers))


def _unchecked(verdicts: Verdicts, fair: int) -> Note:
    text = (
        "The share of the list that reviewers would confirm is not known: rows picked for their rank would flatter it."
    )
    outdated = sum(verdict.at_random for verdict in verdicts.all) - fair
    earlier = f" {outdated:,} verdicts were drawn at random from another list than this one." if outdated else ""
    advice = f" It takes {_FEWEST_RANDOM} verdicts from `rulemine review --random`, and there are {fair}."
    return Note("review_unchecked", text + earlier + advice, plain=text)


def _exhausted(verdicts: Verdicts) -> list[Note]:
    """Whole files are counted, from the last, so that the order of a sheet's rows does not matter."""
    recent: list[bool] = []
    for file in reversed(verdicts.files):
        if len(recent) < _RECENT:
            recent += [v.positive for v in verdicts.all if v.file == file and not v.at_random]
    if len(recent) < _RECENT or sum(recent) > _DRY_SHARE * len(recent):
        return []
    text = f"More reviewing is unlikely to pay: of the last {len(recent):,} reviewed, {sum(recent):,} were confirmed."
    return [Note("review_exhausted", text)]
