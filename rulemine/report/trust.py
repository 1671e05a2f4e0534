"""How far the list can be trusted: against chance, against the ranking, or by the reviewers' verdicts."""

from typing import Literal, TypedDict

from rulemine.report.wording import ALMOST_ALL, percent
from rulemine.report.words import Words
from rulemine.results.details import FindingDetails, ReviewDetails, Tally
from rulemine.results.summary import Figure, Positives, RuleSummary

Name = Literal["precision", "recall"]

_SOME = 10  # verdicts; fewer rejections may be bad luck


class Measure(TypedDict):
    name: Name
    figure: str
    range: str
    label: str  # what the figure is a share of
    text: str  # the same in counts. It ends on that share, and not on its opposite
    aim: str  # the target, if it was missed
    shares: Figure[float]


def estimates(words: Words) -> dict[Name, Figure[float]]:
    if not words.rule:
        return {}
    both: dict[Name, Figure[float] | None] = {"precision": words.rule.precision, "recall": words.rule.recall}
    return {name: figure for name, figure in both.items() if figure}


def missed_targets(words: Words) -> dict[Name, float]:
    if words.summary.verdict != "best_effort" or words.of_ranking:
        return {}
    targets = {"precision": words.summary.targets.precision, "recall": words.summary.targets.recall}
    return {
        name: target
        for name, figure in estimates(words).items()
        if (target := targets[name]) is not None and figure.estimate < target
    }


def in_percent(words: Words) -> bool:
    """Whether page 1 may give percentages. A reader takes them for the share of real cases, so they must be that."""
    if words.basis == "labels":
        return True
    return words.basis == "null" and words.shows_shares and not telling_review(words)


def telling_review(words: Words) -> Tally | None:
    """The verdicts on the list, where they say more than any estimate: they are complete, or mostly against it."""
    if not (words.rule and words.details.review):
        return None
    tally = words.details.review.on_list
    return tally if tally.reviewed == words.rule.size or (tally.reviewed >= _SOME and mostly_rejected(tally)) else None


def mostly_rejected(tally: Tally) -> bool:
    return tally.confirmed < tally.reviewed / 2


def share(words: Words, value: float | None) -> str:
    """A precision or a recall. An estimate never reads as certain."""
    return percent(value if value is None or words.of_ranking or _counted(words) else min(value, ALMOST_ALL))


def reached(words: Words, name: Name) -> str:
    """The rule's figure, with digits enough to show that it is below a target that it missed."""
    estimate, target = estimates(words)[name].estimate, missed_targets(words).get(name)
    if target is not None and round(100 * estimate) >= 100 * target:
        return f"{int(10_000 * estimate) / 100:g}%"
    return share(words, estimate)


def labels(words: Words) -> tuple[str, str]:
    """What precision and recall are shares of; each completes "90% ..."."""
    if words.of_ranking:
        return "of the list is in the top of the ranking", "of that top are on the list"
    if _counted(words):
        return "of the list was confirmed by reviewers", "of all real cases are on the list"
    if words.basis == "labels":
        return "of the list would probably be confirmed by reviewers", "of all real cases are on the list"
    return words.measures()


def measures(words: Words) -> list[Measure]:
    if not words.rule or not words.details.finding:
        return []
    texts, missed = _counts(words, words.rule, words.details.finding), missed_targets(words)
    return [
        Measure(
            name=name,
            figure=reached(words, name),
            range=_range(figure),
            label=label,
            text=text,
            aim=f"{100 * missed[name]:g}%" if name in missed else "",
            shares=figure,
        )
        for (name, figure), label, text in zip(estimates(words).items(), labels(words), texts, strict=False)
    ]


def unchecked(words: Words) -> list[str]:
    """What stands on page 1 in place of percentages. The first sentence is the one to remember."""
    rule, finding, review = words.rule, words.details.finding, words.details.review
    if not rule or not finding or in_percent(words):
        return []
    if told := telling_review(words):
        rest = "" if told.reviewed == rule.size else f" The other {rule.size - told.reviewed:,} are unchecked."
        caution = f"The rule was fitted to the verdicts, so it may do worse on other {words.many}."
        return [
            f"Reviewers rejected {told.reviewed - told.confirmed:,} of {told.reviewed:,}.{rest}",
            *[caution] * bool(review and review.learnt == "rule"),
        ]
    checked = review and review.on_list.reviewed
    sentences = ["Too little of this list has been checked." if checked else "Nobody has checked this list."]
    if review:
        sentences.append(_reviewed_so_far(review))
    if words.only_describes:
        sentences.append(f"The rule describes the top of the ranking. {_counts(words, rule, finding)[0]}")
    elif not words.of_ranking:
        false = finding.false
        sentences.append(
            f"Your data has {words.count(rule.size)} like this. Chance alone would give {about(false.estimate)}"
            f"{_span(false)}."
        )
    if not words.shows_shares and not checked:
        sentences.append(
            "Unusual does not mean wrong. How many are fraud, faults or whatever else you seek, only a review of some "
            "drawn at random can tell."
        )
    return sentences


def figures(words: Words) -> str:
    """Precision and recall on one line, with what they are measured against."""
    both = ", ".join(
        f"{name} {reached(words, name)} ({_range(figure)})".removesuffix(" ()")
        for name, figure in estimates(words).items()
    )
    if (told := telling_review(words)) and (words.basis != "labels" or _counted(words)):
        return f"Reviewers confirmed {told.confirmed:,} of the {told.reviewed:,} on the list that they have seen."
    if words.rule and words.of_ranking and words.details.finding:
        if not words.shows_shares:
            return f"Nothing says how many are real cases. {_counts(words, words.rule, words.details.finding)[0]}"
        return f"Against the top {words.count(words.details.finding.sought)} of the ranking: {both}."
    if words.basis == "labels":
        return f"Estimated from the reviews: {both}; the range is a 90% interval."
    return f"Estimated against chance: {both}; the ranges are 90% intervals."


def about(count: float) -> str:
    return f"about {round(count):,}" if count >= 1 else "fewer than one"


def _counts(words: Words, rule: RuleSummary, finding: FindingDetails) -> list[str]:
    """Precision, and recall where there is one, as counts."""
    size, false, review = rule.size, finding.false, words.details.review
    hits = size - round(false.estimate)
    if words.of_ranking:
        top = round(finding.sought)
        best = f"the {words.count(top)} ranked best"
        if hits == size:
            overlap = f"The list is exactly {best}." if size == top else f"All of the list is among {best}."
        elif hits == top:
            overlap = f"The list holds {best}, and {size - hits:,} more."
        else:
            overlap = f"Of the {size:,} on the list, {hits:,} are among {best}."
        return [
            overlap,
            f"How many are truly of interest is unknown. The list holds {hits:,} of those {top:,}.",
        ]
    if _counted(words):
        return ["It is a count, since every one was reviewed."]
    if words.basis == "labels" and review:
        drawn = review.at_random
        return [
            f"Reviewers confirmed {drawn.confirmed:,} of {words.count(drawn.reviewed)} drawn at random from the list. "
            f"They would confirm about {hits:,} of all {size:,}."
        ]
    return [
        f"Chance alone would give {about(false.estimate)}{_span(false)}, which leaves about {hits:,} of the {size:,}.",
        _recalled(words.summary.positives, hits),
    ]


def _counted(words: Words) -> bool:
    """Whether the precision is known exactly."""
    review = words.details.review
    return bool(words.basis == "labels" and words.rule and review and review.on_list.reviewed == words.rule.size)


def _recalled(positives: Positives, hits: int) -> str:
    if positives.estimate is None:
        return "The data cannot say how many there are in all."
    found = f"about {hits:,} of them" if hits < positives.estimate else "perhaps all of them"
    return f"There are about {positives.estimate:,} in all{_span(positives)}, and the list holds {found}."


def _reviewed_so_far(review: ReviewDetails) -> str:
    on_list = review.on_list
    if not on_list.reviewed:
        return f"Reviewers have seen {review.overall.reviewed:,}, but none of those is on the list."
    return (
        f"Reviewers have seen {on_list.reviewed:,} on the list and confirmed {on_list.confirmed:,}. Too few were drawn "
        "at random to speak for the rest."
    )


def _range(figure: Figure[float]) -> str:
    return f"{percent(figure.low)} to {percent(figure.high)}" if figure.low != figure.high else ""


def _span(figure: Figure[float] | Positives) -> str:
    if figure.low is None or figure.high is None or round(figure.low) == round(figure.high):
        return ""
    return f" ({round(figure.low):,} to {round(figure.high):,})"
