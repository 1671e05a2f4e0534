"""Which scorers make the ranking, with what weight, and why; and the steps that the ways of selecting share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rulemine.notes import Note
from rulemine.nulls.survey import Survey

_NEAR_COPY = 0.7  # the a priori agreement, relative to that of exact copies, from which scorers share a weight
# Of the best scorer's merit, for one that nobody bears out, and for such a one that the user declares. Good hunches
# often catch different schemes, so they need not agree; on real ones any lower floor ranked worse.
FLOOR, DECLARED_FLOOR = 0.25, 0.5


@dataclass(frozen=True)
class Selection:
    """Arrays and lists are over the pool."""

    weights: np.ndarray  # a dropped scorer has none
    reasons: list[Note]  # scorers.csv puts "kept" or "dropped" in front
    beyond_chance: bool | None = None  # where the scorers were chosen by their own tails: whether those beat the null

    @property
    def shares(self) -> np.ndarray:
        """The weights as the results show them, with a sum of 1."""
        return np.asarray(self.weights / self.weights.sum())

    @property
    def kept(self) -> np.ndarray:
        """The selected scorers, heaviest first."""
        return np.argsort(-self.weights, kind="stable")[: np.count_nonzero(self.weights)]


def first_reasons(cases: Sequence[tuple[np.ndarray, Note]], otherwise: Note) -> list[Note]:
    """For each scorer, the note of the first case whose mask holds it."""
    masks, notes = zip(*cases, strict=True)
    return [next(compress(notes, holding), otherwise) for holding in zip(*masks, strict=True)]


def or_best(kept: np.ndarray, merit: np.ndarray, reasons: list[Note]) -> np.ndarray:
    """There is a ranking whatever the verdict, so one scorer always stays."""
    if kept.any():
        return kept.copy()
    reasons[np.argmax(merit)] = Note("only_to_order", "no scorer stands out from chance, so it only orders the objects")
    return np.arange(len(kept)) == np.argmax(merit)


def near_copies(survey: Survey, merit: np.ndarray) -> dict[int, list[int]]:
    """In order of merit, each scorer joins the first leader that it nearly copies, or leads a group of its own."""
    own = np.diag(survey.a_priori)
    groups: dict[int, list[int]] = {}
    for i in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)].tolist():
        copied = (j for j in groups if survey.a_priori[i, j] >= _NEAR_COPY * max(own[i], own[j]))
        groups.setdefault(next(copied, i), []).append(i)
    return groups
