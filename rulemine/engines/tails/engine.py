"""The stages of the tails engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.contract import Agreement, Outcome, ranking_bytes, source_count, survey_bytes
from rulemine.engines.tails.finding import FEWEST_SAMPLES, NULL_OBJECTS, Replay, conclude, find_by_tails, last_places
from rulemine.engines.tails.selection import select_by_tails
from rulemine.engines.tails.stability import stability
from rulemine.ensemble.as_published import select_as_published
from rulemine.ensemble.overlap_count import pair_curves
from rulemine.ensemble.ranker import voices_of_ranks
from rulemine.ensemble.significance import TAIL_LEVEL, beyond_doubt, tail_significance, towering_scores
from rulemine.ensemble.survey import Survey, survey
from rulemine.execution import Executor
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.conclusion import Conclusion
from rulemine.rules.finding import Problem
from rulemine.rules.posing import pose
from rulemine.spec.model import Spec
from rulemine.stats.published import published

_WITNESSES = 2  # families; one may have so heavy a tail that a fluke towers over all its null samples


@dataclass(frozen=True)
class Tails:
    null: Null
    resample: Callable[[int], View] | None = None  # the samples drawn again, for each object's stability
    least: Mapping[str, float] = field(default_factory=dict)  # by scorer, what every listed object has to score
    regroupings: np.ndarray | None = None  # a number for each null sample, shared by those that mirror each other

    def surveyed(self, objects: int) -> int:
        return objects

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> Outcome:
        null, surveyed = self.null, view.take(slice(None))  # a copy, so that the whole pool's shared work is not kept
        as_published = spec.selection.method == "paper"
        seen = judged = survey(pool, surveyed, null, workers, settled=None if as_published else beyond_doubt)
        if as_published:
            if (plain := null.narrow()) is not null:  # the papers' null is permutations and no more
                judged = survey(pool, surveyed, plain, workers)
            selection = select_as_published(judged, spec.selection)
        else:
            selection = select_by_tails(seen, pool)
        curves = pair_curves([pool[i] for i in selection.illustrated], surveyed, null, workers)
        many, towering = tail_significance(seen).any(TAIL_LEVEL), _towering(surveyed, seen, pool)
        stands_out = many or bool(towering.any())

        problem = pose(view, null, pool, seen, selection, spec.rule, workers)
        replay, places = Replay.of(problem), last_places(problem.combined)
        return Outcome(
            null=null,
            agreement=Agreement(judged.objects, judged.overcorrelation, curves),
            selection=selection,
            scores=problem.scores,
            combined=problem.combined,
            voices=voices_of_ranks(problem.kept, problem.scores, problem.weights, problem.handicap),
            conclusion=self._conclusion(problem, replay, many, towering) if stands_out else None,
            stands_out=stands_out,
            notes=(*null.notes, *_stopped_early(seen, null)),
            ranking_columns={
                "p_value": published(replay.curve.p_values(places)),
                "q_value": published(replay.curve.q_values(places)),
            },
        )

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        kept = len(pool) // 2 if spec.selection.method == "paper" else min(len(pool), 24)
        replayed = min(self.null.count * view.size, max(NULL_OBJECTS, FEWEST_SAMPLES * view.size))
        # Each source's levels are held whole, dealt and pooled; the combined scores whole and as counted.
        search = (kept + 3 * source_count(view, pool, spec) + 8) * replayed + ranking_bytes(view.size, kept)
        return max(search, survey_bytes(view.size, len(view.names), len(pool), self.null.count, jobs))

    def _conclusion(self, problem: Problem, replay: Replay, many: bool, towering: np.ndarray) -> Conclusion | None:
        regroupings = np.arange(self.null.count) if self.regroupings is None else self.regroupings
        found = find_by_tails(problem, replay, many=many, towering=towering, least=self.least, regroupings=regroupings)
        if found is None:
            return None
        stable = None
        if self.resample and problem.limits.resamples:
            stable = stability(problem, found.terms, self.resample)
        return conclude(problem, found, replay.curve, stable)


def _stopped_early(seen: Survey, null: Null) -> list[Note]:
    if seen.samples == null.count:
        return []
    text = (
        f"This large pool was weighed on the first {seen.samples} of {null.count} null samples, which left no doubt "
        "of a signal. The rule and its estimates are not limited to those."
    )
    return [Note("first_look", text)]


def _towering(view: View, seen: Survey, pool: Sequence[Scorer]) -> np.ndarray:
    """The objects that stand out each by itself, in scorers of several families."""
    families: dict[str, np.ndarray] = {}
    for scorer, bar in zip(pool, towering_scores(seen), strict=True):
        if not scorer.opposite:
            towers = score_all([scorer], view)[0] > bar
            families[scorer.family.name] = towers | families.get(scorer.family.name, False)
    return np.sum([np.zeros(view.size, bool), *families.values()], axis=0) >= _WITNESSES
