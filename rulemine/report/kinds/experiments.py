"""An experiment in its reader's terms."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.kinds.experiments.picture import ConditionsPicture, Question
from rulemine.limits import NOTICEABLE_WIDENING
from rulemine.report.kinds.design import design_table, named, question_of, samples_in_words
from rulemine.report.pieces import Block, Column, Figures, Nothing, Part
from rulemine.report.wording import ALMOST_ALL, counted, fold, joined, number, percent
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate, number_text

_TOP_MEANS, _MEANS = 5, 12  # columns of means fit across page 1, and across the table of objects
_WHOLE_MEANS = 1e4  # from here on, as with intensities, decimals would only widen the column
_NAMED_LEVELS = 6  # fit in a headline
_PATTERN, _CLEARLY = "scorer:pattern(", "are most clearly "


class ConditionsWords(Words):
    action = "Follow up"
    picture: ConditionsPicture

    @property
    def conditions(self) -> list[str]:
        return [condition.name for condition in self.picture.conditions]

    @property
    def question(self) -> Question:
        return question_of(self.picture)

    @property
    def between(self) -> str:
        return named(self.conditions[: self.question.compared])

    def found(self, size: int) -> str:
        if self.question.kind == "interaction":
            return f"{'responds' if size == 1 else 'respond'} differently to {self._cause} {self._where}"
        how = "different" if self.question.kind == "groups" else "changing"
        return f"{'stands' if size == 1 else 'stand'} out as {how} {self._subject}"

    def nothing(self) -> Nothing:
        what = "change" if self.question.kind == "slope" else "difference"
        opening = f"Among {self.count(self.summary.objects)}, no {what} {self._subject}"
        if self.summary.null.widening > NOTICEABLE_WIDENING:
            return Nothing(
                "nothing beyond the background",
                f"{opening} stands out from the variation that affects them all.",
                "That variation may be a batch effect or many small real changes, so ranking.csv is at most a hint.",
            )
        size = f" of {self._least} or more" if self._least else ""
        return super().nothing()._replace(headline=f"{opening}{size} stands out from chance.")

    def compared(self) -> str:
        return f"{self.count(self.summary.objects)} in {samples_in_words(self.picture)}"

    def chance(self) -> str:
        text = super().chance()
        if self.summary.null.widening > 1:
            text += f", allowing for the variation that affects all {self.many}"
        if self._least:
            text += f"; a real change below {self._least} counts as chance too"
        return text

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
        tips = [
            "Check the sample map under “The data” for a mislabelled or outlying sample.",
            "Give pairs as design.block, and batches or other known differences as design.adjust.",
            "Add samples: small differences need more of them to show.",
        ]
        if self._least:
            tips.append(f"If changes below {self._least} matter, set design.min_change = 1.")
        return tips

    def highlights(self) -> list[str]:
        if not self.picture.patterns or self._by_pattern:
            return []
        first = self.picture.patterns[0]
        return [f"The commonest pattern, with {self.count(first.size)}: {first.words}."]

    def after_plan(self) -> str:
        if not self._by_pattern:
            return super().after_plan()
        return "This rule has a line for each pattern in its place, and each test weighs size and evidence together."

    def test(self, predicate: Predicate) -> str:
        if predicate.source.startswith(_PATTERN):
            words = self.details.descriptions.get(predicate.name, "")
            if words.startswith(_CLEARLY):
                return f"{words.removeprefix(_CLEARLY)} (the {predicate.top:,} clearest)"
        text = super().test(predicate)
        if predicate.source == "scorer:moderated_t":
            text += f" (t at least {number_text(predicate.value)})"
        if predicate.source.startswith("column:") and predicate.op in (">=", "<="):
            rising = predicate.op == ">="
            if size := fold(predicate.value if rising else -predicate.value):
                text += f" (a {'rise' if rising else 'fall'} of at least {size})"
        return text

    def quantity(self, predicate: Predicate) -> str:
        return f"the log2 change {self._comparison(predicate.name.partition(':')[2] or self.question.comparisons[0])}"

    def remark(self, line: int) -> str:
        changes, several = self.picture.changes[line], len(self.question.comparisons) > 1
        rising, falling = self._directions
        sentences = [] if several else [f"{rising}: {changes.up:,}. {falling}: {changes.down:,}."]
        counts = self.details.terms[line]
        if several and counts.false is not None and self.basis == "null":
            share = percent(min(1 - counts.false / counts.size, ALMOST_ALL))
            sentences.append(f"An estimated {share} of them really change.")
        if changes.unmeasured:
            sentences.append(f"Not detected on one side, so without a measured change: {changes.unmeasured:,}.")
        if least := fold(changes.least or 0):
            typical = fold(changes.typical or 0)
            where = " between two conditions" if several and self.question.kind == "groups" else ""
            half = f", and half of them at least {typical}" if typical not in ("", least) else ""
            sentences.append(f"{'The others' if changes.unmeasured else 'All'} change at least {least}{where}{half}.")
        return " ".join(sentences)

    def companion(self) -> Column | None:
        if "log2_change" not in self.result.ranking:
            return None
        title = f"log2 change to {self.conditions[1]}" if self.question.kind == "groups" else "log2 change"
        return Column(title, self.result.ranking["log2_change"], source="column:log2_change")

    def measured(self, row: pd.Series) -> list[str]:
        lines = [
            f"{group.name}: mean {number(row[f'mean:{group.name}'])}, with a value in {row[f'present:{group.name}']} "
            f"of {counted(group.samples, 'sample')}"
            for group in self.picture.conditions
            if self.question.slope is None
        ]
        for name in self.question.comparisons:
            change = row.get(f"log2_change:{name}", row.get("log2_change", np.nan))
            if not pd.isna(change):
                text = f"log2 change {self._comparison(name)}: {change:+.3g}"
                if size := fold(abs(change)):
                    text += f" ({size} {'up' if change > 0 else 'down'})"
                lines.append(text)
        if self.own_column("pattern") is not None and len(self._contrasts) > 1:
            lines.append(f"Pattern over {joined(list(self._contrasts))}: {row['pattern']}")
        return lines

    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        single = self._change(rows) if "log2_change" in rows else self._pattern(rows)
        return [*self._means(rows, _TOP_MEANS), *single]

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        way = [*self._direction(rows), *self._pattern(rows)]
        return [*way, *self._change(rows), *self._q_value(rows), *self._means(rows, _MEANS)]

    def figures(self, names: list[str]) -> Figures:
        from rulemine.report.figures import measurements

        scale = self.result.spec.data.values
        study = measurements.Experiment(
            self.picture, self.question, self.conditions, scale, bool(self.rule), self.one, self.count
        )
        first, heat = measurements.top_values(study, names), measurements.heat_map(study, names)
        return Figures(first, list(filter(None, [measurements.volcano(study), heat])), measurements.sample_map(study))

    def parts(self) -> list[Part]:
        if not (patterns := self.picture.patterns):
            return []
        from rulemine.report.figures.measurements import pattern_profiles

        text = (
            f"A pattern has one sign for each of {joined(list(self._contrasts))}: + is a rise, - a fall, and 0 no "
            "clear difference. A 0 does not prove that there is none."
        )
        if rest := (self.rule.size if self.rule else 0) - sum(pattern.size for pattern in patterns):
            text += f" Rarer patterns hold the other {self.count(rest)} of the list."
        return [Part("patterns", "Patterns", [pattern_profiles(patterns, self.question, self.conditions, text)])]

    def about_data(self) -> list[Block]:
        return [design_table(self.picture, self.summary.objects)]

    @property
    def _by_pattern(self) -> bool:
        return bool(self.terms) and all(test.source.startswith(_PATTERN) for term in self.terms for test in term)

    @property
    def _subject(self) -> str:
        """Completes "changes ..."."""
        if self.question.kind == "interaction":
            return f"in the response to {self._cause} {self._where.replace(' than at ', ' against ')}"
        return f"between {self.between}" if self.question.kind == "groups" else self.question.subject

    @property
    def _cause(self) -> str:
        """Completes "respond to ..."."""
        if self.question.slope is not None:
            return self.question.slope
        return f"{joined(self.conditions[1 : self.question.compared], 'or')} (against {self.conditions[0]})"

    @property
    def _where(self) -> str:
        """Completes "respond differently ..."."""
        levels = self.question.levels
        name = next(factor.name for factor in self.question.factors if factor.role == "interaction")
        if not levels:  # in results of earlier releases
            return f"from one {name} to another"
        return f"at {name} {joined(levels[1:], 'or', most=_NAMED_LEVELS)} than at {levels[0]}"

    @property
    def _contrasts(self) -> dict[str, str]:
        """Each comparison's name in a pattern, to the one in the rule."""
        names = [f"{first}-{second}" for first, second in self.question.contrasts] or self.question.comparisons
        return dict(zip(names, self.question.comparisons, strict=True))

    @property
    def _least(self) -> str:
        """The least change of interest; empty where any change is."""
        return f"{self.question.min_change:g}-fold" if self.question.min_change > 1 else ""

    @property
    def _directions(self) -> tuple[str, str]:
        """What a positive change means, and a negative one."""
        if self.question.kind == "groups":
            return f"Higher in {self.conditions[1]}", f"Lower in {self.conditions[1]}"
        if self.question.kind == "slope":
            return f"Rising with {self.question.slope}", f"Falling with {self.question.slope}"
        return f"Shifted up in {self.question.comparisons[0]}", f"Shifted down in {self.question.comparisons[0]}"

    def _comparison(self, name: str) -> str:
        """Completes "the change ..."."""
        if self.question.kind == "groups":
            sides = dict(zip(self.question.comparisons, self.question.contrasts, strict=False))
            return "from {1} to {0}".format(*sides.get(name, (name, self.conditions[0])))
        if self.question.kind == "slope":
            return f"from the lowest {name} to the highest"
        return f"in the response of {name}, against the first level"

    def _means(self, rows: pd.DataFrame, room: int) -> list[Column]:
        """Of as many conditions as there is room for, from the first to the last."""
        if self.question.slope is not None:
            return []
        places = np.unique(np.linspace(0, len(self.conditions) - 1, room).round().astype(int))
        names = [self.conditions[place] for place in places]
        means = {name: rows[f"mean:{name}"] for name in names}
        return [Column(f"Mean {name}", own.mask(own > _WHOLE_MEANS, own.round())) for name, own in means.items()]

    def _change(self, rows: pd.DataFrame) -> list[Column]:
        meaning = "is measured after preparation: 1 is a doubling and −1 a halving."
        if any(condition.gaps for condition in self.picture.conditions):
            meaning += " There is none where one side was not detected."
        meaning += " Any means are in the file’s units."
        if "log2_change" in rows:
            return [Column("log2 change", rows["log2_change"], source="column:log2_change", meaning=meaning)]
        columns = [
            Column(f"log2 change {title}", rows[f"log2_change:{name}"], source=f"column:log2_change:{name}")
            for title, name in self._contrasts.items()
        ]
        return [replace(columns[0], meaning=meaning), *columns[1:_MEANS]]

    def _pattern(self, rows: pd.DataFrame) -> list[Column]:
        if self.own_column("pattern") is None or len(self._contrasts) < 2:
            return []
        meaning = (
            f"has a sign for each of {joined(list(self._contrasts), most=_NAMED_LEVELS)}; 0 is no clear difference."
        )
        return [Column("Pattern", rows["pattern"], "text", meaning=meaning, choice=True)]

    def _direction(self, rows: pd.DataFrame) -> list[Column]:
        if "log2_change" not in rows:
            return []
        signs = np.sign(rows["log2_change"])
        if self.question.kind != "groups":
            return [Column("Direction", signs.map({1: "up", -1: "down"}), "text", choice=True)]
        return [Column("Higher in", signs.map({1: self.conditions[1], -1: self.conditions[0]}), "text", choice=True)]

    def _q_value(self, rows: pd.DataFrame) -> list[Column]:
        if "p_value" not in rows or self.picture.question is None:
            return []
        meaning = f"is the share of false {self.many} to expect in a list that ends at this rank."
        return [Column("q-value", rows["q_value"], "chance", meaning=meaning)]
