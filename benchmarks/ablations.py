"""What each mechanism adds: the same runs with it turned off, on sets and seeds that it was not tuned on.

No spec can turn one off, so its function is replaced here for the length of a run.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks import conditions, experts, tables
from benchmarks.common import NO_STABILITY, judge, options, run_all, show
from benchmarks.panels import mixed_panel
from benchmarks.simulate import PAPER_POOL, Simulated, paper_experiment, planted_table, tool_scores
from rulemine.rules.describe import search_rule
from rulemine.selection.agreement import select_by_agreement
from rulemine.selection.select import select

FIRST_SEED, SEEDS = 500, 4
REAL = {"tables": tables.measure_real, "experts": experts.measure_real, "conditions": conditions.measure}
SIMULATED: dict[str, tuple[Callable[[int], Simulated], dict[str, Any]]] = {
    "the papers' pool": (partial(paper_experiment, 2.5, 80), {"scorers": PAPER_POOL}),
    "planted classes": (planted_table, {}),
    "mixed panel": (mixed_panel, {}),
    "tools that share noise": (partial(tool_scores, share=0.1, objects=600, tools=4), {}),
}


class Ablation(NamedTuple):
    target: str
    stand_in: Any
    data: list[str]


def _by_agreement(scores: Any, evidence: Any, survey: Any, spec: Any) -> Any:
    by_tails = select(scores, evidence, survey, spec)
    return replace(by_tails, weights=select_by_agreement(scores, evidence, survey).weights)


def _unplanned(predicates: Any, top: Any, planned: Any, *others: Any) -> Any:
    return search_rule(predicates, top, replace(planned, lines=[]), *others)


ABLATIONS = {
    "Weights by over-correlation": Ablation("selection.agreement.FLOOR", 1.0, ["tables", "experts", "mixed panel"]),
    "Weights by tail excess": Ablation("pipeline.select", _by_agreement, ["conditions", "the papers' pool"]),
    "Turning experts round": Ablation(
        "kinds.studies.kind.orient", lambda panel, _: np.ones(panel.experts, int), ["mixed panel"]
    ),
    "The test of joint skewness": Ablation("kinds.studies.null.SKEWED", np.inf, ["tools that share noise"]),
    "Enriched rules": Ablation("kinds.tables.null.enriched_lines", lambda *_: [], ["planted classes"]),
    "Ending at a mode": Ablation("inference.end.upper_mode", lambda *_: [], ["tables"]),
    "The plan": Ablation("pipeline.search_rule", _unplanned, ["tables", "mixed panel", "planted classes"]),
}


def figures(data: str, case: Path | int) -> dict[str, Any]:
    if isinstance(case, Path):
        return REAL[data](case)
    simulate, spec = SIMULATED[data]
    made = simulate(case)
    result = made.mine(**spec, **({"rule": NO_STABILITY} if spec else {}))
    return judge(result, made.truth(result))


def measure(mechanism: str | None, data: str, case: Path | int) -> dict[str, Any]:
    if mechanism is None:
        found = figures(data, case)
    else:
        with patch(f"rulemine.{ABLATIONS[mechanism].target}", ABLATIONS[mechanism].stand_in):
            found = figures(data, case)
    return {"without": mechanism or "", "data": data, "AP": found.get("AP"), "F1": found.get("F1")}


def cases(data: str, root: Path) -> list[Path] | list[int]:
    if data in SIMULATED:
        return list(range(FIRST_SEED, FIRST_SEED + SEEDS))
    return sorted((truth.parent for truth in root.glob(f"{data}/*/truth.csv")), key=lambda f: f.name.lower())[1::2]


def main() -> None:
    args = options(__doc__, data="required")
    pairs = [(None, data) for data in (*REAL, *SIMULATED)]
    pairs += [(name, data) for name, ablation in ABLATIONS.items() for data in ablation.data]
    runs = run_all(measure, [(*pair, case) for pair in pairs for case in cases(pair[1], args.data)], args.processes)
    means = runs.groupby(["without", "data"], sort=False).mean()
    show("With everything, and without each mechanism", means.drop("").join(means.loc[""].add_suffix(" with it")))


if __name__ == "__main__":
    main()
