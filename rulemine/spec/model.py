"""The spec as a frozen model. The descriptions become the JSON Schema that editors show."""

import re
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from rulemine.limits import MAX_NULL_SAMPLES
from rulemine.spec.data import DataSpec
from rulemine.spec.design import DesignSpec, PrepareSpec
from rulemine.spec.ledger import LedgerSpec
from rulemine.spec.section import Pair, Section


class ScorerSpec(Section):
    """A family of scorers. Every other key is one of the family's options, and a list of values is a variation."""

    model_config = ConfigDict(extra="allow")
    family: str = Field(description="A family's name, or 'default' for the default pool.")

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


class NullSpec(Section):
    """What chance alone looks like."""

    method: Literal["permutation", "copula", "shuffle", "supplied"] | None = Field(
        default=None, description="By default permutation for conditions, supplied if `path` is given, else copula."
    )
    samples: int = Field(default=100, ge=5, le=MAX_NULL_SAMPLES, description="How many null samples to draw.")
    path: str | None = Field(default=None, description="For kind scores: the same scores, computed on null data.")
    widen: bool | None = Field(
        default=None, description="For experiments: true takes broad differences for a hidden batch."
    )


class SelectionSpec(Section):
    """How scorers are kept and weighted."""

    method: Literal["calibrated", "paper"] = "calibrated"
    min_overcorrelation: float = Field(
        default=0.05, description="For 'paper': the least over-correlation with some scorer."
    )
    sum_overcorrelation: float = Field(default=0.1, description="For 'paper': the least sum over the scorers retained.")
    weight_scale: float = Field(default=4.0, ge=0, description="For 'paper': weight = exp(scale × sum / largest sum).")


class RuleSpec(Section):
    """What the rule should achieve, and how long it may be."""

    precision: float = Field(
        default=0.9, gt=0, lt=1, description="The share of the rule's objects that should be real."
    )
    recall: float = Field(
        default=0.9, gt=0, le=1, description="The share of the real objects that the rule should find."
    )
    max_order: int = Field(default=6, ge=1, le=20, description="Predicates in one conjunction.")
    max_terms: int = Field(default=8, ge=1, le=50, description="Conjunctions in the rule.")
    max_predicates: int = Field(default=12, ge=1, le=100, description="Predicates in all.")
    max_size: int | None = Field(
        default=None, ge=1, description="A review budget in objects; replaces the recall target."
    )
    max_per_entity: int | None = Field(default=None, ge=1, description="The most rows of one entity on a worksheet.")
    predicates: Literal["scorers", "columns"] | None = Field(
        default=None, description="What the rule may test; by default scorers for conditions, else columns."
    )
    resamples: int = Field(
        default=30, ge=0, le=1000, description="Resamplings behind each object's stability; 0 skips it."
    )


class ReviewSpec(Section):
    """Verdicts that the run learns from."""

    files: list[str] = Field(default=[], description="Filled worksheets or known cases, with columns id and positive.")


class ReportSpec(Section):
    """The report's wording and look."""

    author: str | None = None
    notes: str | None = Field(default=None, description="Plain text, shown as written.")
    noun: Pair | None = Field(default=None, description="The words for one object and for several.")
    rows: Literal["listed", "all"] | None = Field(
        default=None, description="The rows that the report holds; by default a table's holds those that it speaks of."
    )
    templates: str | None = Field(default=None, description="A folder of templates that override the built-in ones.")


class Spec(Section):
    """A rulemine analysis."""

    version: Literal[1] = 1
    title: str | None = None
    seed: int = Field(default=0, ge=0)
    data: DataSpec
    design: DesignSpec = DesignSpec()
    ledger: LedgerSpec | None = None
    prepare: PrepareSpec = PrepareSpec()
    scorers: list[ScorerSpec] = Field(default=[], description="By default, the default pool of the data's kind.")
    null: NullSpec = NullSpec()
    selection: SelectionSpec = SelectionSpec()
    rule: RuleSpec = RuleSpec()
    review: ReviewSpec | None = None
    report: ReportSpec = ReportSpec()

    def hunches_name(self, column: str) -> bool:
        """Whether an expression among the scorers, or one of its variations, has this name in it."""
        blocks = [block.options for block in self.scorers if block.family == "expression"]
        texts = [str(value) for options in blocks for key, value in options.items() if key not in ("name", "says")]
        return bool(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", " ".join(texts), re.IGNORECASE))

    @model_validator(mode="after")
    def _sections_fit_the_kind(self) -> Self:
        if self.design != DesignSpec() and self.data.kind != "conditions":
            raise ValueError(f"[design] applies to kind conditions, not {self.data.kind}")
        if self.ledger is not None and self.data.kind != "table":
            raise ValueError(f"[ledger] applies to kind table, not {self.data.kind}")
        return self
