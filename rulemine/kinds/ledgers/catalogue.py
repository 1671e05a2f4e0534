"""The tests: what each needs, what it is called and how much it counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from rulemine.data.dataset import Column
from rulemine.errors import RulemineError
from rulemine.kinds.ledgers.book import Book, Role
from rulemine.kinds.ledgers.checks import documents, duplicates, figures, first_edition, limits, sizes, timing
from rulemine.kinds.ledgers.checks.reading import Reading
from rulemine.spec.ledger import LedgerSpec, TestName

# Tests of one topic tend to fail together for a single cause, so only the strongest of them counts.
Topic = Literal["money", "digits", "day", "activity", "numbering"]

YES_OR_NO = ("no", "yes")


@dataclass(frozen=True)
class AuditTest:
    name: TestName
    column: str  # what the rule calls its value
    title: str
    description: str  # completes "the rows that ..."
    read: Callable[[Book], Reading]
    topic: Topic
    direct: bool = False  # whether it shows money that may be lost; the others are hints, with many innocent causes
    needs: tuple[Role, ...] = ()
    levels: tuple[str, ...] = ()  # where the value is a position among words

    @property
    def compares_sizes(self) -> bool:
        """Whether it judges the unit price in place of the amount, where there is a quantity."""
        return self.name in ("peers", "history")

    def lacking(self, roles: frozenset[Role]) -> list[Role]:
        """The keys of [ledger] that it needs beyond these."""
        if self.name == "duplicate":
            return [] if "document" in roles or {"entity", "date"} <= roles else ["document"]
        return [role for role in self.needs if role not in roles]

    def described(self, roles: frozenset[Role]) -> Column:
        """Its column of the view, without values."""
        if self.levels == YES_OR_NO:
            return Column(self.column, "boolean", np.empty(0), self.levels, suspect=("yes",))
        side = None if self.compares_sizes and "quantity" in roles else "high"
        return Column(self.column, "ordered" if self.levels else "numeric", np.empty(0), self.levels, suspect=side)

    def row_needs(self, roles: frozenset[Role]) -> tuple[Role, ...]:
        """The values without which a row cannot take this test."""
        return (*self.needs, "quantity") if self.compares_sizes and "quantity" in roles else self.needs


TESTS = (
    AuditTest(
        name="duplicate",
        column="duplicate",
        title="Possible duplicate",
        description="repeat the entity and amount of another row, with its document number or within three weeks, "
        "beyond the entity's customs",
        read=lambda book: (first_edition.duplicates if book.first_edition else duplicates.duplicates)(book),
        topic="money",
        direct=True,
        levels=duplicates.LEVELS,
    ),
    AuditTest(
        name="split",
        column="split_parts",
        title="Split under a limit",
        description="go to one entity within days, each under an approval limit that they reach together",
        read=limits.split,
        topic="money",
        direct=True,
        needs=("entity", "date", "approval_limits"),
    ),
    AuditTest(
        name="peers",
        column="times_peers",
        title="Unlike its peers",
        description="have an amount far above that of their peers, or a unit price far from theirs",
        read=sizes.against_peers,
        topic="money",
        direct=True,
    ),
    AuditTest(
        name="history",
        column="times_usual",
        title="Unlike the entity's usual",
        description="have an amount far above their entity's usual one, or a unit price far from it",
        read=sizes.against_history,
        topic="money",
        direct=True,
        needs=("entity",),
    ),
    AuditTest(
        name="under_limit",
        column="just_under_limit",
        title="Just under a limit",
        description="are at most 5% under an approval limit",
        read=limits.under_limit,
        topic="money",
        needs=("approval_limits",),
        levels=YES_OR_NO,
    ),
    AuditTest(
        name="round",
        column="round_to",
        title="Round amount",
        description="are a multiple of 100 or 1,000, and no standing payment",
        read=figures.round_amounts,
        topic="digits",
    ),
    AuditTest(
        name="benford",
        column="odd_first_digit",
        title="Odd first digits",
        description="start with a digit that their entity uses far more than Benford's law expects",
        read=figures.first_digits,
        topic="digits",
        needs=("entity",),
        levels=YES_OR_NO,
    ),
    AuditTest(
        name="odd_day",
        column="odd_day",
        title="Odd day of the week",
        description="fall on a day of the week that is rare in this ledger",
        read=timing.odd_day,
        topic="day",
        needs=("date",),
        levels=YES_OR_NO,
    ),
    AuditTest(
        name="burst",
        column="burst_rows",
        title="Burst of activity",
        description="fall in a week with at least five times their entity's usual number of rows",
        read=timing.burst,
        topic="activity",
        needs=("entity", "date"),
    ),
    AuditTest(
        name="new",
        column="new_entity",
        title="New entity",
        description="fall in the first 180 days of an entity that appears late in the ledger",
        read=timing.new_entity,
        topic="activity",
        needs=("entity", "date"),
        levels=YES_OR_NO,
    ),
    AuditTest(
        name="dormant",
        column="dormant_days",
        title="Dormant entity",
        description="end a silence of 90 days or more of an entity that used to be regular",
        read=timing.dormant,
        topic="activity",
        needs=("entity", "date"),
    ),
    AuditTest(
        name="consecutive",
        column="consecutive_documents",
        title="Consecutive documents",
        description="belong to an unbroken run of one entity's document numbers over several days",
        read=documents.consecutive,
        topic="numbering",
        needs=("entity", "document"),
    ),
)


def roles_given(spec: LedgerSpec) -> frozenset[Role]:
    return frozenset(role for role in get_args(Role) if getattr(spec, role))


def chosen_tests(spec: LedgerSpec) -> list[AuditTest]:
    """Those that the spec names, or else all that its columns allow."""
    roles = roles_given(spec)
    if spec.tests is None:
        return [test for test in TESTS if not test.lacking(roles)]
    chosen = [test for test in TESTS if test.name in spec.tests]
    for test in chosen:
        if lacking := " and ".join(f"ledger.{role}" for role in test.lacking(roles)):
            raise RulemineError(f"ledger.tests lists '{test.name}', which needs {lacking}.")
    return chosen
