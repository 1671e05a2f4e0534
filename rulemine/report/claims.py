"""How page 1 opens: the badge, what was found, and what to do next."""

from rulemine.report.trust import in_percent, missed_targets, mostly_rejected, telling_review
from rulemine.report.wording import joined
from rulemine.report.words import Words

_NAMED = 3  # hunches fit in one sentence
_SHORT_OF = {"precision": "less sure", "recall": "less complete"}


def verdict_words(words: Words) -> str:
    if not words.rule:
        return "a signal, but no reliable rule" if words.details.stands_out else words.nothing().verdict
    if review := telling_review(words):
        return f"{'fully' if review.reviewed == words.rule.size else 'partly'} reviewed" + (
            ", and mostly rejected" if mostly_rejected(review) else ""
        )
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
    if review := telling_review(words):
        return "best_effort" if mostly_rejected(review) else "targets_met"
    return "best_effort" if words.rule and not in_percent(words) else words.summary.verdict


def headline(words: Words) -> str:
    """What was found, in how many of how many."""
    objects = words.count(words.summary.objects)
    if not words.rule:
        if words.details.stands_out:
            return f"Something in the {objects} goes beyond chance, but no reliable rule was found to pick it out."
        if words.details.own_pool:
            return f"Among {objects}, these scorers see no group that stands out from chance."
        return words.nothing().headline
    size = words.rule.size
    found, fit = f"{size:,} of {objects}", "fits" if size == 1 else "fit"
    if review := telling_review(words):
        seen = f"the {review.reviewed:,} that they have seen" if review.reviewed < size else "them"
        return f"{found} {fit} the rule, and reviewers confirmed {review.confirmed:,} of {seen}."
    if words.basis == "labels":
        return f"{found} {fit} a rule that reviewers have put to the test."
    if _learnt(words):
        return f"{found} {fit} a rule that describes those most like the ones that reviewers confirmed."
    if words.only_describes:
        top = "those that the hunches put first" if words.hunches else f"the {words.best} ones"
        return f"{found} {fit} a rule that describes {top}; it is not shown to beat chance."
    return f"{found} {words.found(size)}."


def highlights(words: Words) -> list[str]:
    """What the kind adds under the headline, and whether the user's hunches bear each other out."""
    hunches = words.hunches
    borne_out = [f"“{block.title}”" for block in hunches if block.borne_out]
    if not hunches or len(words.blocks) < 2 or words.summary.selection == "paper":
        return words.highlights()
    if not borne_out:
        agreeing = all(block.leader.code in ("unproven", "against") for block in hunches)
        return [*words.highlights(), *["The hunches agree with the other scorers no more than by chance."] * agreeing]
    if len(borne_out) == len(words.blocks):
        return [*words.highlights(), f"All {len(hunches):,} hunches bear each other out beyond chance."]
    return [*words.highlights(), f"Other scorers bear out {joined(borne_out, most=_NAMED)} beyond chance."]


def next_step(words: Words) -> str:
    if not words.rule:
        hint = "Take the ranking only as a hint of where to look."
        if words.details.own_pool and not words.details.stands_out:
            return "Other scorers might. Do not act on the ranking: even pure noise has a top."
        return hint if words.details.stands_out else words.nothing().next_step
    if review := telling_review(words):
        if mostly_rejected(review):
            return "Rely only on the confirmed ones, and tell the analyst that the rule picks out the wrong things."
        return "Follow up the confirmed ones."
    if words.only_describes:
        return "Use the list only to choose what to look at first."
    return f"{words.action} the list from the top."


def _learnt(words: Words) -> bool:
    review = words.details.review
    return words.of_ranking and review is not None and review.learnt == "rule"
