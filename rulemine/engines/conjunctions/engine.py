"""The stages of the conjunctions engine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.conjunctions.finding import find_by_conjunctions
from rulemine.engines.conjunctions.selection import select_by_agreement
from rulemine.engines.contract import Agreement, Outcome, ranking_bytes, source_count, survey_bytes
from rulemine.ensemble.as_published import select_as_published
from rulemine.ensemble.overlap_count import pair_curves
from rulemine.ensemble.ranker import voices_of_ranks
from rulemine.ensemble.survey import survey
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer
from rulemine.rules.conclusion import conclude
from rulemine.rules.posing import pose
from rulemine.spec.model import Spec


@dataclass(frozen=True)
class Conjunctions:
    null: Null
    sharpness: float  # how much over-correlation weighs
    survey_rows: int  # agreement is measured on at most this many objects

    def surveyed(self, objects: int) -> int:
        return min(objects, self.survey_rows)

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        surveyed = view.thinned(self.survey_rows)
        seen = survey(pool, surveyed, self.null, workers)
        if spec.selection.method == "paper":
            selection = select_as_published(seen, spec.selection)
        else:
            selection = select_by_agreement(seen, pool, self.sharpness)
        curves = pair_curves([pool[i] for i in selection.illustrated], surveyed, self.null, workers)
        problem = pose(view, self.null, pool, seen, selection, spec.rule, workers)
        # The search has tests of its own: outlier scorers are fitted to the data, so they tell even noise from null.
        finding = find_by_conjunctions(problem)
        return Outcome(
            null=self.null,
            agreement=Agreement(seen.objects, seen.overcorrelation, curves),
            selection=selection,
            scores=problem.scores,
            combined=problem.combined,
            voices=voices_of_ranks(problem.kept, problem.scores, problem.weights),
            conclusion=conclude(problem, finding) if finding else None,
        )

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        objects, columns, samples = view.size, len(view.names), self.null.count
        kept = len(pool) // 2 if spec.selection.method == "paper" else min(len(pool), 150)
        null_rows = min(samples * min(objects, 50_000), np.clip(20 * objects, 300_000, max(1e6, 2 * objects)))
        copula = columns * (5e5 + 24 * min(objects, 100_000))
        search = 9 * source_count(view, pool, spec) * (objects + null_rows) + copula + ranking_bytes(objects, kept)
        return max(search, survey_bytes(self.surveyed(objects), columns, len(pool), samples, jobs))
