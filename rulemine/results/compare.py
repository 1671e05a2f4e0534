"""What changed between two runs."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from rulemine.errors import RulemineError
from rulemine.results.record import KEY, Record
from rulemine.rules.predicate import formula

_SHOWN = 20  # ids of each kind; the Comparison itself holds all


class Change(NamedTuple):
    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Comparison:
    """Ids are in the order of the run that lists them. `str` gives it all as text."""

    entered: list[str]
    left: list[str]
    stayed: list[str]
    new_objects: list[str]  # in the second run's data only
    gone_objects: list[str]
    spec: list[Change]
    data: list[Change]
    result: list[Change]  # the verdict, the rule and the version of rulemine

    def __str__(self) -> str:
        stayed, entered, left = len(self.stayed), len(self.entered), len(self.left)
        sizes = f"The list went from {stayed + left:,} to {stayed + entered:,}"
        lines = [f"{sizes}: {stayed:,} stayed, {entered:,} entered, {left:,} left."]
        lines += _ids("Entered", self.entered, self.new_objects, "new in the data")
        lines += _ids("Left", self.left, self.gone_objects, "no longer in the data")
        for title, changes in (("Rule", self.result), ("Spec", self.spec), ("Data", self.data)):
            lines += ["", title if changes else f"{title}: unchanged"]
            lines += [f"  {change.name}: {change.before} -> {change.after}" for change in changes]
        if self.new_objects or self.gone_objects:
            lines.append(f"  {len(self.new_objects):,} ids are new, and {len(self.gone_objects):,} are gone.")
        return "\n".join(lines)


def compare(first: Record, second: Record) -> Comparison:
    old, new = _identities(first, second)
    was, now = first.ranking["in_rule"] == 1, second.ranking["in_rule"] == 1
    earlier, later = first.ranking["id"], second.ranking["id"]
    return Comparison(
        entered=later[now & ~new.isin(old[was])].tolist(),
        left=earlier[was & ~old.isin(new[now])].tolist(),
        stayed=later[now & new.isin(old[was])].tolist(),
        new_objects=later[~new.isin(old)].tolist(),
        gone_objects=earlier[~old.isin(new)].tolist(),
        spec=_changes(*(dict(_keys(tomllib.loads(record.details.spec))) for record in (first, second))),
        data=_changes(_data(first), _data(second)),
        result=_changes(_result(first), _result(second)),
    )


def _identities(first: Record, second: Record) -> tuple[pd.Series, pd.Series]:
    """A result of an earlier release has no keys. Its row numbers mean the same rows only in the same file."""
    unkeyed = [record for record in (first, second) if KEY not in record.ranking]
    if not any(record.details.understood.get("id column", "").startswith("none;") for record in unkeyed):
        return first.identities, second.identities
    if _data_digest(first) != _data_digest(second):
        raise RulemineError(
            "The rows have no ids, the data differs, and one result is from an earlier release that knew rows only "
            "by their number. Run its spec again, and then compare."
        )
    return first.ranking["id"], second.ranking["id"]


def _data_digest(record: Record) -> str | None:
    path = tomllib.loads(record.details.spec)["data"].get("path", "DataFrame")
    return record.summary.inputs.get(str(path), record.summary.inputs.get("DataFrame"))


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    pairs = (Change(name, before.get(name, "none"), after.get(name, "none")) for name in {**before, **after})
    return [change for change in pairs if change.before != change.after]


def _keys(table: Mapping[str, object], within: str = "") -> Iterator[tuple[str, str]]:
    """The keys of a spec as users write them, such as `scorers[2].family`, with their values."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _keys(value, f"{within}{key}.")
        elif isinstance(value, list) and all(isinstance(entry, Mapping) for entry in value):
            for place, entry in enumerate(value, 1):
                yield from _keys(entry, f"{within}{key}[{place}].")
        else:
            yield within + key, str(value).lower() if isinstance(value, bool) else repr(value)


def _data(record: Record) -> dict[str, str]:
    files = {path: f"SHA-256 {digest[:8]}" for path, digest in record.summary.inputs.items()}
    return files | {"objects": f"{record.summary.objects:,}"}


def _result(record: Record) -> dict[str, str]:
    summary = record.summary
    facts = {"verdict": str(summary.verdict), "rulemine": summary.versions.get("rulemine", "none")}
    if summary.rule:
        facts |= {"basis": summary.rule.basis, "precision": f"{summary.rule.precision.estimate:.2f}"}
    return facts | {f"line {place}": formula([term]) for place, term in enumerate(record.terms, 1)}


def _ids(title: str, ids: list[str], by_data: list[str], why: str) -> list[str]:
    if not ids:
        return []
    marked = set(by_data)
    shown = [f"  {name} ({why})" if name in marked else f"  {name}" for name in ids[:_SHOWN]]
    more = [f"  and {len(ids) - _SHOWN:,} more"] if len(ids) > _SHOWN else []
    return ["", title, *shown, *more]
