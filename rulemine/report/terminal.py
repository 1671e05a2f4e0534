"""The few lines that end a run."""

from rulemine.report import claims
from rulemine.report.kinds.lookup import words_for
from rulemine.results.record import Record


def summary_text(result: Record) -> str:
    words = words_for(result)
    lines = [f"Verdict: {result.summary.verdict} ({claims.verdict_words(words)})", claims.headline(words)]
    if not words.rule:
        return "\n".join([*lines, claims.next_step(words)])
    return "\n".join([*lines, f"Rule: {words.rule.text}", claims.figures(words)])
