"""The rows of the next worksheet, from a saved result."""

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError
from rulemine.notes import Note
from rulemine.results import queue
from rulemine.results.record import KEY, Record
from rulemine.review.keys import OWN_COLUMNS, Draw, Key, id_mark, list_mark, random_order, sheet_name
from rulemine.review.verdicts import AT_RANDOM

_NOT_VALUES = ("score", "in_rule", "terms", "confidence", "stability", "label", KEY)


def draw_worksheet(record: Record, size: int, at_random: bool) -> tuple[pd.DataFrame, list[Note]]:
    """The worksheet, and what it falls short in."""
    if not 1 <= size <= queue.LENGTH:
        raise RulemineError(f"A worksheet holds from 1 to {queue.LENGTH} rows, not {size}.")
    ranking, review = record.ranking, record.details.review
    unreviewed = ranking[ranking["label"].isna()] if review else ranking
    waiting = _at_random(record, unreviewed) if at_random else _guided(record, unreviewed)
    rows = waiting.head(size).reset_index(drop=True)
    if rows.empty:
        raise RulemineError(f"Every object{' on the list' if at_random else ''} has been reviewed.")
    draw = None
    if at_random:
        draw = Draw(list_mark(record.identities[ranking["in_rule"] == 1]), review.guiding if review else 0)
        drawn = np.full(len(rows), AT_RANDOM)
    else:
        drawn = np.where(rows["id"].isin(unreviewed["id"].head(size)), "top", "varied")
    reasons = rows["reason"].fillna("") if queue.FILE in record.tables else ""
    sheet = pd.DataFrame({"id": rows["id"], "positive": "", "note": "", "reason": reasons})
    keys = [str(Key(id_mark(name), draw)) for name in rows[record.identities.name]]
    sheet = pd.concat([sheet, _values(record, rows)], axis=1).assign(rank=rows["rank"], drawn=drawn, key=keys)
    return sheet, _shortfalls(record, len(rows), size, at_random)


def _guided(record: Record, unreviewed: pd.DataFrame) -> pd.DataFrame:
    if queue.FILE not in record.tables:  # the first release wrote none
        return unreviewed
    turns = record.tables[queue.FILE].dropna(subset="turn").sort_values("turn")
    return turns[["id"]].merge(unreviewed, on="id")


def _at_random(record: Record, unreviewed: pd.DataFrame) -> pd.DataFrame:
    if record.summary.rule is None:
        raise RulemineError("The run found no rule, so there is no list to draw from at random.")
    listed = unreviewed[unreviewed["in_rule"] == 1]
    return listed.iloc[random_order(listed[record.identities.name].to_numpy(), record.spec.seed)]


def _values(record: Record, rows: pd.DataFrame) -> pd.DataFrame:
    """The annotations and measurements of ranking.csv, then the raw columns."""
    stored = record.tables.get(queue.FILE, rows[["id"]])
    raw = rows[["id"]].merge(stored, on="id", how="left").filter(regex=f"^{queue.VALUE}")
    columns = {
        name.removeprefix("annotation:").removeprefix("column:"): rows[name]
        for name in rows.columns
        if name not in (*OWN_COLUMNS, *_NOT_VALUES)
        and not name.startswith(("scorer:", "present:"))
        and not (name.startswith("column:") and len(raw.columns))
    }
    columns |= {name.removeprefix(queue.VALUE): raw[name] for name in raw.columns}
    return pd.DataFrame({sheet_name(name): cells for name, cells in columns.items()})


def _shortfalls(record: Record, drawn: int, size: int, at_random: bool) -> list[Note]:
    notes = list(record.edits)
    if drawn < size:
        notes.append(Note("short", f"Only {drawn:,} of the {size:,} rows asked for are left to review."))
    if at_random and record.spec.rule.max_per_entity:
        notes.append(Note("uncapped", "rule.max_per_entity does not apply to a random draw, which it would bias."))
    if queue.FILE not in record.tables:
        text = "This result is from an earlier release, so the worksheet has no reasons and few values. Run it again."
        notes.append(Note("no_queue", text))
    return notes
