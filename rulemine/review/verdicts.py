"""The verdicts of `[review] files`, matched to the objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.errors import RulemineError, listing
from rulemine.io.names import fold
from rulemine.notes import Note
from rulemine.review.keys import Draw, parse_key
from rulemine.review.labels import Labels, read_labels
from rulemine.review.matching import Finder
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate, public_names

AT_RANDOM = "random"  # in a worksheet's column `drawn`
_NEEDS_CONTENT = (
    "The data has no ids of its own, and a row's number changes with the export. So a verdict needs the worksheet's "
    "column 'key' or the row's values; or set data.id."
)
_NAMED = 20  # ids in a warning


@dataclass(frozen=True)
class Verdict:
    position: int  # of the object
    positive: bool
    file: str
    at_random: bool
    draw: Draw | None  # None for a sample that the user drew


@dataclass(frozen=True)
class Verdicts:
    """At most one for each object, in the order of the files."""

    files: Sequence[str]
    all: Sequence[Verdict]
    notes: Sequence[Note]
    inputs: dict[str, str]
    unanswered: dict[str, int]  # rows of each file

    @property
    def guiding(self) -> int:
        return sum(not verdict.at_random for verdict in self.all)

    @property
    def held_out(self) -> list[Verdict]:
        """The random ones, which teach nothing so that they can measure. Later verdicts outdate their list."""
        guiding = self.guiding
        return [v for v in self.all if v.at_random and (v.draw is None or v.draw.guiding == guiding)]

    def teaching(self, positive: bool) -> np.ndarray:
        """The positions of the objects with this answer that the run learns from."""
        held_out = set(self.held_out)
        return np.sort(np.array([v.position for v in self.all if v.positive == positive and v not in held_out], int))


def read_verdicts(spec: Spec, folder: Path, data: Dataset) -> Verdicts | None:
    if not spec.review or not spec.review.files:
        return None
    finder, names, ids = Finder(data), public_names(spec, folder), data.ids
    notes, inputs, unanswered = [], {}, {}
    given: dict[int, list[Verdict]] = {}
    for written in dict.fromkeys(spec.review.files):
        labels, file = read_labels(locate(folder, written), "A file of verdicts"), names[written]
        inputs[written], unanswered[file] = labels.grid.sha256, labels.unanswered
        found = list(_matched(labels, file, finder))
        unknown = [name for name, verdict in zip(labels.ids, found, strict=True) if verdict is None]
        if not found:
            notes.append(Note("review_empty", f"{file} holds no verdict yet: its column 'positive' is empty."))
        elif unknown:
            text = f"{file} has rows that fit no object of the data, or several: {listing(unknown, _NAMED)}."
            notes.append(Note("review_ids", f"{text} Their verdicts were left out."))
        for verdict in filter(None, found):
            given.setdefault(verdict.position, []).append(verdict)
    if not given and (strange := [note.text for note in notes if note.code == "review_ids"]):
        advice = f"The data's ids are like {listing(ids[:3])}." if data.keys is None else _NEEDS_CONTENT
        raise RulemineError(f"No verdict can be used. {strange[0]} {advice}")
    conflicts = {position: own for position, own in given.items() if len({v.positive for v in own}) > 1}
    if conflicts:
        notes.append(_conflict_note(conflicts, ids))
    # An object that was also picked for its score is no random one.
    agreed = [min(own, key=lambda v: v.at_random) for position, own in given.items() if position not in conflicts]
    return Verdicts(list(unanswered), agreed, notes, inputs, unanswered)


def _matched(labels: Labels, file: str, finder: Finder) -> Iterator[Verdict | None]:
    keys = [parse_key(text) for text in labels.text("key")]
    rows = zip(finder.find_all(labels, keys), labels.positive.tolist(), labels.text("drawn"), keys, strict=True)
    for position, positive, drawn, key in rows:
        draw = key.draw if key else None
        at_random = bool(draw) or fold(drawn) == AT_RANDOM
        yield None if position is None else Verdict(position, positive, file, at_random, draw)


def _conflict_note(conflicts: dict[int, list[Verdict]], ids: np.ndarray) -> Note:
    files = sorted({verdict.file for own in conflicts.values() for verdict in own})
    named = listing(sorted(ids[list(conflicts)]), _NAMED)
    text = (
        f"There are conflicting verdicts on {named}, in {listing(files)}. They count as not reviewed until they agree."
    )
    return Note("review_conflict", text)
