"""The part of details.json that shows an experiment."""

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture


class Condition(Stored):
    name: str
    samples: int
    blocks: int | None
    gaps: int


class Changes(Stored):
    """Of one conjunction's objects: the log2 spans of their means, and how many rise, fall or have no span."""

    least: float | None
    typical: float | None
    unmeasured: int
    up: int
    down: int


class ConditionsPicture(Picture):
    conditions: list[Condition]
    blocks: int
    samples: list[str]
    labels: list[int]
    values: list[list[float | None]]  # [top object, sample], in the file's units
    heat: list[list[float | None]]  # the same after preparation, less each object's mean
    changes: list[Changes]

    def ranking_columns(self) -> list[str]:
        return [f"{figure}:{condition.name}" for figure in ("present", "mean") for condition in self.conditions]
