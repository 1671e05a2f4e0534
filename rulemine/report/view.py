"""What the templates see."""

from typing import Any

from rulemine.results.result import Result
from rulemine.results.summary import summary_text


def view(result: Result) -> dict[str, Any]:
    return {"title": result._spec.title or "rulemine report", "text": summary_text(result)}
