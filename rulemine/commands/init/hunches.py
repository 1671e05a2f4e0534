"""A few hunches in a table's own columns, as comments at the end of its first spec."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

import pandas as pd

from rulemine.commands.init.lines import Part, comment, quoted, toml
from rulemine.data import codes
from rulemine.data.columns import is_date
from rulemine.data.dates import ISO, read_dates
from rulemine.data.fields import field_of
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.spec.data import DataSpec

_USER = frozenset({"by", "user", "username", "poster", "preparer", "clerk", "operator", "usnam", "approver"})
_MONEY = frozenset({"amount", "amt", "total", "value", "cost", "price"})
_CLOCKS = ("", " %H:%M", " %H:%M:%S")  # by the colons in a cell
_LOOKED_AT, _MOST_COLUMNS = 20_000, 100  # enough to choose among
_LEAST_GROUP = 10  # rows for each value of a column, on average, for its groups to have a usual
_LEAST_VALUES = 10  # of a measure; fewer are grades or flags
_MOST_HUNCHES = 5  # that a reader takes in at once


def hunch_part(grid: Grid, data: DataSpec, roles: Mapping[str, str], unused: Collection[str | None]) -> Part:
    """`data` holds the keys that are proposed so far, and `roles` those of `[ledger]`, if there is one."""
    types, dates = _types(grid, data, roles, unused)
    grid = grid.take(slice(_LOOKED_AT))
    counts = {name: len(pd.unique(grid.columns[name])) for name in types}
    naming = [name for name in types if types[name] in ("text", "boolean") or codes.named_as_code(name)]
    groups = [name for name in naming if 1 < counts[name] <= len(grid) / _LEAST_GROUP]
    measures = [n for n in types if types[n] == "number" and n not in naming and counts[n] >= _LEAST_VALUES]
    measures.sort(key=lambda name: (name != roles.get("amount"), _MONEY.isdisjoint(codes.words(name))))
    blocks = list(_hunches(types, groups, measures, roles))[:_MOST_HUNCHES]
    if not blocks:
        return Part()
    effect = "beside the audit tests" if roles else "in place of the search for outliers"
    lines = ["", comment(f"Hunches to start from. Without the # they score the rows {effect}.")]
    lines += ["# [[scorers]]", '# family = "default"', "#"] if roles else []
    for name, says, score in blocks:
        keys = {"family": "expression", "name": name, "says": says, "score": score}
        lines += ["# [[scorers]]", *(comment(f"{key} = {toml(text)}") for key, text in keys.items()), "#"]
    return Part([f"dates = {toml(dates)}  # for hunches"] if dates else [], last=lines[:-1])


def _types(
    grid: Grid, data: DataSpec, roles: Mapping[str, str], unused: Collection[str | None]
) -> tuple[dict[str, str], dict[str, str]]:
    """What expressions see in each column, and the format that they need to see one as dates."""
    types, dates = dict[str, str](), dict[str, str]()
    for name in [name for name in grid.columns if name not in unused][:_MOST_COLUMNS]:
        with suppress(RulemineError):  # such as dates that could be read in two ways
            kind: str = field_of(data, grid, name).type
            dated = name == roles.get("date") or (kind == "text" and is_date(grid.text(name)[0]))
            if dated or kind in ("date", "timestamp"):
                form = read_dates(grid, name, (), None).format
                if kind in ("text", "number"):
                    if dates or (roles and name != roles.get("date")):
                        continue
                    timed = min(grid.text(name)[0].count(":"), len(_CLOCKS) - 1)
                    kind = "timestamp" if timed else "date"
                    dates[name] = ("%Y-%m-%d" if form == ISO else form) + _CLOCKS[timed]
            types[name] = kind
    return types, dates


def _hunches(
    types: Mapping[str, str], groups: list[str], measures: list[str], roles: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    """Each one's name, words and expression. None repeats an audit test."""
    users = [name for name in groups if not _USER.isdisjoint(codes.words(name))]
    others = sorted(
        (name for name in groups if name not in (*users, roles.get("date"), roles.get("currency"))),
        key=lambda name: (name != roles.get("peers"), name != roles.get("entity")),
    )
    within = users[:1] if roles else [*others, *users][:1]
    for place, name in enumerate(measures[: 1 if roles else 2]):
        own, by = quoted(name), [*within, *filter(None, [roles.get("currency")])]
        if within and not place:
            over = f"OVER (PARTITION BY {', '.join(map(quoted, by))})"
            yield "large", f"{name} is large for its {within[0]}", f"({own} - median({own}) {over}) / mad({own}) {over}"
        elif not roles:
            yield f"far_{place + 1}", f"{name} is far from the usual", f"abs({own} - median({own}) OVER ())"
    if clock := next((name for name in types if types[name] in ("time", "timestamp")), None):
        yield "at_night", f"its {clock} is outside office hours", f"hour({quoted(clock)}) NOT BETWEEN 7 AND 19"
    days = [name for name in types if types[name] in ("date", "timestamp")]
    if day := roles["date"] if roles.get("date") in days else next(iter(days), None):
        yield "weekend", f"its {day} is on a weekend", f"isodow({quoted(day)}) >= 6"
    if len(pair := [*users[:1], *others][:2]) == 2:
        one, other = map(quoted, pair)
        score = f"count(*) OVER (PARTITION BY {one}) / count(*) OVER (PARTITION BY {one}, {other})"
        yield "unusual_pair", f"its {pair[0]} seldom goes with its {pair[1]}", score
    if rare := next(iter([*users, *others]), None):
        yield "rare", f"its {rare} is seldom seen", f"-count(*) OVER (PARTITION BY {quoted(rare)})"
