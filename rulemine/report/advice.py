"""Why a result falls short, what to try, and what it does not mean, in sentences."""

from rulemine.report.claims import missed_targets
from rulemine.report.wording import percent
from rulemine.report.words import Words

_SAID_ELSEWHERE = ("embeds_rows", "of_ranking")  # not about the conclusion, or repeated by `shortfall`


def warnings(words: Words) -> list[str]:
    """The warnings that bear on the conclusion, and that no other sentence here repeats."""
    texts = [note.text for note in words.result.notes if note.code not in _SAID_ELSEWHERE]
    low = words.rule.precision.low if words.rule and not words.of_ranking else None
    if low is not None and low < 0.5:
        texts.insert(0, f"The precision may be as low as {percent(low)}, so most of the list could be chance.")
    return texts


def shortfall(words: Words) -> list[str]:
    """Why the verdict is not `targets_met`."""
    if not words.rule:
        why = (
            f"The best-ranked {words.many} could not be told from the chance ones among them by a rule of the "
            "allowed length."
            if words.details.stands_out
            else "The real data did not stand out clearly enough from that."
        )
        return [f"The result was compared with chance: {words.chance()}. {why}"]
    if words.of_ranking:
        return [
            f"No rule was found that both reliably beats chance and picks the best-ranked {words.many}. This one only "
            "summarises the top of the ranking, and its two figures are exact counts of how well it does that."
        ]
    return [f"The {name} is {text}." for name, text in missed_targets(words).items()]


def advice(words: Words) -> list[str]:
    """What to try when the verdict is not `targets_met`."""
    if words.result.summary.verdict == "targets_met":
        return []
    missed, tips = missed_targets(words), []
    if "precision" in missed:
        tips.append(f"Confirm each {words.one} by other means before relying on it.")
    if "recall" in missed:
        tips.append("For a fuller list, accept a lower precision or allow a longer rule.")
    return [*tips, *words.advice()]


def limits(words: Words) -> list[str]:
    """What the result does not mean."""
    if words.rule and not words.shows_shares:
        unproven = (
            f"Unusual is not proven: no labels were used, so nothing shows that these {words.many} are fraud, disease, "
            "faults or whatever else is sought."
        )
        return [unproven, *words.limits()]
    return words.limits()
