"""What a result lets its reader conclude, and what it does not, in sentences."""

from typing import Any

from rulemine.results.wording import Words, counted, joined, percent


def verdict_words(words: Words) -> str:
    if not words.rule:
        return "a signal, but no reliable rule" if words.details["stands_out"] else "nothing beyond chance"
    if words.of_ranking:
        return "a description only, not tested against chance"
    missed = joined(list(missed_targets(words)))
    if words.result.verdict == "targets_met":
        return "the rule meets the targets"
    return f"the rule misses the target for {missed}" if missed else "the rule narrowly misses a target"


def missed_targets(words: Words) -> dict[str, str]:
    """For each target that the rule misses, its figure beside the target."""
    if words.result.verdict != "best_effort" or words.of_ranking:
        return {}
    missed = {}
    for name in ("precision", "recall"):
        reached, target = (words.rule[name] or {}).get("estimate"), words.summary["targets"][name]
        if None not in (reached, target) and reached < target:
            shown = f"{100 * reached:.4g}%" if target - reached < 0.01 else percent(reached)
            missed[name] = f"{shown}, against a target of {100 * target:g}%"
    return missed


def headline(words: Words) -> str:
    """What was found, in how many of how many."""
    objects = words.count(words.summary["objects"])
    if not words.rule:
        if words.details["stands_out"]:
            return (
                f"The {objects} hold more than chance would give, but no rule was found that is right more often "
                "than wrong."
            )
        if words.conditions:
            return f"Among {objects}, no difference between {words.between} stands out from chance."
        return f"Among {objects}, no group stands out from chance."
    size = words.rule["size"]
    found, s = f"{size:,} of {objects}", "s" * (size == 1)
    if words.of_ranking:
        return f"{found} fit{s} a rule that describes the top of the ranking; it is not shown to beat chance."
    if words.conditions:
        return f"{found} appear{s} to differ between {words.between}."
    if words.kind == "scores":
        return f"{found} stand{s} out in the scores more than chance explains."
    return f"{found} fit{s} a pattern that is more common than chance explains."


def next_step(words: Words) -> str:
    if not words.rule:
        return "Do not act on the ranking: it is still written to ranking.csv, but means little."
    where = f"ranking.csv marks {'it' if words.rule['size'] == 1 else 'them'} with in_rule = 1"
    if words.of_ranking:
        return f"Use the list only to choose what to look at first; {where}."
    return f"{'Follow up' if words.conditions else 'Review'} the list from the top; {where}."


def compared(words: Words) -> str:
    objects, portrait = words.count(words.summary["objects"]), words.portrait
    if words.conditions:
        groups = portrait["conditions"]
        sizes = [group["samples"] for group in groups]
        each = joined([f"{group['samples']} {group['name']}" for group in groups])
        if len(groups) > 3:
            span = str(sizes[0]) if len(set(sizes)) == 1 else f"{min(sizes)} to {max(sizes)}"
            each = f"{span} in each of {len(groups)} conditions"
        blocks = f", in {counted(portrait['blocks'], 'block')} (pairs or batches)" if portrait["blocks"] else ""
        return f"{objects} in {sum(sizes):,} samples: {each}{blocks}. Changes are relative to {words.conditions[0]}."
    columns = sum(portrait["types"].values())
    if words.kind == "scores":
        names = joined([column["name"] for column in portrait["columns"]])
        return f"{objects}, each with {counted(columns, 'ready-made score')}{f': {names}' if columns <= 6 else ''}."
    return f"{objects}, compared with each other on {counted(columns, 'column')}."


def interval(figure: dict[str, Any] | None) -> str:
    """A share with its range."""
    if not figure or figure["estimate"] is None:
        return "unknown"
    known = None not in (figure["low"], figure["high"]) and figure["low"] != figure["high"]
    return percent(figure["estimate"]) + (f" ({percent(figure['low'])} to {percent(figure['high'])})" if known else "")


def trust(words: Words) -> list[dict[str, str]]:
    """Precision, then recall: each as a figure, what it is a share of, and the same in counts."""
    if not words.rule:
        return []
    rule, finding, size = words.rule, words.details["finding"], words.rule["size"]
    false = finding["false"]
    if words.of_ranking:
        top, hits = round(finding["sought"]), size - round(false["estimate"])
        labels = ["of the list is in the top of the ranking", "of that top is on the list"]
        texts = [
            f"The top is the {words.count(top)} ranked best. It holds {hits:,} of the {size:,} on the list.",
            f"The list leaves out {top - hits:,} of those {top:,}. How many are truly of interest is unknown.",
        ]
    else:
        real = "real differences" if words.conditions else f"{words.many} beyond chance"
        labels = [f"of the list is {'probably real' if words.conditions else 'beyond chance'}"]
        labels.append(f"of the detectable {real} are on it")
        texts = [f"Chance alone would give {_about(false['estimate'])} of these {size:,}{_span(false)}."]
        positives = words.summary["positives"]
        if positives["estimate"] is None:
            texts.append("The data cannot say how many the list misses.")
        else:
            misses = max(0, positives["estimate"] - round(size - false["estimate"]))
            texts.append(
                f"There are about {positives['estimate']:,} in all{_span(positives)}, so the list "
                + (f"misses about {misses:,}." if misses else "may miss none.")
            )
    return [
        {"name": name, "figure": figure, "range": span.strip("()"), "label": label, "text": text}
        for name, label, text in zip(("precision", "recall"), labels, texts, strict=True)
        for figure, _, span in [interval(rule[name]).partition(" ")]
    ]


def _about(count: float) -> str:
    return f"about {round(count):,}" if count >= 1 else "fewer than one"


def _span(figure: dict[str, Any]) -> str:
    known = None not in (figure["low"], figure["high"]) and round(figure["low"]) != round(figure["high"])
    return f" ({round(figure['low']):,} to {round(figure['high']):,})" if known else ""


def shortfall(words: Words) -> list[str]:
    """Why the verdict is not `targets_met`."""
    if not words.rule:
        why = (
            f"The best-ranked {words.many} could not be told from the chance ones among them by a rule of the "
            "allowed length."
            if words.details["stands_out"]
            else "The real data did not stand out clearly enough from these."
        )
        return [f"The analysis was repeated on data with nothing to find. {words.details['null']} {why}"]
    if words.of_ranking:
        return [
            f"No rule was found that reliably picks more {words.many} than chance would. This one only summarises "
            "the top of the ranking, and the figures above are exact counts of how well it does that."
        ]
    meaning = {
        "precision": "More of the list is chance than was asked for",
        "recall": "The list is less complete than was asked for",
    }
    return [f"{meaning[name]}: {name} is {text}." for name, text in missed_targets(words).items()]


def advice(words: Words) -> list[str]:
    """What to try when the verdict is not `targets_met`."""
    if words.result.verdict == "targets_met":
        return []
    if words.rule and not words.of_ranking:
        missed, tips = missed_targets(words), []
        if "precision" in missed:
            tips.append(f"Confirm each {words.one} by other means before relying on it.")
        if "recall" in missed:
            tips.append("For a fuller list, accept a lower precision or allow a longer rule.")
        return [*tips, *(["More samples per condition would help."] if words.conditions else [])]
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
        logs = " Fold changes take the file's values to be log2." * (words.result._spec.data.values == "log")
        return [
            "A difference is not proof of a cause: anything else that differs between the groups of samples, such as "
            f"a batch, shows in the same way. Differences too small to detect are not counted as missed.{logs}"
        ]
    if words.kind == "scores":
        return [f"A high score is unusual, not proof: a bias that the scores share shows in the same way. {invisible}"]
    return [
        f"Unusual is not proven: the data has no labels, so nothing here shows that these {words.many} are fraud, "
        f"disease or faults, or whatever else is sought. {invisible}"
    ]


def figures(words: Words) -> str:
    """Precision and recall on one line, with what they are measured against."""
    both = f"precision {interval(words.rule['precision'])}, recall {interval(words.rule['recall'])}"
    if words.of_ranking:
        return f"Against the top {words.count(words.details['finding']['sought'])} of the ranking: {both}."
    return f"Estimated against chance: {both}; the ranges are 90% intervals."
