"""What may leave the analyst's machine: which rows a report shows, and which parts of a stored file hold rows.

People commit rule.json and pass it on, so it holds no row of the data, and nor does ranker.json. What they need of the
rows lies in one file beside them, which says what it is.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import JsonValue

from rulemine.errors import RulemineError
from rulemine.io.stored import Content, parse_stored
from rulemine.spec.model import Spec

HISTORY_FILE = "history.json.gz"
_FORMAT = 1
_ABOUT = "Rows of the data, which rule.json and ranker.json compare new rows with. Share it as you would the data."
_REFERENCE = "needs"  # the key that names the file of rows
NEXT_ROWS = 200  # off the list, in a report: enough to see what just missed it


@dataclass(frozen=True)
class Parted:
    """The content of a stored file, with the keys that hold rows set apart."""

    public: Content
    rows: Content | None = None  # None if it needs none, or if they were not found

    @classmethod
    def of(cls, content: Content, private: Collection[str]) -> Self:
        rows = {key: value for key, value in content.items() if key in private and value}
        if not rows:
            return cls(content)
        reference: JsonValue = {"file": HISTORY_FILE, "keys": list(rows), "sha256": _digest(rows)}
        public = {key: value for key, value in content.items() if key not in rows}
        return cls(public | {_REFERENCE: reference}, rows)

    @classmethod
    def found(cls, public: Content, folder: Path) -> Self:
        """A stored file's content, with its rows if the folder has them."""
        reference = public.get(_REFERENCE)
        if not isinstance(reference, dict) or not (folder / HISTORY_FILE).is_file():
            return cls(public)
        rows = read_packed(folder / HISTORY_FILE, _FORMAT, "Run the spec again.").get(str(reference.get("sha256")))
        return cls(public, rows if isinstance(rows, dict) else None)

    @property
    def complete(self) -> bool:
        return self.rows is not None or _REFERENCE not in self.public

    def whole(self, name: str) -> Content:
        """All of the content. `name` is the file's, for the refusal."""
        if not self.complete:
            raise RulemineError(
                f"{name} compares new rows with rows of its run, so it needs that run's {HISTORY_FILE} in its folder. "
                "Copy it there, or run the spec again."
            )
        return {key: value for key, value in self.public.items() if key != _REFERENCE} | dict(self.rows or {})


def history_bytes(files: Sequence[Parted]) -> bytes | None:
    """The file of rows for these stored files; None if they need none."""
    parts = {}
    for file in files:
        if file.rows is not None and isinstance(reference := file.public[_REFERENCE], dict):
            parts[reference["sha256"]] = file.rows
    if not parts:
        return None
    text = json.dumps({"format": _FORMAT, "about": _ABOUT, **parts}, allow_nan=False)
    return gzip.compress(text.encode(), compresslevel=1, mtime=0)


def shown_rows(spec: Spec, ranking: pd.DataFrame, cited: Mapping[str, Sequence[str]]) -> np.ndarray:
    """The positions in the ranking that a report may hold: the list first, and then by rank.

    Genes and the like are public, and are looked up. A table's rows are about people and money, so its report holds
    the list, the rows just below it, and those that their reasons cite.
    """
    order = np.argsort(-ranking["in_rule"].to_numpy(), kind="stable")
    if (spec.report.rows or ("listed" if spec.data.kind == "table" else "all")) == "all":
        return order
    spoken_of = int(ranking["in_rule"].sum()) + NEXT_ROWS
    first, rest = order[:spoken_of], order[spoken_of:]
    counterparts = {other for name in ranking["id"].iloc[first] for other in cited.get(name, ())}
    return np.r_[first, rest[ranking["id"].iloc[rest].isin(counterparts)]]


def _digest(rows: Content) -> str:
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


def read_packed(path: Path, newest: int, advice: str) -> Content:
    try:
        return parse_stored(gzip.decompress(path.read_bytes()), path, newest)
    except (OSError, EOFError, zlib.error) as error:
        raise RulemineError(f"{path} is damaged: {error}. {advice}") from None
