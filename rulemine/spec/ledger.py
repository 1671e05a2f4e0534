"""The `[ledger]` section: which columns of a table play which part in a ledger."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rulemine.spec.section import Section

TestName = Literal[
    "duplicate",
    "split",
    "peers",
    "history",
    "under_limit",
    "round",
    "benford",
    "odd_day",
    "burst",
    "new",
    "dormant",
    "consecutive",
]
Names = str | Annotated[list[str], Field(min_length=1)]


class LedgerSpec(Section):
    """Payments or sales, to be put through the tests that auditors use."""

    amount: str = Field(description="The column of money.")
    date: str | None = Field(default=None, description="The column of dates.")
    date_format: str | None = Field(
        default=None, min_length=1, description="Such as '%d/%m/%Y', where day and month cannot be told apart."
    )
    entity: Names | None = Field(default=None, description="Who is paid, or who acts; several columns form one key.")
    document: str | None = Field(default=None, description="The column of invoice or document numbers.")
    peers: Names | None = Field(default=None, description="Rows are compared within the groups of these columns.")
    quantity: str | None = Field(default=None, description="With it, unit prices are compared in place of amounts.")
    approval_limits: list[Annotated[float, Field(gt=0)]] = Field(
        default=[], description="Amounts from which a payment needs a further approval."
    )
    tests: Annotated[list[TestName], Field(min_length=1)] | None = Field(
        default=None, description="By default every test that the given columns allow."
    )

    @model_validator(mode="after")
    def _format_has_a_column(self) -> Self:
        if self.date_format is not None and self.date is None:
            raise ValueError("'date_format' needs 'date'")
        return self

    @property
    def columns(self) -> dict[str, list[str]]:
        """The columns of each role that has any."""
        roles = {role: getattr(self, role) for role in ("amount", "date", "entity", "document", "peers", "quantity")}
        return {
            role: [names] if isinstance(names, str) else names for role, names in roles.items() if names is not None
        }

    @property
    def numbers(self) -> list[str]:
        """The columns that are read as numbers."""
        return [name for name in (self.amount, self.quantity) if name is not None]

    @property
    def texts(self) -> list[str]:
        """The columns that are read as text, and never cut as numbers."""
        return [name for role in ("entity", "date", "document", "peers") for name in self.columns.get(role, [])]

    def heading(self, role: str) -> str:
        """What a role is called in a sentence."""
        return " / ".join(self.columns.get(role, []))
