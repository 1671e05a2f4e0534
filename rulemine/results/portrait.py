"""A small picture of the raw data for the report."""

from typing import Any

import numpy as np

from rulemine.results.analysis import Analysis


def portrait(run: Analysis, masks: np.ndarray, order: np.ndarray) -> dict[str, Any]:
    return {"top": run.dataset.ids[order[:10]]}
