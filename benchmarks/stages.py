"""What each stage adds: the same runs with selection, weights, the plan and simplification turned off in turn.

No spec can turn a stage off, so its function is replaced here for the length of a run.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import NO_STABILITY, judge, options, run_all, show
from benchmarks.panels import mixed_panel
from benchmarks.simulate import PAPER_POOL, Simulated, genes, paper_experiment, planted_table
from rulemine.engines.conjunctions.selection import select_by_agreement
from rulemine.engines.panel.ballot import Ballot, Curve
from rulemine.engines.panel.copies import Groups
from rulemine.engines.panel.model import Model, _heights, _unweighted, fit_model
from rulemine.engines.panel.panel import Panel
from rulemine.engines.tails.selection import select_by_tails
from rulemine.ensemble.selection import Selection

DATA: dict[str, tuple[Callable[[int], Simulated], dict[str, Any]]] = {
    "experiment": (partial(genes, 5, 0.1), {}),
    "experiment, the papers' pool": (partial(paper_experiment, 2.5, 80), {"scorers": PAPER_POOL}),
    "table": (partial(planted_table, rows=3000), {}),
    "panel": (mixed_panel, {}),
}
NULL_SAMPLES = 30  # fewer than by default, for speed; every variant has the same


def _alike(select: Callable[..., Selection], everyone: bool, *arguments: Any) -> Selection:
    selection = select(*arguments)
    kept = (selection.weights > 0) | everyone
    if everyone:
        selection = replace(selection, complement=None, handicap=None)
    return replace(selection, weights=kept / kept.sum())


def _equal_weights(everyone: bool) -> list[AbstractContextManager[Any]]:
    def equal_experts(panel: Panel, groups: Groups) -> Model:
        fitted = fit_model(panel, groups)
        shares = np.ones(panel.experts) if everyone else (fitted.shares > 0).astype(float)
        return replace(fitted, evidence=_unweighted(_heights(panel), groups).evidence, shares=shares)

    return [
        patch("rulemine.engines.tails.engine.select_by_tails", partial(_alike, select_by_tails, everyone)),
        patch(
            "rulemine.engines.conjunctions.engine.select_by_agreement", partial(_alike, select_by_agreement, everyone)
        ),
        patch("rulemine.engines.panel.inquiry.fit_model", equal_experts),
    ]


def _majority(panel: Panel, curves: Sequence[Curve], *_: Any, **__: Any) -> Ballot:
    """What one would do without a theory: each expert at its best cut, and more than half of them."""
    return Ballot(tuple(curve.best() for curve in curves), len(curves) // 2 + 1, precision=0.0, recall=0.0)


def _as_given(panel: Panel, groups: Groups) -> np.ndarray:
    return np.ones(panel.experts, int)


TURNED_OFF: dict[str, Callable[[], list[AbstractContextManager[Any]]]] = {
    "nothing": list,
    "selection": lambda: [*_equal_weights(True), patch("rulemine.engines.panel.inquiry.orient", _as_given)],
    "weights": lambda: _equal_weights(False),
    "plan": lambda: [
        patch("rulemine.rules.planning.Theory.first_term", None),
        patch("rulemine.engines.panel.engine.choose", _majority),
    ],
    "simplification": lambda: [patch("rulemine.results.assemble.simplify", list)],
}


def measure(kind: str, stage: str, seed: int) -> dict[str, Any]:
    simulate, spec = DATA[kind]
    data = simulate(seed)
    with ExitStack() as stack:
        for replacement in TURNED_OFF[stage]():
            stack.enter_context(replacement)
        result = data.mine(**spec, null={"samples": NULL_SAMPLES}, rule=NO_STABILITY)
    terms = result.rule.terms if result.rule else []
    figures = judge(result, data.truth(result))
    return {"data": kind, "turned off": stage, **figures, "predicates": sum(map(len, terms))}


def main() -> None:
    args = options(__doc__, runs=4)
    seeds = range(args.first_seed, args.first_seed + args.runs)
    runs = run_all(measure, list(product(DATA, TURNED_OFF, seeds)), args.processes)
    show("With one stage turned off", runs.groupby(["data", "turned off"], sort=False).mean())


if __name__ == "__main__":
    main()
