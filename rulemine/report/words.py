"""One result in its reader's terms. Each kind of data completes this class, so nothing else asks for the kind."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

import pandas as pd

from rulemine.kinds.picture import Picture
from rulemine.report.pieces import Block, Column, Figures, Nothing, Part
from rulemine.report.scorers import ScorerBlock, scorer_blocks
from rulemine.report.wording import LONGEST_NAME, clipped, counted, fold, joined
from rulemine.results.record import Record
from rulemine.rules.predicate import Predicate, number_text

_LONGEST_DESCRIPTION = 300  # characters; only one that quotes a very long name has more
_CHANCE = {
    "permutation": "what the same analysis finds after the samples’ conditions are shuffled",
    "copula": "what turns up in made-up data that imitates the columns and the overall links between them, but "
    "hides no group",
    "shuffle": "what the data gives after each column is shuffled on its own",
    "supplied": "what the same tools gave on the supplied data with nothing to find",
}


class Words(ABC):
    """A conjunction is a line here, a predicate a test, and the objects that meet the rule are the list."""

    nouns = ("row", "rows")  # unless the spec gives its own
    best = "best-ranked"  # the objects at the top
    action = "Review"  # what to do with the list
    shows_shares = True  # False where a percentage on page 1 would be taken for the share of frauds or faults
    ranking_beats_chance = False  # True where a rule that describes the ranking is given only if the data beat chance
    shows_reasons = False  # True where the kind has reasons of its own
    picture: Picture

    def __init__(self, result: Record) -> None:
        self.result, self.summary, self.details = result, result.summary, result.details
        self.rule, self.terms, self.picture = result.summary.rule, result.terms, result.details.portrait
        self.one, self.many = result.spec.report.noun or self.nouns
        self.basis = self.rule.basis if self.rule else None
        self.of_ranking = self.basis == "ranking"
        self.only_describes = self.of_ranking and not self.ranking_beats_chance

    def count(self, count: float) -> str:
        return counted(count, self.one, self.many)

    @property
    def annotations(self) -> dict[str, str]:
        """Each annotation's name, to its column in the ranking."""
        patterns = self.result.spec.data.annotations
        # A name that the run needs for a column of its own gets a prefix, and comes later.
        columns = {column.removeprefix("annotation:"): column for column in self.details.text_columns}
        return {
            name: column
            for name, column in columns.items()
            if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
            and not column.startswith("column:")
            and column not in ("id", "terms")
        }

    @cached_property
    def blocks(self) -> list[ScorerBlock]:
        return scorer_blocks(self.result)

    @property
    def hunches(self) -> list[ScorerBlock]:
        return [block for block in self.blocks if block.is_hunch]

    @property
    def explains_rows(self) -> bool:
        """Whether a reason says more than the rule and the row's values do, so that paper should have it."""
        return self.shows_reasons or bool(self.hunches)

    def own_column(self, name: str) -> pd.Series | None:
        """A column that newer runs add to the ranking. In an older one it is absent, or an annotation of that name."""
        ranking = self.result.ranking
        return ranking[name] if name in ranking and name not in self.annotations.values() else None

    # Page 1

    @abstractmethod
    def found(self, size: int) -> str:
        """Completes "85 of 3,051 genes ...", without a full stop."""

    def nothing(self) -> Nothing:
        return Nothing(
            "nothing beyond chance",
            f"Among {self.count(self.summary.objects)}, no group stands out from chance.",
            "Do not act on the ranking: even pure noise has a top.",
        )

    @abstractmethod
    def compared(self) -> str:
        """What the data holds, in a sentence or two."""

    def chance(self) -> str:
        """Completes "Chance is ..."."""
        return _CHANCE[self.summary.null.method]

    def measures(self) -> tuple[str, str]:
        """What precision and recall against chance are shares of; each completes "90% ..."."""
        return "of the list is beyond chance", f"of the {self.many} beyond chance are on the list"

    def highlights(self) -> list[str]:
        """A sentence or two more under the headline, such as the money on the list."""
        return []

    def after_plan(self) -> str:
        """How the rule came to differ from the plan."""
        return "Real tests often err together, so the search started from the plan and measured each change."

    @abstractmethod
    def limits(self) -> list[str]:
        """What the result, with or without a rule, does not mean."""

    @abstractmethod
    def advice(self) -> list[str]:
        """For the analyst: what else to try, with or without a rule, when the targets are missed."""

    # The rule

    def line(self, term: Sequence[Predicate]) -> str:
        return ", and ".join(map(self.test, term))

    def test(self, predicate: Predicate) -> str:
        if predicate.tests:
            return f"{self.brief_test(predicate)}: {'; '.join(map(self.test, predicate.tests))}"
        if predicate.says:
            cut = "" if predicate.is_plain_flag else f" (at least {number_text(predicate.value)})"
            return clipped(predicate.says, _LONGEST_DESCRIPTION) + cut
        if predicate.source.startswith("scorer:"):
            return self._scorer_test(predicate)
        name = self.quantity(predicate)
        if predicate.op == "missing":
            return f"{name} is not recorded"
        if predicate.op == "in":
            levels = [f"“{clipped(level, LONGEST_NAME)}”" for level in predicate.value]
            return f"{name} is {joined(levels, 'or')}"
        return f"{name} is at {'least' if predicate.op == '>=' else 'most'} {number_text(predicate.value)}"

    def brief_test(self, predicate: Predicate) -> str:
        """A test, but a vote without the tests that it counts."""
        if not predicate.tests:
            return self.test(predicate)
        needed = int(predicate.value)
        return f"at least {needed} of {len(predicate.tests)} tests {'holds' if needed == 1 else 'hold'}"

    def quantity(self, predicate: Predicate) -> str:
        """What a column predicate tests."""
        return clipped(predicate.name, LONGEST_NAME)

    def description(self, scorer: str) -> str:
        """Completes "the genes that ..."."""
        return clipped(self.details.descriptions.get(scorer, "score highest"), _LONGEST_DESCRIPTION)

    def remark(self, line: int) -> str:
        """What else to say of the objects that meet a line, counted from 0."""
        return ""

    def companion(self) -> Column | None:
        """A figure of every object, to plot a lone test against. Without one the rank serves."""
        return None

    def telling_scorers(self) -> list[str]:
        """Those by which `explain` gives an object's place, the heaviest first."""
        scorers = self.result.scorers
        return scorers[scorers["weight"] > 0].sort_values("weight", ascending=False, kind="stable")["name"].tolist()

    def measured(self, row: pd.Series) -> list[str]:
        """Lines for `explain` on one row of the ranking."""
        return []

    # Tables and pictures

    @abstractmethod
    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        """Raw values for page 1, beside rank and name. `rows` are the first of `picture.top`."""

    @abstractmethod
    def columns(self, rows: pd.DataFrame) -> list[Column]:
        """Raw values of any rows of the ranking, for the table of objects; the most needed first."""

    @abstractmethod
    def figures(self, names: list[str]) -> Figures:
        """`names` are those of `picture.top`. Import the drawing modules inside: matplotlib is slow to load."""

    @abstractmethod
    def about_data(self) -> list[Block]:
        """For the part "The data", beside the map."""

    def parts(self) -> list[Part]:
        """Sections of this kind's own, which follow the table of objects."""
        return []

    def weighing(self) -> str:
        """How the scorers came by their weights."""
        if self.summary.selection == "paper":
            return "They were chosen by Algorithm 1 of Cornuéjols and Martin, with the spec’s thresholds."
        if not self.by_agreement:
            return "Each counts by how much it finds beyond what it finds there."
        return (
            "Nobody told the analysis which are right, so each counts more the better the others bear it out. A bias "
            "that several share would pass for knowledge."
        )

    @property
    def by_agreement(self) -> bool:
        """Whether the weights come from how far the others bear each scorer out."""
        return self.summary.selection == "calibrated" and self.summary.null.method not in ("supplied", "permutation")

    def scorer_notes(self) -> dict[str, str]:
        """What else to say of some blocks of scorers, by name."""
        return {}

    def _scorer_test(self, predicate: Predicate) -> str:
        among = f"among the {predicate.top:,} {self.many}" if predicate.top > 1 else f"first among the {self.many}"
        text = f"{among} that {self.description(predicate.name)}"
        if predicate.name.partition("(")[0] == "mean_diff" and "opposite" not in predicate.name and predicate.value > 0:
            text += f" (at least {fold(predicate.value) or number_text(predicate.value)})"
        return text
