"""The few lines that end a run."""

from rulemine.results.result import Result


def summary_text(result: Result) -> str:
    return f"Verdict: {result.verdict}\nRule: {result.rule or 'none'}"
