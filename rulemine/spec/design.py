"""`[design]` and `[prepare]`: how an experiment was laid out, and how its values are made comparable."""

from typing import Self

from pydantic import Field, model_validator

from rulemine.spec.section import Pair, Section

# Technical differences between sound samples mostly stay below it, and few biologists follow up a smaller change.
USUAL_MIN_CHANGE = 1.2


class DesignSpec(Section):
    """What an experiment tests, and what it is tested net of. Names are columns of the sample sheet."""

    sample: str | None = Field(default=None, description="The column that names the samples; by default 'sample'.")
    condition: str | None = Field(default=None, description="The column of conditions; by default 'condition'.")
    block: str | None = Field(
        default=None, description="The column of pairs, or of subjects measured repeatedly; by default 'block'."
    )
    adjust: list[str] = Field(
        default=[], description="Columns to score net of: one of numbers is a slope, any other a set of levels."
    )
    contrast: Pair | None = Field(
        default=None, description="The first condition against the second; the others lend their variance."
    )
    contrasts: list[Pair] = Field(
        default=[], description="Several such comparisons; by default each condition against the reference."
    )
    replicate: str | None = Field(
        default=None, description="Runs of a condition with one value in this column are one sample, measured again."
    )
    quantity: str | None = Field(
        default=None, description="Where the data has several columns for each sample: a glob for those to use."
    )
    slope: str | None = Field(
        default=None, description="In place of `condition`: find the rows that rise or fall with this number."
    )
    interaction: str | None = Field(
        default=None, description="Find the rows whose response differs between this column's levels."
    )
    min_change: float | None = Field(
        default=None,
        ge=1,
        description="A smaller fold change is not of interest; 1 turns that off. By default 1.2.",
    )

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.slope is not None and (self.condition is not None or self.compared()):
            raise ValueError("'slope' stands in place of 'condition' and 'contrast'; list a condition in 'adjust'")
        if self.contrast is not None and self.contrasts:
            raise ValueError("give 'contrast' or 'contrasts', not both")
        if any(first == second for first, second in self.compared()):
            raise ValueError("a 'contrast' needs two different conditions")
        if len(self.contrasts) > 1 and self.interaction is not None:
            raise ValueError("'interaction' compares the response in one contrast; give just one")
        names = self.columns()
        if twice := [name for name in names if names.count(name) > 1 and self.adjust.count(name) < names.count(name)]:
            raise ValueError(f"the column '{twice[0]}' has two roles; give it one")
        return self

    def compared(self) -> list[Pair]:
        """The contrasts that are stated, under either key."""
        return [self.contrast] if self.contrast else self.contrasts

    def columns(self) -> list[str]:
        """The columns that make the model."""
        replicate = None if self.replicate == self.block else self.replicate  # a subject may be both
        names = (self.condition, self.slope, self.interaction, self.block, replicate, *self.adjust)
        return [name for name in names if name is not None]


class PrepareSpec(Section):
    """The steps that prepare `conditions` data."""

    centre: bool = Field(
        default=True, description="Bring the samples to one level, judged on the rows that change least."
    )
    library_size: bool = Field(default=True, description="Divide counts by each sample's total.")
    low_counts: bool = Field(default=True, description="Leave rows with almost no counts unscored.")
    trend: bool = Field(default=True, description="Let the expected noise of a row depend on its level.")
    gaps: bool = Field(default=True, description="Read a gap as a value below its run's limit of detection.")
