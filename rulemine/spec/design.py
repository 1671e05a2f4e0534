"""`[design]` and `[prepare]`: how an experiment was laid out, and how its values are made comparable."""

from pydantic import Field

from rulemine.spec.section import Section


class DesignSpec(Section):
    """Which columns of the sample sheet describe the experiment, and what is asked of it."""


class PrepareSpec(Section):
    """The steps that prepare `conditions` data."""

    centre: bool = Field(
        default=True, description="Bring the samples to one level, judged on the rows that change least."
    )
    library_size: bool = Field(default=True, description="Divide counts by each sample's total.")
    low_counts: bool = Field(default=True, description="Leave rows with almost no counts unscored.")
    trend: bool = Field(default=True, description="Let the expected noise of a row depend on its level.")
    gaps: bool = Field(default=True, description="Read a condition without any value as 'below detection'.")
