"""How page 1 opens: the badge, what was found, and what to do next."""

from rulemine.report.trust import in_percent, missed_targets
from rulemine.report.wording import joined
from rulemine.report.words import Words

_SHORT_OF = {"precision": "less sure", "recall": "less complete"}


def verdict_words(words: Words) -> str:
    if not words.rule:
        return "a signal, but no reliable rule" if words.details.stands_out else words.nothing().verdict
    if _learnt(words):
        return "learnt from reviews, not yet checked"
    if words.only_describes:
        return "a description only, not shown to beat chance"
    missed = missed_targets(words)
    if not in_percent(words):
        return "unchecked, and partly chance" if "precision" in missed else "more unusual than chance, but unchecked"
    checked = "checked by review; " if words.basis == "labels" else ""
    if missed:
        return f"{checked}the list is {joined([_SHORT_OF[name] for name in missed])} than was asked for"
    if words.summary.verdict == "targets_met":
        return f"{checked}the rule meets the targets"
    return f"{checked}the list is as sure as was asked for"


def tone(words: Words) -> str:
    """The verdict whose colour the badge takes. Green would vouch for a list that nobody has checked."""
    return "best_effort" if words.rule and not in_percent(words) else words.summary.verdict


def headline(words: Words) -> str:
    """What was found, in how many of how many."""
    objects = words.count(words.summary.objects)
    if not words.rule:
        if words.details.stands_out:
            return f"Something in the {objects} goes beyond chance, but no reliable rule was found to pick it out."
        return words.nothing().headline
    size = words.rule.size
    found, fit = f"{size:,} of {objects}", "fits" if size == 1 else "fit"
    if words.basis == "labels":
        return f"{found} {fit} a rule that reviewers have put to the test."
    if _learnt(words):
        return f"{found} {fit} a rule that describes those most like the ones that reviewers confirmed."
    if words.only_describes:
        return f"{found} {fit} a rule that describes the {words.best} ones; it is not shown to beat chance."
    return f"{found} {words.found(size)}."


def next_step(words: Words) -> str:
    if not words.rule:
        hint = "Take the ranking only as a hint of where to look."
        return hint if words.details.stands_out else words.nothing().next_step
    if words.only_describes:
        return "Use the list only to choose what to look at first."
    return f"{words.action} the list from the top."


def _learnt(words: Words) -> bool:
    review = words.details.review
    return words.of_ranking and review is not None and review.learnt == "rule"
