"""The `key` of a worksheet's row, which survives a spreadsheet where an id may not."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd

OWN_COLUMNS = ("id", "positive", "note", "reason", "rank", "drawn", "key")  # of a worksheet
_KEY = re.compile(r"k([0-9a-f]{10})(?:-([0-9a-f]{6})-(\d{1,9}))?")


class Draw(NamedTuple):
    """The list that a random row was drawn from."""

    list_mark: str
    guiding: int  # how many verdicts, not counting random ones, its run had


class Key(NamedTuple):
    id_mark: str
    draw: Draw | None = None

    def __str__(self) -> str:
        return f"k{self.id_mark}" + (f"-{self.draw.list_mark}-{self.draw.guiding}" if self.draw else "")


def sheet_name(column: str) -> str:
    """What a worksheet calls a column of the data."""
    return f"{column} (data)" if column.strip().lower() in OWN_COLUMNS else column


def parse_key(text: str) -> Key | None:
    if not (found := _KEY.fullmatch(text.lower())):
        return None
    return Key(found[1], Draw(found[2], int(found[3])) if found[2] else None)


def id_mark(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:10]


def list_mark(ids: Iterable[str]) -> str:
    return id_mark("\n".join(sorted(ids)))[:6]


def random_order(ids: np.ndarray, seed: int) -> np.ndarray:
    """Positions in an order that has nothing to do with any score, and that a rerun repeats."""
    hashes = pd.util.hash_array(ids.astype(object), hash_key=id_mark(str(seed)).ljust(16), categorize=False)
    return np.argsort(hashes, kind="stable")
