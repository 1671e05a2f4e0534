"""The verdicts of `[review] files`, matched to the objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulemine.errors import RulemineError, listing
from rulemine.io.names import fold
from rulemine.notes import Note
from rulemine.results.labels import Labels, read_labels
from rulemine.results.review.keys import Draw, parse_key
from rulemine.results.review.matching import Finder
from rulemine.spec.files import locate

AT_RANDOM = "random"  # in a worksheet's column `drawn`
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


def read_verdicts(files: Sequence[str], folder: Path, ids: np.ndarray) -> Verdicts:
    finder, notes, inputs = Finder(ids.tolist()), [], {}
    given: dict[int, list[Verdict]] = {}
    for file in dict.fromkeys(files):
        labels = read_labels(locate(folder, file), "A file of verdicts")
        inputs[file] = labels.grid.sha256
        found = list(_matched(labels, file, finder))
        unknown = [name for name, verdict in zip(labels.ids, found, strict=True) if verdict is None]
        if not found:
            notes.append(Note("review_empty", f"{file} holds no verdict yet: its column 'positive' is empty."))
        elif unknown:
            text = f"{file} has ids that fit no object of the data, or several: {listing(unknown, _NAMED)}."
            notes.append(Note("review_ids", f"{text} Their verdicts were left out."))
        for verdict in filter(None, found):
            given.setdefault(verdict.position, []).append(verdict)
    if not given and (strange := [note.text for note in notes if note.code == "review_ids"]):
        raise RulemineError(f"No verdict can be used. {strange[0]} The data's ids are like {listing(ids[:3])}.")
    conflicts = {position: own for position, own in given.items() if len({v.positive for v in own}) > 1}
    if conflicts:
        notes.append(_conflict_note(conflicts, ids))
    # An object that was also picked for its score is no random one.
    agreed = [min(own, key=lambda v: v.at_random) for position, own in given.items() if position not in conflicts]
    return Verdicts(list(inputs), agreed, notes, inputs)


def _matched(labels: Labels, file: str, finder: Finder) -> Iterator[Verdict | None]:
    rows = zip(labels.ids, labels.positive.tolist(), labels.text("drawn"), labels.text("key"), strict=True)
    for name, positive, drawn, key_text in rows:
        key = parse_key(key_text)
        position, draw = finder.find(name, key), key.draw if key else None
        yield (
            None
            if position is None
            else Verdict(position, positive, file, bool(draw) or fold(drawn) == AT_RANDOM, draw)
        )


def _conflict_note(conflicts: dict[int, list[Verdict]], ids: np.ndarray) -> Note:
    files = sorted({verdict.file for own in conflicts.values() for verdict in own})
    named = listing(sorted(ids[list(conflicts)]), _NAMED)
    text = (
        f"There are conflicting verdicts on {named}, in {listing(files)}. They count as not reviewed until they agree."
    )
    return Note("review_conflict", text)
