"""The keys of `[data]` for experiments that are not saved with one column for each sample."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rulemine.spec.section import Patterns, Section


class LayoutKeys(Section):
    layout: Literal["samples_in_rows", "long"] | None = Field(
        default=None, description="One row for each sample, or for each object and sample; by default for each object."
    )
    sample_column: str | None = Field(default=None, description="With `layout`: the column that names the samples.")
    value_column: str | None = Field(default=None, description="With layout 'long': the column of measurements.")
    sample_details: Patterns | None = Field(
        default=None, description="Rows (or with samples in rows, columns) that describe the samples and are not data."
    )
    layer: str | None = Field(default=None, description="For AnnData: the layer to read, or 'raw'; by default X.")
    sum_by: Patterns | None = Field(
        default=None, description="For AnnData: the columns of obs by which cells are summed into samples."
    )

    @model_validator(mode="after")
    def _layout_is_complete(self) -> Self:
        if self.layout == "long" and None in (self.sample_column, self.value_column):
            raise ValueError("layout 'long' needs 'sample_column' and 'value_column'")
        if self.layout != "long" and self.value_column is not None:
            raise ValueError("'value_column' goes with layout 'long'")
        if self.layout is None and self.sample_column is not None:
            raise ValueError("'sample_column' goes with 'layout'; a sample sheet's column is design.sample")
        return self
