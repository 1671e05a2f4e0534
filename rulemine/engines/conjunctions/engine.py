"""The stages of the conjunctions engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.conjunctions.background import sample_rows
from rulemine.engines.conjunctions.finding import Focus, find
from rulemine.engines.conjunctions.misfit import misfit_bytes
from rulemine.engines.conjunctions.selection import select_by_agreement, with_fixed_shares
from rulemine.engines.conjunctions.signs import samples_for_tests
from rulemine.engines.conjunctions.towers import Tower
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

_MOST_KEPT = 150  # scorers: what the selection's limits on groups and copies allow
# Bytes per cell, as measured.
_LEVEL_BYTES = 9  # of a source's score and its levels
_FIT_BYTES = 32  # of the rows that the copula and the families are fitted on
_FIT_ROWS = 100_000  # the most of those


@dataclass(frozen=True)
class Conjunctions:
    null: Null
    sharpness: float  # how much over-correlation weighs
    survey_rows: int  # agreement is measured on at most this many objects
    towers: Sequence[Tower] = ()  # the null leaves out their rows
    focus: Focus | None = None
    fixed_shares: Mapping[str, float] = field(default_factory=dict)  # of the weight, by family

    def surveyed(self, objects: int) -> int:
        return min(objects, self.survey_rows)

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        surveyed = view.thinned(self.survey_rows)
        seen = survey(pool, surveyed, self.null, workers)
        if spec.selection.method == "paper":
            selection = select_as_published(seen, spec.selection)
        else:
            selection = with_fixed_shares(select_by_agreement(seen, pool, self.sharpness), pool, self.fixed_shares)
        curves = pair_curves([pool[i] for i in selection.illustrated], surveyed, self.null, workers)
        problem = pose(view, self.null, pool, seen, selection, spec.rule, workers)
        # The search has tests of its own: outlier scorers are fitted to the data, so they tell even noise from null.
        problem, finding = find(problem, self.towers, self.focus)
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
        kept = len(pool) // 2 if spec.selection.method == "paper" else min(len(pool), _MOST_KEPT)
        tested_view = view if self.focus is None else self.focus.view
        sources, tested = source_count(view, pool, spec), source_count(tested_view, pool, spec)
        null_rows = min(samples, samples_for_tests(objects)) * sample_rows(objects)
        levels = _LEVEL_BYTES * (sources * objects + tested * null_rows)
        fits = _FIT_BYTES * columns * min(objects, _FIT_ROWS) + misfit_bytes(tested_view)
        search = levels + fits + ranking_bytes(objects, kept)
        return max(search, survey_bytes(self.surveyed(objects), columns, len(pool), samples, jobs))
