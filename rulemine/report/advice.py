"""Why a result falls short, what to try, and what it does not mean, in sentences."""

from rulemine.report.claims import chance, missed_targets
from rulemine.report.wording import Words, percent

_SAID_ELSEWHERE = ("embeds_rows", "of_ranking")  # not about the conclusion, or repeated by `shortfall`
_ORDINARY_LINK = (
    "An ordinary link between columns, such as two dates that usually match, can also make a line. If one looks "
    "obvious to you, leave out one of its columns and run again."
)


def warnings(words: Words) -> list[str]:
    """The warnings that bear on the conclusion, and that no other sentence here repeats."""
    texts = [note.text for note in words.result.notes if note.code not in _SAID_ELSEWHERE]
    low = (words.rule["precision"] or {}).get("low") if words.rule and not words.of_ranking else None
    if low is not None and low < 0.5:
        texts.insert(0, f"The precision may be as low as {percent(low)}, so most of the list could be chance.")
    return texts


def shortfall(words: Words) -> list[str]:
    """Why the verdict is not `targets_met`."""
    if not words.rule:
        why = (
            f"The best-ranked {words.many} could not be told from the chance ones among them by a rule of the "
            "allowed length."
            if words.details["stands_out"]
            else "The real data did not stand out clearly enough from that."
        )
        return [f"The result was compared with chance: {chance(words)}. {why}"]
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
    if words.rule and not words.of_ranking:
        missed, tips = missed_targets(words), []
        if "precision" in missed:
            tips.append(f"Confirm each {words.one} by other means before relying on it.")
        if "recall" in missed:
            tips.append("For a fuller list, accept a lower precision or allow a longer rule.")
        return [*tips, *(["More samples per condition usually help."] if words.conditions else [])]
    if words.conditions:
        return [
            "Check the sample map under “The data” for a mislabelled or outlying sample.",
            "If samples were paired or handled in batches, declare these as blocks.",
            "Add samples: small differences need more of them to show.",
        ]
    if words.kind == "scores":
        tips = ["Check that every score where lower is better, such as a p-value, is declared as ascending."]
        supplied = words.summary["null"]["method"] == "supplied"
        return [
            *tips,
            "Add a score from a tool that works differently."
            if supplied
            else "Supply null scores: the same tools' results on data with nothing to find.",
        ]
    return [
        "Declare which values of each column are suspect, and leave out columns that cannot matter.",
        "Add columns that express what you are looking for, such as a ratio of two others.",
    ]


def limits(words: Words) -> list[str]:
    """What the result does not mean."""
    invisible = "A group that is no more frequent than chance predicts stays invisible to this method."
    if not words.rule:
        unseen = "Differences may be too small to see with these samples." if words.conditions else invisible
        return [f"This does not prove that there is nothing to find. {unseen}"]
    if words.conditions:
        logs = " Fold changes take the file’s values to be log2." * (words.result.spec.data.values == "log")
        return [
            "A difference is not proof of a cause: anything else that differs between the groups of samples, such as "
            f"a batch, shows in the same way. Differences too small to detect are not counted as missed.{logs}"
        ]
    if words.kind == "scores":
        return [f"Standing out is not proof: a bias that the scores share shows in the same way. {invisible}"]
    precision = (
        "Precision here only says how well the rule describes the ranking"
        if words.of_ranking
        else "Precision here only means “not explained by chance”"
    )
    return [
        f"Unusual is not proven. {precision}: no labels were used, so nothing shows that these {words.many} are "
        f"fraud, disease, faults or whatever else is sought. {invisible}",
        *[_ORDINARY_LINK] * any(len(term) > 1 for term in words.terms),
    ]
