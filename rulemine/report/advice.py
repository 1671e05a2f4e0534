"""Why a result falls short and what it does not mean, for the reader; and what to try, for the analyst."""

from rulemine.report import trust
from rulemine.report.words import Words

# Warnings that page 1 leaves to the analyst's part: they do not bear on the conclusion, or page 1 says it already.
_FOR_THE_ANALYST = ("embeds_rows", "first_look", "of_ranking", "idle_key", "review_unchecked")
ON_PAGE_ONE, LONGEST_WARNING = (
    3,
    420,
)  # warnings, and characters of each, leave room for the rest; as in summary.html.j2


def warnings(words: Words) -> list[str]:
    """The warnings that bear on the conclusion, and that no other sentence on page 1 repeats."""
    texts = [note.plain or note.text for note in words.result.notes if note.code not in _FOR_THE_ANALYST]
    texts = [text for text in texts if text not in words.details.left_out[:ON_PAGE_ONE]]
    if words.rule and words.basis == "null" and words.rule.precision.low < 1 / 2 and not trust.telling_review(words):
        texts.insert(0, "The estimate is so uncertain that most of the list could be chance.")
    return texts


def further_warnings(words: Words) -> list[str]:
    """For the analyst: all but those that page 1 gives word for word."""
    said = [text for text in warnings(words)[:ON_PAGE_ONE] if len(text) <= LONGEST_WARNING]
    return [note.text for note in words.result.notes if note.text not in said and note.code != "of_ranking"]


def shortfall(words: Words) -> list[str]:
    """Why the verdict is not `targets_met`."""
    if not words.rule:
        why = "What the scorers saw in the real data did not stand out clearly enough from that."
        if words.details.stands_out:
            why = (
                f"The best-ranked {words.many} could not be told from the chance ones among them by a rule of the "
                "allowed length."
            )
        return [f"The result was compared with chance: {words.chance()}. {why}"]
    if words.of_ranking:
        return []
    return [
        f"The {name} is {trust.reached(words, name)}, against a target of {100 * target:g}%."
        for name, target in trust.missed_targets(words).items()
    ]


def advice(words: Words) -> list[str]:
    """What to try when the verdict is not `targets_met`."""
    if words.summary.verdict == "targets_met":
        return []
    if (review := trust.telling_review(words)) and trust.mostly_rejected(review):
        return ["See which scorers the reviewers confirmed (scorers.csv), and drop or change the others."]
    if not words.rule and words.details.own_pool:
        return ['Try other scorers or variations. A block with family = "default" adds the built-in pool.']
    if review:
        return ["For more to review, raise rule.max_size."]
    if words.only_describes and words.hunches:
        budget = [] if words.summary.targets.max_size else ["Set rule.max_size to the number that you can review."]
        return [*budget, "To measure the list, review a sample of it: rulemine review --random."]
    missed, tips = trust.missed_targets(words), []
    if "precision" in missed:
        tips.append(f"Confirm each {words.one} by other means before relying on it.")
    if "recall" in missed:
        tips.append("For a fuller list, lower rule.precision.")
    return [*tips, *words.advice()]


def limits(words: Words) -> list[str]:
    """What the result does not mean."""
    if not words.rule and words.details.own_pool:
        return ["This does not prove that there is nothing to find: a scorer sees only what it looks for."]
    if words.only_describes and words.hunches:
        return ["The list holds only what the hunches look for."]
    if words.basis == "labels":
        return ["The figure is only as good as the reviewers’ verdicts, which cannot say how many the list misses."]
    return words.limits()
