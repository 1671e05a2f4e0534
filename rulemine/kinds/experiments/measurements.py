"""The body of kind `conditions`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.sheet import Sheet
from rulemine.spec.data import DataSpec
from rulemine.spec.design import DesignSpec

# No instrument reports values near 2 to this power, so larger ones are not logarithms.
_LARGEST_LOG = 50
_STRAY_SHARE = 0.01  # of the values; so few large ones are slips, not a scale
_LARGEST_COUNT = 100_000  # of a typical row; whole numbers above it are a mass spectrometer's intensities
_LEAST_WHOLE = 0.2  # of counts that Salmon or RSEM estimated: the reads of many genes are not shared with another
_LOOKS = {"counts": "raw counts", "intensity": "unlogged intensities"}


@dataclass(frozen=True)
class Measurements:
    """Kind `conditions`: `values[sample, object]` in the file's own units, with samples sorted by name."""

    values: np.ndarray
    samples: tuple[str, ...]
    design: Design
    scale: Literal["log", "counts", "intensity"]
    sheet: Sheet = field(default_factory=lambda: Sheet((), DesignSpec()))  # a stored rule needs none

    @property
    def content(self) -> list[np.ndarray]:
        return list(self.values)

    def cells(self) -> dict[str, np.ndarray]:
        return {}  # the ranking has the means

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=np.ascontiguousarray(self.values[:, rows]))


def read_values(spec: DataSpec, grid: Grid, samples: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """`[sample, object]`, and warnings about their scale."""
    values = np.array([grid.numbers(sample, spec.missing.get(sample, ())) for sample in samples])
    if "values" not in spec.model_fields_set and (likely := likely_scale(values)) != "log":
        raise RulemineError(
            f"{grid.label} holds {_LOOKS[likely]}, it seems, and read as logarithms they would give a false list. Set "
            f'values = "{likely}" under [data], or values = "log" if they are to be taken as they are.'
        )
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
    return values, notes


def detected(intensities: np.ndarray) -> np.ndarray:
    """Intensities with a gap wherever nothing was detected."""
    return np.where(intensities > 0, intensities, np.nan)


def likely_scale(values: np.ndarray) -> str:
    """What `values` the numbers suggest."""
    present = values[np.isfinite(values) & (values != 0)]
    if not len(present):
        return "log"
    whole, large = np.mean(present == np.round(present)), np.mean(present > _LARGEST_LOG) > _STRAY_SHARE
    estimated = large and whole >= _LEAST_WHOLE and bool((values == 0).any()) and present.min() <= 1
    if (whole == 1 or estimated) and present.min() > 0 and np.median(present) < _LARGEST_COUNT:
        return "counts"
    return "intensity" if large else "log"


def _scale_warnings(values: np.ndarray, stated: str) -> list[str]:
    likely, notes = likely_scale(values), []
    if stated == "log" and likely != "log":
        notes.append(f'The data look like {_LOOKS[likely]} but are read as logarithms. If so, set values = "{likely}".')
    if stated != "log" and likely == "log":
        notes.append(f'The data look like logarithms, but values = "{stated}". If so, set values = "log".')
    if stated == "intensity" and (negative := int((values < 0).sum())):
        notes.append(f"Negative intensities ({negative:,} of {values.size:,} values) were read as missing.")
    return notes
