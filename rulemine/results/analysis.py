"""Everything that one run worked out, before it is turned into tables and files."""

from dataclasses import dataclass

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.ensemble.overlap_count import PairCurve
from rulemine.ensemble.selection import Selection
from rulemine.ensemble.survey import Survey
from rulemine.kinds.conditions.prepare import Preparation
from rulemine.pool.scorer import Scorer
from rulemine.rules.finding import Finding, Problem
from rulemine.spec.model import Spec


@dataclass(frozen=True)
class Analysis:
    spec: Spec
    dataset: Dataset
    preparation: Preparation | None
    steps: list[str]
    pool: list[Scorer]
    survey: Survey
    selection: Selection
    curves: list[PairCurve]
    problem: Problem
    finding: Finding | None
    stands_out: bool  # whether the scorers beat the null samples, rule or no rule
    stability: np.ndarray | None
    warnings: list[str]
