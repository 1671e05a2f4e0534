"""An experiment in its reader's terms."""

import numpy as np
import pandas as pd

from rulemine.kinds.conditions.picture import ConditionsPicture
from rulemine.limits import NOTICEABLE_WIDENING
from rulemine.report.pieces import Block, Column, Figures, Nothing, Table
from rulemine.report.wording import counted, fold, joined, number
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate

_NAMED = 3  # conditions fit in one sentence
_TOP_MEANS, _MEANS = 5, 12  # columns of means fit across page 1, and across the table of objects


class ConditionsWords(Words):
    action = "Follow up"
    picture: ConditionsPicture

    @property
    def conditions(self) -> list[str]:
        return [condition.name for condition in self.picture.conditions]

    @property
    def between(self) -> str:
        return joined(self.conditions) if len(self.conditions) <= _NAMED else f"the {len(self.conditions)} conditions"

    def found(self, size: int) -> str:
        return f"{'stands' if size == 1 else 'stand'} out as different between {self.between}"

    def nothing(self) -> Nothing:
        opening = f"Among {self.count(self.summary.objects)}, no difference between {self.between} stands out from"
        if self.summary.null.widening > NOTICEABLE_WIDENING:
            return Nothing(
                "nothing beyond the background",
                f"{opening} the variation that affects them all.",
                "That variation may be a batch effect or many small real changes, so ranking.csv is at most a hint.",
            )
        return super().nothing()._replace(headline=f"{opening} chance.")

    def compared(self) -> str:
        groups = self.picture.conditions
        sizes = [group.samples for group in groups]
        each = joined([f"{group.samples} of {group.name}" for group in groups])
        if len(groups) > _NAMED:
            span = str(sizes[0]) if len(set(sizes)) == 1 else f"{min(sizes)} to {max(sizes)}"
            each = f"{span} in each of {len(groups)} conditions"
        if self.picture.blocks:
            each += f", in {counted(self.picture.blocks, 'block')} (pairs or batches)"
        objects = self.count(self.summary.objects)
        return f"{objects} in {sum(sizes):,} samples: {each}. Changes are relative to {self.conditions[0]}."

    def chance(self) -> str:
        if self.summary.null.widening > 1:
            return f"{super().chance()}, allowing for the variation that affects all {self.many}"
        return super().chance()

    def measures(self) -> tuple[str, str]:
        return "of the list is probably real", "of the detectable differences are on the list"

    def limits(self) -> list[str]:
        if not self.rule:
            return [
                "This does not prove that there is nothing to find. Differences may be too small to see with these "
                "samples."
            ]
        text = (
            "A difference is not proof of a cause: anything else that differs between the groups of samples, such as "
            "a batch, shows in the same way. Differences too small to detect are not counted as missed."
        )
        if self.result.spec.data.values == "log":
            text += " Fold changes take the file’s values to be log2."
        return [text]

    def advice(self) -> list[str]:
        if self.rule and not self.of_ranking:
            return ["More samples per condition usually help."]
        return [
            "Check the sample map under “The data” for a mislabelled or outlying sample.",
            "If samples were paired or handled in batches, declare these as blocks.",
            "Add samples: small differences need more of them to show.",
        ]

    def test(self, predicate: Predicate) -> str:
        text = super().test(predicate)
        if predicate.source.startswith("column:") and predicate.op in (">=", "<="):
            rising = predicate.op == ">="
            if size := fold(predicate.value if rising else -predicate.value):
                text += f" (a {'rise' if rising else 'fall'} of at least {size})"
        return text

    def quantity(self, predicate: Predicate) -> str:
        return f"the log2 change from {self.conditions[0]} to {predicate.name.partition(':')[2] or self.conditions[1]}"

    def remark(self, line: int) -> str:
        changes, (_, other, *more) = self.picture.changes[line], self.conditions
        sentences = [] if more else [f"Higher in {other}: {changes.up:,}; lower: {changes.down:,}."]
        if changes.unmeasured:
            sentences.append(f"With values in one condition only: {changes.unmeasured:,}.")
        if least := fold(changes.least or 0):
            typical = fold(changes.typical or 0)
            where = " from their lowest condition to their highest" if more else ""
            half = f", and half of them at least {typical}" if typical not in ("", least) else ""
            sentences.append(f"{'The others' if changes.unmeasured else 'All'} change at least {least}{where}{half}.")
        return " ".join(sentences)

    def companion(self) -> Column | None:
        if "log2_change" not in self.result.ranking:
            return None
        changes = self.result.ranking["log2_change"]
        return Column(f"log2 change to {self.conditions[1]}", changes, source="column:log2_change")

    def measured(self, row: pd.Series) -> list[str]:
        lines = []
        for place, condition in enumerate(self.picture.conditions):
            name = condition.name
            text = f"{name}: mean {number(row[f'mean:{name}'])}, with a value in {row[f'present:{name}']} of "
            text += counted(condition.samples, "sample")
            change = row.get(f"log2_change:{name}", row.get("log2_change", np.nan))
            if place and not pd.isna(change):
                text += f"; log2 change from {self.conditions[0]} {change:+.3g}"
                if size := fold(abs(change)):
                    text += f" ({size} {'up' if change > 0 else 'down'})"
            lines.append(text)
        return lines

    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        return [*self._means(rows, _TOP_MEANS), *self._change(rows)]

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        return [*self._direction(rows), *self._change(rows), *self._means(rows, _MEANS)]

    def figures(self, names: list[str]) -> Figures:
        from rulemine.report.figures import measurements

        first, heat = measurements.top_values(self, names), measurements.heat_map(self, names)
        return Figures(first, [heat], measurements.sample_map(self))

    def about_data(self) -> list[Block]:
        groups = self.picture.conditions
        samples, gaps = pd.Series([group.samples for group in groups]), pd.Series([group.gaps for group in groups])
        columns = [
            Column("Condition", pd.Series(self.conditions), "text"),
            Column("Samples", samples),
            Column("Empty cells", gaps),
            Column("Share empty", gaps / samples / self.summary.objects, "share"),
        ]
        return [Table(columns)]

    def _means(self, rows: pd.DataFrame, room: int) -> list[Column]:
        """Of as many conditions as there is room for, from the first to the last."""
        places = np.unique(np.linspace(0, len(self.conditions) - 1, room).round().astype(int))
        names = [self.conditions[place] for place in places]
        return [Column(f"Mean {name}", rows[f"mean:{name}"]) for name in names]

    def _change(self, rows: pd.DataFrame) -> list[Column]:
        if "log2_change" not in rows:
            return []
        meaning = "is measured after preparation: 1 is a doubling and −1 a halving. Means are of the file’s own values."
        return [Column("log2 change", rows["log2_change"], source="column:log2_change", meaning=meaning)]

    def _direction(self, rows: pd.DataFrame) -> list[Column]:
        if "log2_change" not in rows:
            return []
        higher = np.sign(rows["log2_change"]).map({1: self.conditions[1], -1: self.conditions[0]})
        return [Column("Higher in", higher, "text", choice=True)]
