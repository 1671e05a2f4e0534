"""From the selected scorers to the search's problem: the combined ranking, and what the rule may test."""

from collections.abc import Sequence

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.ensemble.combine import combine
from rulemine.ensemble.levels import ladder, to_levels
from rulemine.ensemble.selection import Selection
from rulemine.ensemble.significance import tail_significance
from rulemine.ensemble.survey import Survey
from rulemine.execution import Executor
from rulemine.pool.scorer import Scorer, score_all
from rulemine.rules.finding import Problem
from rulemine.rules.sources import Source, column_sources
from rulemine.spec.model import RuleSpec

_MOST_SCORERS = 12  # of each sort; a rule of the default length can test no more


def scorer_sources(pool: Sequence[Scorer], survey: Survey, selection: Selection) -> list[Source]:
    """One scorer of each group of near-copies, those meant for the rule, and any informative one a reader can check."""
    informative = np.flatnonzero(tail_significance(survey).passes | (selection.weights > 0)).tolist()
    checkable = [i for i in informative if pool[i].family.checkable and not pool[i].inverted]
    for_rule = [i for i, scorer in enumerate(pool) if scorer.rule_only]
    complement = [] if selection.complement is None else [selection.complement]
    chosen = [*selection.leaders[:_MOST_SCORERS], *complement, *for_rule[:_MOST_SCORERS], *checkable[:_MOST_SCORERS]]
    return [Source(pool[i]) for i in dict.fromkeys(chosen)]


def pose(
    view: View,
    null: Null,
    pool: Sequence[Scorer],
    survey: Survey,
    selection: Selection,
    limits: RuleSpec,
    executor: Executor,
) -> Problem:
    kept, weights = [pool[i] for i in selection.kept], selection.weights[selection.kept]
    scores = score_all(kept, view, executor)
    sources = column_sources(view) if limits.predicates == "columns" else scorer_sources(pool, survey, selection)
    tested = score_all([source.scorer for source in sources], view)
    ladders = np.array([ladder(row) for row in tested])
    levels = to_levels(tested, ladders)
    combined, handicap = combine(scores, weights, selection.handicap), selection.handicap
    return Problem(view, null, sources, ladders, levels, kept, weights, scores, combined, limits, executor, handicap)
