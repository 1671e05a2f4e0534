"""A scorer family of your own, used from Python. docs/families.md shows how to install it for the command line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

import rulemine


class WorstReplicate(rulemine.Family):
    """How far the other samples lie beyond the reference's mean, going by the least convincing of them."""

    name = "worst_replicate"
    kinds = ("conditions",)
    options: ClassVar[Mapping[str, rulemine.Option]] = {"direction": rulemine.Option("up", choices=("up", "down"))}

    def fit(self, view: Any, seed: int) -> dict[str, Any]:
        # Whatever depends on other rows is learnt here, so that a new row gets the same score alone or in a batch.
        return {"spread": np.nanmedian(np.fmax.reduce(view.values) - np.fmin.reduce(view.values))}

    def score(self, view: Any, state: dict[str, Any]) -> np.ndarray:
        # values[sample, object] has NaN for a gap. On a null sample the labels are permuted; 0 is the reference.
        reference, others = view.values[view.labels == 0], view.values[view.labels != 0]
        with np.errstate(invalid="ignore"):
            changes = others - np.nansum(reference, 0, float) / np.isfinite(reference).sum(0)
        return np.fmin.reduce(changes if self.settings["direction"] == "up" else -changes) / state["spread"]

    def describe(self, view: Any) -> str:
        side = "above" if self.settings["direction"] == "up" else "below"
        return f"stay farthest {side} {view.conditions[0]} in every other sample"


if __name__ == "__main__":
    rulemine.register(WorstReplicate)
    golub = Path(__file__).parent / "golub"
    data = {"kind": "conditions", "path": golub / "expression.csv.gz", "id": "probe", "samples": golub / "samples.csv"}
    scorers = [{"family": "worst_replicate", "direction": ["up", "down"]}, {"family": "moderated_t"}]
    print(rulemine.mine({"data": data, "scorers": scorers}).scorers.to_string())
