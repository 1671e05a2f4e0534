"""What `apply --remember` carries from one month to the next. No run replaces or removes this file."""

import gzip
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from rulemine.data.stored import StoredGrid
from rulemine.io.grid import Grid
from rulemine.io.stored import Stored, checking
from rulemine.results.folder import writing_file
from rulemine.results.sharing import read_packed

FILE = "remembered.json.gz"
_FORMAT = 1
_ABOUT = "Rows that `rulemine apply --remember` was given, and verdicts on them. Share it as you would the data."


class _StoredMemory(Stored):
    format: int
    about: str
    batches: list[StoredGrid]
    verdicts: dict[str, bool]
    workbooks: list[str]


@dataclass(frozen=True)
class Memory:
    batches: tuple[Grid, ...] = ()  # the rows that were new in each file, oldest first
    verdicts: Mapping[str, bool] = field(default_factory=dict)  # by the key of a workbook's row
    workbooks: tuple[str, ...] = ()  # that `apply` wrote and a reviewer may since have filled, relative to the folder

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        if folder is None or not (path := folder / FILE).is_file():
            return cls()
        with checking(path):
            stored = _StoredMemory.model_validate(read_packed(path, _FORMAT, "Remove it, and give the months again."))
            return cls(tuple(batch.grid() for batch in stored.batches), stored.verdicts, tuple(stored.workbooks))

    def save(self, folder: Path) -> None:
        """The caller holds the folder's lock, from before it loaded the memory."""
        stored = _StoredMemory(
            format=_FORMAT,
            about=_ABOUT,
            batches=list(map(StoredGrid.describing, self.batches)),
            verdicts=dict(self.verdicts),
            workbooks=list(self.workbooks),
        )
        with writing_file(folder / FILE, may_replace=lambda _: True) as staged:
            staged.write_bytes(gzip.compress(json.dumps(stored.content()).encode(), compresslevel=1, mtime=0))
