"""The stages of the audit engine. No null sample is drawn, so none can tune the rule that it judges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.audit.describe import Top, describe
from rulemine.engines.contract import Agreement, Outcome, ranking_bytes, source_count
from rulemine.ensemble.ranker import Voice
from rulemine.ensemble.selection import Selection
from rulemine.execution import Executor
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer, score_all
from rulemine.spec.model import Spec

# Without a budget the top ends at the larger of these. Beyond, a real ledger has mostly repeats of petty amounts.
_REVIEWABLE_ROWS, _REVIEWABLE_SHARE = 500, 0.01
_OTHER_WEIGHT = 1 / 3  # a scorer that is no audit test counts as a hint does on its own
_AS_THEY_ARE = np.array([-100.0, 100.0])  # knots beyond any points


@dataclass(frozen=True)
class Excess:
    """What the tests find, against what chance would give."""

    beyond_chance: bool
    rows: int  # how long the top of the ranking is


@dataclass(frozen=True)
class Audits:
    null: Null
    excess: Excess
    family: str  # of the scorers whose scores are points already, and NaN for a row that passes
    columns: Mapping[str, str]  # for each of its settings of `test`, the column with that test's values

    def surveyed(self, objects: int) -> int:
        return objects

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        scores = score_all(pool, view)
        voices = [self._voice(scorer, row) for scorer, row in zip(pool, scores, strict=True)]
        points = np.array([voice.add(row) for voice, row in zip(voices, scores, strict=True)], np.float32)
        combined = points.sum(0, dtype=float)
        failed = np.array([~np.isnan(row) for row in scores])
        stands_out = self.excess.beyond_chance
        reviewable = max(_REVIEWABLE_ROWS, round(_REVIEWABLE_SHARE * view.size))
        size = (spec.rule.max_size or min(self.excess.rows, reviewable)) if stands_out else 0
        top = _top(combined, size)
        selection = _selection(pool, points, failed, top if top.any() else np.ones(view.size, bool))
        columns = [self._column(scorer) for scorer in pool]
        # The money is no finding of its own.
        evident = [column is not None or s.family.name != self.family for s, column in zip(pool, columns, strict=True)]
        main = np.where(np.array(evident)[:, None], points, 0).argmax(0)
        return Outcome(
            null=self.null,
            agreement=Agreement(view.size, _overcorrelation(failed)),
            selection=selection,
            scores=scores[selection.kept],
            combined=combined,
            voices=voices,
            conclusion=describe(view, pool, columns, Top(combined, top, main), spec.rule) if top.any() else None,
            stands_out=stands_out,
            notes=[_shortened(self.excess.rows)] if 0 < size < self.excess.rows and not spec.rule.max_size else [],
        )

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        return view.size * 12 * (len(pool) + source_count(view, pool, spec)) + ranking_bytes(view.size, len(pool))

    def _column(self, scorer: Scorer) -> str | None:
        return self.columns.get(scorer.family.settings["test"]) if scorer.family.name == self.family else None

    def _voice(self, scorer: Scorer, scores: np.ndarray) -> Voice:
        if scorer.rule_only:
            return Voice(scorer, np.zeros(1), np.zeros(1), 0.0)
        if scorer.family.name == self.family:
            return Voice(scorer, _AS_THEY_ARE, _AS_THEY_ARE, 0.0)
        as_high = rankdata(-np.nan_to_num(scores, nan=-np.inf), "max")
        return Voice.of(scorer, scores, _OTHER_WEIGHT * np.log10(len(scores) / as_high))


def _shortened(rows: int) -> Note:
    plain = f"About {rows:,} rows stand out, which is too many to review, so the list keeps to the best-ranked."
    return Note("shortened", f"{plain} rule.max_size sets its length.", plain=plain)


def _top(combined: np.ndarray, size: int) -> np.ndarray:
    """The best rows that have any points. Ties go in together."""
    if not size:
        return np.zeros(len(combined), bool)
    return (combined >= np.sort(combined)[-min(size, len(combined))]) & (combined > 0)


def _selection(pool: Sequence[Scorer], points: np.ndarray, failed: np.ndarray, top: np.ndarray) -> Selection:
    """A weight here is a result, not an input: the scorer's share of the points in the top.

    A test that fails only outside the top still orders those rows, so the other rows have the say of one more.
    """
    given = np.abs(points[:, top]).sum(1, dtype=float) + np.abs(points).mean(1, dtype=float)
    weights = given / given.sum() if given.any() else np.full(len(pool), 1 / len(pool))
    reasons = []
    for row, weight in zip(failed, given, strict=True):
        if weight:
            reasons.append(Note("rarity", f"it gives or takes points on {row.sum():,} of the rows"))
        elif row.any():
            reasons.append(Note("no_points", "it adds nothing to what the other tests say of its rows"))
        else:
            reasons.append(Note("no_rows", "no row fails it more than is the ledger's custom"))
    return Selection(weights, reasons, np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist())


def _overcorrelation(failed: np.ndarray) -> np.ndarray:
    """The overlap of two tests' rows beyond that of independent ones, relative to the geometric mean of their sizes."""
    bits, share = np.packbits(failed, axis=1), failed.mean(1)
    both = np.array([np.bitwise_count(row & bits).sum(1) for row in bits]) / failed.shape[1]
    apart = np.outer(share, share)
    excess = np.divide(both - apart, np.sqrt(apart), out=np.zeros_like(apart), where=apart > 0)
    np.fill_diagonal(excess, 0)
    return excess
