"""Which scorers make the ranking, with what weight, and why; and the steps that the ways of selecting share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rulemine.ensemble.survey import Survey
from rulemine.notes import Note
from rulemine.pool.scorer import Scorer

_NEAR_COPY = 0.7  # the a priori agreement, relative to that of exact copies, from which scorers share a weight
_MOST_COPIES = 3  # of one group that are kept: a few average out their sampling errors, and more only cost time
_FEWEST_ILLUSTRATED, _MOST_ILLUSTRATED = 2, 4  # scorers: one pair at least, and no more pairs than a figure can show


@dataclass(frozen=True)
class Selection:
    weights: np.ndarray  # they sum to 1; a dropped scorer has none
    reasons: list[Note]  # scorers.csv puts "kept" or "dropped" in front
    leaders: list[int]  # the best of each group of near-copies, best first
    # A scorer for the positives that the others put last, such as falls beside rises. It has no weight: an object
    # takes the better of its two places, after `handicap` has been subtracted from the complement's normal quantile.
    complement: int | None = None
    handicap: float | None = None

    @property
    def kept(self) -> np.ndarray:
        """The selected scorers, heaviest first and the complement last."""
        weighted = np.argsort(-self.weights, kind="stable")[: np.count_nonzero(self.weights)]
        return weighted if self.complement is None else np.r_[weighted, self.complement]

    @property
    def illustrated(self) -> list[int]:
        """A few scorers, as unlike as there are, to draw overlap curves of."""
        count = max(_FEWEST_ILLUSTRATED, min(len(self.leaders), _MOST_ILLUSTRATED))
        return list(dict.fromkeys([*self.leaders, *self.kept.tolist()]))[:count]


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


def near_copies(survey: Survey, merit: np.ndarray, alike: float = _NEAR_COPY) -> dict[int, list[int]]:
    """In order of merit, each scorer joins the first leader that it nearly copies, or leads a group of its own."""
    own = np.diag(survey.a_priori)
    groups: dict[int, list[int]] = {}
    for i in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)].tolist():
        copied = (j for j in groups if survey.a_priori[i, j] >= alike * max(own[i], own[j]))
        groups.setdefault(next(copied, i), []).append(i)
    return groups


def share_weights(
    survey: Survey, pool: Sequence[Scorer], merit: np.ndarray, reasons: list[Note], most: int, alike: float = _NEAR_COPY
) -> Selection:
    """A group of near-copies has its leader's weight in all, so that repeating a scorer gains it nothing."""
    groups, weights = near_copies(survey, merit, alike), np.zeros(len(pool))
    for place, (leader, members) in enumerate(groups.items()):
        kept = members[:_MOST_COPIES] if place < most else []
        weights[kept] = merit[leader] * merit[kept] / (merit[kept].sum() or 1)
        for i in members[len(kept) :]:
            if kept:
                reasons[i] = Note("near_copy", f"a near-copy of {pool[leader].name}")
            else:
                reasons[i] = Note("outranked", f"{most} other groups rank higher")
        for i in kept[1:]:
            reasons[i] = reasons[i]._replace(text=f"{reasons[i].text}; shares the weight of {pool[leader].name}")
    return Selection(weights / weights.sum(), reasons, list(groups)[:most])
