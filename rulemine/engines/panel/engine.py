"""The engine for experts that score the same objects, where no null scores are supplied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.view import TableView, View
from rulemine.engines.contract import Agreement, Outcome, ranking_bytes
from rulemine.engines.panel import standing
from rulemine.engines.panel.ballot import Ballot, Curve, choose
from rulemine.engines.panel.chance import fit_chance
from rulemine.engines.panel.conclusion import conclude_vote
from rulemine.engines.panel.inquiry import Inquiry, Premises, drawn_objects, inquire
from rulemine.engines.panel.null import PanelNull, panel_null
from rulemine.engines.panel.panel import Panel
from rulemine.ensemble.overlap_count import pair_curves
from rulemine.ensemble.ranker import Voice
from rulemine.ensemble.selection import Selection
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer, score_all
from rulemine.spec.model import Spec
from rulemine.stats.overlap import agreement, overlap_grid

_SURVEYED = 50_000  # objects; the overlaps only illustrate, and more would not change a figure
_LARGEST = float(np.finfo(np.float32).max)
_BYTES_PER_SCORE, _BYTES_PER_DRAWN_SCORE, _BYTES_PER_PAIR = 110, 40, 200


@dataclass(frozen=True, kw_only=True)
class PanelOutcome(Outcome):
    inquiry: Inquiry
    ballot: Ballot | None


@dataclass(frozen=True, eq=False)
class PanelEngine:
    """Its pool has one scorer for each column of the view, in the same order."""

    view: TableView
    panel: Panel
    premises: Premises
    spec: Spec

    @property
    def null(self) -> PanelNull:
        experts = self.panel.experts
        related = np.eye(experts) if self.premises.independent else np.ones((experts, experts))
        chance = fit_chance(self.panel, self.premises.apart, related, self.spec.seed)
        return panel_null(self.view, chance, self.spec.null.samples)

    def surveyed(self, objects: int) -> int:
        return min(objects, _SURVEYED)

    def bytes_needed(self, view: View, pool: Sequence[Scorer], spec: Spec, jobs: int) -> float:
        panel = self.panel
        sides = 2 if panel.signed.any() else 1
        per_expert = _BYTES_PER_SCORE * sides * panel.size + _BYTES_PER_DRAWN_SCORE * drawn_objects(panel)
        return panel.experts * (per_expert + _BYTES_PER_PAIR * panel.experts) + ranking_bytes(view.size, len(pool))

    def run(self, view: View, pool: Sequence[Scorer], spec: Spec, workers: Executor) -> PanelOutcome:
        inquiry = inquire(self.panel, self.premises, spec.seed)
        null = panel_null(self.view, inquiry.chance, spec.null.samples)
        ballot = conclusion = None
        rates = np.full((len(pool), 2), np.nan)
        if inquiry.basis and inquiry.membership.sum() >= 1:
            belief, limits = inquiry.belief(), spec.rule
            curves = [Curve(expert, inquiry.panel, inquiry.model, belief) for expert in range(len(pool))]
            voters = [curves[expert] for expert in inquiry.voters]
            ballot = choose(
                inquiry.panel,
                voters,
                belief,
                precision=limits.precision,
                recall=limits.recall,
                max_size=limits.max_size,
            )
            conclusion = conclude_vote(inquiry, ballot, belief, null, self.view, limits) if ballot else None
            rates = _error_rates(curves, ballot)

        selection = Selection(inquiry.model.weights, standing.reasons(inquiry, view.names), inquiry.leaders)
        upright = [
            replace(scorer, opposite=bool(way < 0)) for scorer, way in zip(pool, inquiry.orientation, strict=True)
        ]
        scores = score_all([upright[expert] for expert in selection.kept], view)
        return PanelOutcome(
            null=null,
            agreement=self._agreement(inquiry, [upright[expert] for expert in selection.illustrated], null, workers),
            selection=selection,
            scores=scores,
            combined=inquiry.model.score()[: view.size],
            voices=_voices(inquiry, selection.kept, upright, scores),
            conclusion=conclusion,
            stands_out=inquiry.basis == "null",
            notes=standing.warnings(inquiry, view.names, universe_known=self.premises.universe_known),
            scorer_columns={"orientation": inquiry.orientation, "eps_x": rates[:, 0], "eps_y": rates[:, 1]},
            inquiry=inquiry,
            ballot=ballot,
        )

    def _agreement(self, inquiry: Inquiry, shown: Sequence[Scorer], null: PanelNull, workers: Executor) -> Agreement:
        """The papers' over-correlation: how much more the top lists overlap than those of the null do."""
        panel, size = inquiry.panel, self.surveyed(inquiry.panel.size)
        listed = np.where(np.isnan(panel.scores), np.nan, np.clip(panel.sided, -_LARGEST, _LARGEST)).astype(np.float32)
        real = listed[:, :, np.arange(size) * panel.size // size]
        drawn = np.take_along_axis(listed, null.borrow(0, size)[None], axis=2)
        observed, a_priori = (agreement(_side_by_side(sides), overlap_grid(size)) for sides in (real, drawn))
        over = (observed - a_priori) * (1 - np.eye(panel.experts))
        # The papers' curves are for one side, and for objects that are all rows of the data.
        if panel.signed.any() or panel.size > self.view.size:
            return Agreement(size, over)
        return Agreement(size, over, pair_curves(shown, self.view.thinned(size), null, workers))


def _side_by_side(scores: np.ndarray) -> np.ndarray:
    """`[side, expert, object]` as one row for each expert, in the layout that the kernels take."""
    return np.ascontiguousarray(np.hstack(list(scores)))


def _error_rates(curves: Sequence[Curve], ballot: Ballot | None) -> np.ndarray:
    """`[expert, (eps_x, eps_y)]`: at its cut in the rule, or else at the cut that separates best."""
    tests = {curve.expert: curve.best() for curve in curves}
    tests |= {test.expert: test for test in ballot.tests} if ballot else {}
    return np.array([(test.eps_x, test.eps_y) for test in tests.values()]).round(4)


def _voices(inquiry: Inquiry, kept: np.ndarray, scorers: Sequence[Scorer], scores: np.ndarray) -> list[Voice]:
    model, objects = inquiry.model, scores.shape[1]
    return [
        Voice.of(scorers[expert], row, model.shares[expert] * evidence[expert, :objects], side)
        for side, evidence in enumerate(model.evidence)
        for expert, row in zip(kept, scores, strict=True)
    ]
