"""What a run starts from."""

from dataclasses import dataclass
from pathlib import Path

from rulemine.data.dataset import Dataset
from rulemine.kinds.contract import Kind, Setup
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer
from rulemine.results.review.verdicts import Verdicts
from rulemine.spec.model import Spec
from rulemine.spec.paths import public_names


@dataclass(frozen=True)
class Job:
    """A spec and its data, read and checked."""

    spec: Spec
    folder: Path  # that the spec's paths are relative to
    kind: Kind
    dataset: Dataset
    setup: Setup
    pool: list[Scorer]
    verdicts: Verdicts | None = None

    @property
    def file_names(self) -> dict[str, str]:
        """What the results call each path of the spec."""
        return public_names(self.spec, self.folder)

    @property
    def notes(self) -> list[Note]:
        """What there is to say before the run."""
        return [*(Note("reading", text) for text in self.dataset.warnings), *self.setup.notes]
