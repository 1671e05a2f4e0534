"""result.json."""

from typing import Generic, Literal, TypeVar

from rulemine.io.stored import Stored
from rulemine.results.rule import StoredPredicate
from rulemine.rules.claims import Basis
from rulemine.spec.section import KindName

FORMAT = 2

Verdict = Literal["targets_met", "best_effort", "no_signal"]
N = TypeVar("N")


class Figure(Stored, Generic[N]):
    """An estimate with its 90% interval."""

    estimate: N
    low: N
    high: N


class Positives(Figure[int | None]):
    by_overlap: int | None


class PlanSummary(Stored):
    order: int
    terms: int
    precision: float
    recall: float
    alpha: float
    eps_x: float
    eps_y: float


class RuleSummary(Stored):
    text: str
    terms: list[list[StoredPredicate]]
    size: int
    basis: Basis
    precision: Figure[float]
    recall: Figure[float] | None  # verdicts on the list cannot say what it misses


class Targets(Stored):
    precision: float
    recall: float | None
    max_size: int | None


class NullSummary(Stored):
    method: str
    samples: int
    widening: float


class Summary(Stored):
    format: int
    verdict: Verdict
    kind: KindName
    objects: int
    dropped: int
    positives: Positives
    plan: PlanSummary | None
    rule: RuleSummary | None
    targets: Targets
    selection: str
    null: NullSummary
    seed: int
    inputs: dict[str, str]
    versions: dict[str, str]
    warnings: list[str]
