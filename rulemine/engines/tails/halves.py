"""The null samples dealt into two halves: one to search for a rule on, and one to judge it on.

An object's null samples go to the two halves in turn, so the judge sees no object in a sample in which the search saw
it. The turn alternates from object to object. Dealing out whole samples would not do: a 3 v 3 design has only nine
different ones, which differ far more than a search could exploit, and supplied null scores may have just one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulemine.engines.tails.curve import TailCurve
from rulemine.rules.evidence import Evidence
from rulemine.stats.estimates import Z_90


@dataclass(frozen=True)
class Half:
    levels: Sequence[np.ndarray]  # for each null sample, [source, object]
    negatives: float  # the number of objects that this half stands for
    size: np.ndarray  # lengths of the combined ranking's top lists
    hits: np.ndarray  # for each, the objects of this half that score as high
    copies: float  # how many null samples share one regrouping, as a split and its mirror do

    @property
    def false(self) -> np.ndarray:
        """The false objects in each top list."""
        return self.hits * self.negatives / sum(sample.shape[1] for sample in self.levels)

    def evidence(self, data: np.ndarray, sources: Sequence[int] | None = None) -> Evidence:
        """`data[source, object]` against this half, for all sources or some."""
        rows = slice(None) if sources is None else list(sources)
        return Evidence.against_null(data[rows], [sample[rows] for sample in self.levels], self.negatives)

    def doubt(self, at: int) -> float:
        """By what factor the other half's count may exceed this one's, for one of the top lists: 19 times in 20."""
        return float(1 + Z_90 * np.sqrt(2 * self.copies / max(self.hits[at], 2 * self.copies)))


def halves(
    curve: TailCurve, combined: Sequence[np.ndarray], levels: Sequence[np.ndarray], regroupings: np.ndarray
) -> tuple[Half, Half]:
    """Deal the objects that the curve counted. Samples with one number in `regroupings` are dealt alike."""
    counted = [np.flatnonzero(~np.isnan(sample) if curve.counted is None else curve.counted) for sample in combined]
    copies = len(regroupings) / len(np.unique(regroupings))

    def half(side: int) -> Half:
        dealt = [objects[(side + number) % 2 :: 2] for objects, number in zip(counted, regroupings, strict=True)]
        scores = np.concatenate([sample[objects] for sample, objects in zip(combined, dealt, strict=True)])
        own = [sample[:, objects] for sample, objects in zip(levels, dealt, strict=True)]
        return Half(own, curve.negatives, curve.size, curve.reaching(scores), copies)

    return half(0), half(1)
