"""The `[ledger]` section: which columns of a table play which part in a ledger."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rulemine.spec.section import Cell, Section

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


class Side(Section):
    """Which rows are credits, where the amounts have no sign."""

    column: str = Field(description="The column that tells; it may be the amount's own, as in '12.50 CR'.")
    credit: list[Cell] = Field(min_length=1, description="Its values on a credit, a reversal or a receipt.")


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
    side: Side | None = Field(default=None, description="Which rows are credits, where the amounts have no sign.")
    payments: Literal["positive", "negative"] | None = Field(
        default=None, description="The sign of a payment; by default that of most rows."
    )
    currency: str | None = Field(default=None, description="Amounts are compared, and summed, within a currency.")
    line: str | None = Field(default=None, description="The column that tells the lines of one document apart.")
    approval_limits: list[Annotated[float, Field(gt=0)]] = Field(
        default=[], description="Amounts from which a payment needs a further approval."
    )
    tests: Annotated[list[TestName], Field(min_length=1)] | None = Field(
        default=None, description="By default every test that the given columns allow."
    )

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.date_format is not None and self.date is None:
            raise ValueError("'date_format' needs 'date'")
        if self.line is not None and self.document is None:
            raise ValueError("'line' needs 'document'")
        return self

    @property
    def columns(self) -> dict[str, list[str]]:
        """The columns of each role that has any."""
        keys = ("amount", "date", "entity", "document", "peers", "quantity", "currency", "line")
        roles = {role: getattr(self, role) for role in keys} | {"side": self.side.column if self.side else None}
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
        roles = ("entity", "date", "document", "peers", "side", "currency", "line")
        return [name for role in roles for name in self.columns.get(role, [])]

    def heading(self, role: str) -> str:
        """What a role is called in a sentence."""
        return " / ".join(self.columns.get(role, []))
