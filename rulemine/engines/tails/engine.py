"""The stages of the tails engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.contract import Agreement, Outcome, ranking_bytes, source_count, survey_bytes
from rulemine.engines.tails.finding import find_by_tails
from rulemine.engines.tails.selection import select_by_tails, too_faint
from rulemine.engines.tails.stability import stability
from rulemine.ensemble.as_published import select_as_published
from rulemine.ensemble.overlap_count import pair_curves
from rulemine.ensemble.ranker import voices_of_ranks
from rulemine.ensemble.significance import TAIL_LEVEL, tail_significance, towering_scores
from rulemine.ensemble.survey import Survey, survey
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.conclusion import conclude
from rulemine.rules.finding import Finding
from rulemine.rules.posing import pose
from rulemine.spec.model import Spec

_LEAST_SHARE = 0.015  # the milder null is for data that differs broadly, so a handful of positives does not justify it


@dataclass(frozen=True)
class Tails:
    null: Null
    resample: Callable[[int], View] | None = None  # the samples drawn again, for each object's stability

    def surveyed(self, objects: int) -> int:
        return objects

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        outcome, finding = self._against(self.null, view, pool, spec, workers)
        reached = finding and finding.reaches(spec.rule.precision)
        if reached or not (milder := self.null.milder()):
            return outcome
        second, finding = self._against(milder, view, pool, spec, workers)
        broad = finding and finding.sought.estimate >= _LEAST_SHARE * view.size
        return second if broad else replace(outcome, notes=second.notes)

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        kept = len(pool) // 2 if spec.selection.method == "paper" else min(len(pool), 24)
        replayed = min(self.null.count * view.size, max(500_000, 20 * view.size))
        search = 2 * (kept + source_count(view, pool, spec)) * replayed + ranking_bytes(view.size, kept)
        return max(search, survey_bytes(view.size, len(view.names), len(pool), self.null.count, jobs))

    def _against(
        self, null: Null, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor
    ) -> tuple[Outcome, Finding | None]:
        surveyed = view.take(slice(None))  # a copy, so that the whole pool's shared work is not kept
        seen = judged = survey(pool, surveyed, null, workers)
        as_published = spec.selection.method == "paper"
        # The papers' null is not widened; and where widening hides every scorer, the ranking is better off without it.
        if null.widening > 1 and (as_published or too_faint(seen, pool)):
            judged = survey(pool, surveyed, null.narrow(), workers)
        selection = select_as_published(judged, spec.selection) if as_published else select_by_tails(judged, pool)
        curves = pair_curves([pool[i] for i in selection.illustrated], surveyed, null, workers)

        problem = pose(view, null, pool, seen, selection, spec.rule, workers)
        many, towering = tail_significance(seen).any(TAIL_LEVEL), _towering(view, seen, pool)
        stands_out = many or bool(towering.any())
        finding = find_by_tails(problem, many, towering) if stands_out else None
        stable = None
        if finding and self.resample and spec.rule.resamples:
            stable = stability(problem, finding.terms, self.resample)
        outcome = Outcome(
            null=null,
            agreement=Agreement(judged.objects, judged.overcorrelation, curves),
            selection=selection,
            scores=problem.scores,
            combined=problem.combined,
            voices=voices_of_ranks(problem.kept, problem.scores, problem.weights, problem.handicap),
            conclusion=conclude(problem, finding, stable) if finding else None,
            stands_out=stands_out,
            notes=null.notes,
        )
        return outcome, finding


def _towering(view: View, seen: Survey, pool: Sequence[Scorer]) -> np.ndarray:
    """The objects that stand out each by itself. Most scorers have tails too heavy for one score to prove anything."""
    careful = [i for i, scorer in enumerate(pool) if scorer.careful]
    scores = score_all([pool[i] for i in careful], view)
    return np.logical_or.reduce(scores > towering_scores(seen)[careful, None])
