"""The part of details.json that shows a ledger."""

from rulemine.io.stored import Stored
from rulemine.kinds.picture import Picture

ENTITY = "entity"  # a column of ranking.csv, where no column of the file has each row's entity as it was tested


class Share(Stored):
    """The rows of one test, entity or month: all that pay money, and those of them on the list.

    Money is that in the main currency, unless the share has a currency of its own. On the list, the first of several
    equal payments of one day is not counted.
    """

    name: str
    rows: int
    money: float
    listed_rows: int
    listed_money: float


class TestShare(Share):
    """`rows` fail the test. A row on the list counts only for the test that gives it most points."""

    column: str  # that the rule tests
    title: str
    description: str  # completes "the rows that ..."


class EntityShare(Share):
    reason: str  # of its best-ranked row
    currency: str = ""  # of its money. An entity has a share for each of its currencies
    spellings: tuple[str, ...] = ()  # the other names that were taken for it


class LedgerPicture(Picture):
    roles: dict[str, str]  # to the names of their columns
    shown: dict[str, list[str]]  # by role, the columns of text that ranking.csv carries
    amount: str  # the column of ranking.csv that has each row's money
    limits: list[float]
    period: tuple[str, str] | None
    whole: Share
    tests: list[TestShare]
    skipped: dict[str, list[str]]  # the titles of the tests that could not run, to the keys that they lack
    entity_count: int
    listed_entities: int
    entities: list[EntityShare]  # those with most money on the list
    months: list[Share]
    currency: str = ""  # the main one, which most rows have
    currencies: tuple[Share, ...] = ()  # with `ledger.currency`: each one's rows and money, the main one first

    def ranking_columns(self) -> list[str]:
        return [f"column:{self.amount}", "main_test", "month"]
