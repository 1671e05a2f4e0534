"""What a result lets its reader conclude, in sentences."""

from typing import Any

from rulemine.report.wording import ALMOST_ALL, joined, percent
from rulemine.report.words import Words
from rulemine.results.summary import Figure


def verdict_words(words: Words) -> str:
    if not words.rule:
        return "a signal, but no reliable rule" if words.details.stands_out else words.nothing().verdict
    if words.of_ranking:
        return "a description only, not shown to beat chance"
    missed = joined([{"precision": "less sure", "recall": "less complete"}[name] for name in missed_targets(words)])
    if words.result.summary.verdict == "targets_met":
        return "the rule meets the targets"
    return f"the list is {missed} than was asked for" if missed else "the rule narrowly misses a target"


def missed_targets(words: Words) -> dict[str, str]:
    """For each target that the rule misses, its figure beside the target."""
    if words.result.summary.verdict != "best_effort" or words.of_ranking:
        return {}
    missed = {}
    for name in ("precision", "recall"):
        reached, target = getattr(words.rule, name).estimate, getattr(words.summary.targets, name)
        if reached is not None and target is not None and reached < target:
            shown = f"{100 * reached:.4g}%" if target - reached < 0.01 else percent(reached)
            missed[name] = f"{shown}, against a target of {100 * target:g}%"
    return missed


def headline(words: Words) -> str:
    """What was found, in how many of how many."""
    objects = words.count(words.summary.objects)
    if not words.rule:
        if words.details.stands_out:
            return f"Something in the {objects} goes beyond chance, but no reliable rule was found to pick it out."
        return words.nothing().headline
    size = words.rule.size
    found, s = f"{size:,} of {objects}", "s" * (size == 1)
    if words.of_ranking:
        return f"{found} fit{s} a rule that describes the {words.best} ones; it is not shown to beat chance."
    return f"{found} {words.found(size)}."


def next_step(words: Words) -> str:
    if not words.rule and words.details.stands_out:
        return "Take the order in ranking.csv only as a hint of where to look."
    if not words.rule:
        return words.nothing().next_step
    where = f"ranking.csv marks {'it' if words.rule.size == 1 else 'them'} with in_rule = 1"
    if words.of_ranking:
        return f"Use the list only to choose what to look at first; {where}."
    return f"{words.action} the list from the top; {where}."


def share(words: Words, value: float | None) -> str:
    """A precision or a recall. Against chance it is an estimate, which never reads as certain."""
    return percent(value if value is None or words.of_ranking else min(value, ALMOST_ALL))


def interval(words: Words, name: str) -> str:
    """The rule's precision or recall, with its range."""
    figure = getattr(words.rule, name)
    if not figure or figure.estimate is None:
        return "unknown"
    known = None not in (figure.low, figure.high) and figure.low != figure.high
    span = f" ({percent(figure.low)} to {percent(figure.high)})" if known else ""
    return share(words, figure.estimate) + span


def measures(words: Words) -> tuple[str, str]:
    """What precision and recall are shares of; each completes "90% ..."."""
    if words.of_ranking:
        return "of the list is in the top of the ranking", "of that top are on the list"
    return words.measures()


def trust(words: Words) -> list[dict[str, Any]]:
    """Precision, then recall: each as a figure, what it is a share of, and the same in counts."""
    if not words.rule or not words.details.finding:
        return []
    rule, finding, size = words.rule, words.details.finding, words.rule.size
    false, positives = finding.false, words.summary.positives
    hits = size - round(false.estimate)
    if words.of_ranking:
        top = round(finding.sought)
        texts = [
            f"The top is the {words.count(top)} ranked best. It holds {hits:,} of the {size:,} on the list.",
            f"The list leaves out {top - hits:,} of those {top:,}. How many are truly of interest is unknown.",
        ]
    else:
        texts = [f"Chance alone would give {_about(false.estimate)} of these {size:,}{_span(false)}."]
        if positives.estimate is None:
            texts.append("The data cannot say how many the list misses.")
        else:
            misses = positives.estimate - hits
            texts.append(
                f"There are about {positives.estimate:,} in all{_span(positives)}, so the list "
                + (f"probably misses about {misses:,}." if misses > 0 else "may miss none.")
            )
    return [
        {
            "name": name,
            "figure": figure,
            "range": span.strip("()"),
            "label": label,
            "text": text,
            "shares": getattr(rule, name).content(),
        }
        for name, label, text in zip(("precision", "recall"), measures(words), texts, strict=True)
        for figure, _, span in [interval(words, name).partition(" ")]
    ]


def _about(count: float) -> str:
    return f"about {round(count):,}" if count >= 1 else "fewer than one"


def _span(figure: Figure[Any]) -> str:
    known = None not in (figure.low, figure.high) and round(figure.low) != round(figure.high)
    return f" ({round(figure.low):,} to {round(figure.high):,})" if known else ""


def figures(words: Words) -> str:
    """Precision and recall on one line, with what they are measured against."""
    both = f"precision {interval(words, 'precision')}, recall {interval(words, 'recall')}"
    if words.of_ranking and words.details.finding:
        return f"Against the top {words.count(words.details.finding.sought)} of the ranking: {both}."
    return f"Estimated against chance: {both}; the ranges are 90% intervals."
