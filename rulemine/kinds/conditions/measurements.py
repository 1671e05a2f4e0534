"""The body of kind `conditions`."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, natural
from rulemine.kinds.conditions.samples import Design, ordered_conditions
from rulemine.spec.data import DataSpec

# No instrument reports values near 2 to this power, so larger ones are not logarithms.
_LARGEST_LOG = 50


@dataclass(frozen=True)
class Measurements:
    """Kind `conditions`: `values[sample, object]` in the file's own units, with samples sorted by name."""

    values: np.ndarray
    samples: tuple[str, ...]
    conditions: tuple[str, ...]  # the reference first
    labels: np.ndarray  # each sample's position in `conditions`
    blocks: np.ndarray | None  # each sample's position in `block_names`
    block_names: tuple[str, ...]
    scale: Literal["log", "counts", "intensity"]

    @property
    def content(self) -> list[np.ndarray]:
        return list(self.values)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=np.ascontiguousarray(self.values[:, rows]))


def read_measurements(spec: DataSpec, grid: Grid, design: Design) -> tuple[Measurements, list[str]]:
    """The samples' values, and warnings about their scale."""
    conditions = ordered_conditions(design, spec.reference)
    samples = tuple(sorted(design.condition, key=alphabetical))
    values = np.array([grid.numbers(sample, spec.missing.get(sample, ())) for sample in samples])
    notes = _scale_warnings(values, spec.values)
    if spec.values == "counts" and (values < 0).any():
        sample, row = np.argwhere(values < 0)[0]
        raise RulemineError(
            f'{grid.cell(samples[sample], row)}, but a count cannot be negative. Set values = "log" for log-scale data.'
        )
    if spec.values == "intensity":
        values = detected(values)
    if empty := [sample for sample, row in zip(samples, values, strict=True) if np.isnan(row).all()]:
        raise RulemineError(f"{grid.label} has no values for the sample {listing(empty)}. Leave it out of the design.")

    block_names = tuple(sorted(set(design.block.values()), key=natural))
    if len(block_names) == 1:
        block_names = ()
    labels = np.array([conditions.index(design.condition[sample]) for sample in samples])
    blocks = np.array([block_names.index(design.block[sample]) for sample in samples]) if block_names else None
    return Measurements(values, samples, conditions, labels, blocks, block_names, spec.values), notes


def detected(intensities: np.ndarray) -> np.ndarray:
    """Intensities with a gap wherever nothing was detected."""
    return np.where(intensities > 0, intensities, np.nan)


def likely_scale(values: np.ndarray) -> str:
    """What `values` the numbers suggest."""
    present = values[np.isfinite(values) & (values != 0)]
    if not len(present):
        return "log"
    whole = present.min() > 0 and bool((present == np.round(present)).all())
    if whole and np.median(present) < 100_000:
        return "counts"
    return "intensity" if np.mean(present > _LARGEST_LOG) > 0.01 else "log"


def _scale_warnings(values: np.ndarray, stated: str) -> list[str]:
    likely, notes = likely_scale(values), []
    if stated == "log" and likely != "log":
        looks = "raw counts" if likely == "counts" else "unlogged intensities"
        notes.append(f'The data look like {looks} but are read as logarithms. If so, set values = "{likely}".')
    if stated != "log" and likely == "log":
        notes.append(f'The data look like logarithms, but values = "{stated}". If so, set values = "log".')
    if stated == "intensity" and (negative := int((values < 0).sum())):
        notes.append(f"Negative intensities ({negative:,} of {values.size:,} values) were read as missing.")
    return notes
