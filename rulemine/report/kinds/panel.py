"""The part of the report that says which experts to trust, and why."""

import pandas as pd

from rulemine.kinds.studies.portrait import ExpertProfile, PanelProfile
from rulemine.report.pieces import Block, Column, Table
from rulemine.report.wording import ALMOST_ALL, counted, joined, percent
from rulemine.results.summary import Summary

_NAMED = 3  # experts in one sentence
_STANDINGS = {  # by the code of the reason: whether to trust the expert, and why
    "agrees": ("Yes", "It agrees with others more than unrelated experts would."),
    "unproven": ("Perhaps", "It does not clearly agree with others more than unrelated experts would."),
    "unchecked": ("Unknown", "No agreement shows its worth."),
    "blind": ("No", "Does not agree with the others."),
    "against": ("No", "Ranks against the others."),
}
_HOW = (
    "Nobody told the analysis which experts are right. Experts that work independently agree only where they see the "
    "same thing, so each is trusted as far as the others bear it out. One that alone sees something true counts for "
    "less, and a bias that several share would pass for knowledge."
)
_HOW_BY_NULL = (
    "Each expert was compared with its own scores on the supplied data with nothing to find, and counts by how much it "
    "finds beyond those. Agreement with the others earns it nothing."
)
_HOW_BY_PAPER = (
    "Nobody told the analysis which experts are right. Those that agree with others more on your data than on shuffled "
    "data were kept, by fixed thresholds. A bias that several share would pass for knowledge."
)


def _some(names: list[str]) -> str:
    if len(names) <= _NAMED + 1:
        return joined(names)
    return f"{', '.join(names[:_NAMED])} and {len(names) - _NAMED} others"


def by_agreement(summary: Summary) -> bool:
    """Whether the weights come from how far the others bear each expert out."""
    return summary.selection == "calibrated" and summary.null.method != "supplied"


def whom_to_trust(panel: PanelProfile) -> list[str]:
    """For page 1, whose warnings name the experts that were left out or turned round."""
    experts = sorted(panel.experts, key=lambda expert: -expert.weight)
    trusted = [expert.name for expert in experts if expert.standing == "agrees"]
    if not trusted:
        return ["No expert is clearly borne out by the others."] if len(experts) > 1 else []
    verb = "is" if len(trusted) == 1 else "are"
    most = joined(trusted[:_NAMED])
    return [f"Of the {len(experts):,} experts, {len(trusted):,} {verb} borne out by others, most of all {most}."]


def blocks(panel: PanelProfile, summary: Summary, many: str) -> list[Block]:
    from rulemine.report.figures import experts

    how = _HOW if by_agreement(summary) else _HOW_BY_PAPER if summary.selection == "paper" else _HOW_BY_NULL
    told = [*_columns(panel, summary, many), *_plan(panel, summary)]
    return [how, _table(panel, summary, many), *told, experts.agreement(panel)]


def _standing(expert: ExpertProfile, summary: Summary) -> tuple[str, str]:
    """Against supplied null scores, or by the papers' thresholds, a weight says only that it was used."""
    otherwise = ("Used" if expert.weight else "Not used", "See the table of scorers.")
    return _STANDINGS.get(expert.standing, otherwise) if by_agreement(summary) else otherwise


def _why(expert: ExpertProfile, summary: Summary) -> str:
    why = _standing(expert, summary)[1] + ("" if expert.weight else " It was left out.")
    if expert.turned:
        why += " It was upside down, and was turned round."
    if expert.copies:
        why += f" Behaves as a copy of {_some(expert.copies)}; together they count about once."
    return why


def _table(panel: PanelProfile, summary: Summary, many: str) -> Table:
    experts = panel.experts
    columns = [
        Column("Expert", pd.Series([expert.name for expert in experts]), "text"),
        Column("Trust", pd.Series([_standing(expert, summary)[0] for expert in experts]), "text"),
        Column("Weight", pd.Series([expert.weight for expert in experts]), "share"),
    ]
    if any(expert.scored < summary.objects for expert in experts):
        columns.append(Column(f"{many.capitalize()} scored", pd.Series([expert.scored for expert in experts])))
        if all(expert.shared is not None for expert in experts):
            columns.append(Column("Shared with others", pd.Series([expert.shared for expert in experts])))
    if summary.rule:
        columns += [
            Column("In the rule", pd.Series(["yes" if expert.votes else "no" for expert in experts]), "text"),
            Column("Misses", pd.Series([expert.eps_y for expert in experts], dtype=float), "share"),
            Column("False alarms", pd.Series([expert.eps_x for expert in experts], dtype=float), "share"),
        ]
    if all(expert.lost_without is not None for expert in experts):
        columns.append(Column("Lost without it", pd.Series([expert.lost_without for expert in experts])))
    return Table([*columns, Column("Why", pd.Series([_why(expert, summary) for expert in experts]), "text")])


def _columns(panel: PanelProfile, summary: Summary, many: str) -> list[str]:
    if not summary.rule:
        return []
    group = "that stand out" if summary.rule.basis == "null" else "that the rule aims at"
    text = (
        f"“Misses” is the share of the {many} {group} that fail an expert’s test, and “false alarms” the share of the "
        "others that pass it. Both are estimates, at the expert’s cut in the rule or else at its best cut."
    )
    if all(expert.lost_without is not None for expert in panel.experts):
        text += f" “Lost without it” counts the listed {many} that would fail the same rule without the expert’s vote."
    return [text]


def _plan(panel: PanelProfile, summary: Summary) -> list[str]:
    vote, plan, rule = panel.vote, summary.plan, summary.rule
    if not (vote and plan and rule) or vote.voters == 1:
        return []
    side = " on the same side" if vote.sides > 1 else ""
    against = "" if rule.basis == "null" else ", measured by the ranking and not by the truth"
    why = (
        f"At the cuts that the search started from, a useful expert misses {plan.eps_y:.0%} on average and raises "
        f"false alarms on {plan.eps_x:.1%}. If the experts erred independently, asking for "
        f"{counted(plan.order, 'such test')}{side} would give a precision of {plan.precision:.0%} and a recall of "
        f"{plan.recall:.0%}{against}."
    )
    if rule.basis == "null" and rule.recall:
        null = "the supplied scores" if summary.null.method == "supplied" else "made-up panels"
        precision, recall = (percent(min(figure.estimate, ALMOST_ALL)) for figure in (rule.precision, rule.recall))
        why += (
            f" The finished rule asks for {vote.needed} of {vote.voters}. Checked against {null} with nothing to find, "
            f"it has {precision} and {recall}."
        )
    return [why]
