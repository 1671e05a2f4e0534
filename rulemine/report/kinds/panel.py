"""The part of the report that says which experts to trust, and why."""

import pandas as pd

from rulemine.kinds.studies.portrait import ExpertProfile, PanelProfile
from rulemine.report.pieces import Block, Column, Table
from rulemine.report.wording import joined
from rulemine.results.summary import Summary

_NAMED = 3  # experts in one sentence
_STANDINGS = {  # by the code of the reason: whether to trust the expert, and why
    "agrees": ("Yes", "Others bear it out, far beyond chance."),
    "unproven": ("Perhaps", "Others bear it out no more than chance gives."),
    "unchecked": ("Unknown", "No agreement shows its worth."),
    "blind": ("No", "Does not agree with the trusted experts."),
    "against": ("No", "Ranks against the trusted experts."),
}
_HOW = (
    "Nobody told the analysis which experts are right. Experts that work independently agree only where they see the "
    "same thing, so each is trusted as far as the others bear it out. One that alone sees something true counts for "
    "less, and a bias that several share would pass for knowledge."
)


def _some(names: list[str]) -> str:
    if len(names) <= _NAMED + 1:
        return joined(names)
    return f"{', '.join(names[:_NAMED])} and {len(names) - _NAMED} others"


def whom_to_trust(panel: PanelProfile) -> list[str]:
    """For page 1, whose warnings name the experts that were left out or turned round."""
    experts = sorted(panel.experts, key=lambda expert: -expert.weight)
    trusted = [expert.name for expert in experts if expert.standing == "agrees"]
    if not trusted:
        return ["No agreement tells the experts apart, so they count alike."] if len(experts) > 1 else []
    verb = "is" if len(trusted) == 1 else "are"
    most = joined(trusted[:_NAMED])
    return [f"Of the {len(experts):,} experts, {len(trusted):,} {verb} borne out by others, most of all {most}."]


def blocks(panel: PanelProfile, summary: Summary, many: str) -> list[Block]:
    from rulemine.report.figures import experts

    return [_HOW, _table(panel, summary, many), *_plan(panel, summary, many), experts.agreement(panel)]


def _standing(expert: ExpertProfile) -> tuple[str, str]:
    """The other codes are those of a selection against supplied null scores, or by the papers' thresholds."""
    return _STANDINGS.get(expert.standing, ("Yes" if expert.weight else "No", "See the table of scorers."))


def _why(expert: ExpertProfile) -> str:
    why = _standing(expert)[1] + ("" if expert.weight else " It was left out.")
    if expert.turned:
        why += " It was upside down, and was turned round."
    if expert.copies:
        why += f" Behaves as a copy of {_some(expert.copies)}; together they count about once."
    return why


def _table(panel: PanelProfile, summary: Summary, many: str) -> Table:
    experts = panel.experts
    columns = [
        Column("Expert", pd.Series([expert.name for expert in experts]), "text"),
        Column("Trust", pd.Series([_standing(expert)[0] for expert in experts]), "text"),
        Column("Weight", pd.Series([expert.weight for expert in experts]), "share"),
    ]
    if any(expert.scored < summary.objects for expert in experts):
        columns.append(Column(f"{many.capitalize()} scored", pd.Series([expert.scored for expert in experts])))
    if summary.rule:
        columns += [
            Column("In the rule", pd.Series(["yes" if expert.votes else "no" for expert in experts]), "text"),
            Column("Misses", pd.Series([expert.eps_y for expert in experts], dtype=float), "share"),
            Column("False alarms", pd.Series([expert.eps_x for expert in experts], dtype=float), "share"),
        ]
    return Table([*columns, Column("Why", pd.Series(map(_why, experts)), "text")])


def _plan(panel: PanelProfile, summary: Summary, many: str) -> list[str]:
    vote, plan, rule = panel.vote, summary.plan, summary.rule
    if not (vote and plan and rule):
        return []
    group = "at the top of the ranking" if rule.basis == "ranking" else "that stand out"
    rates = (
        f"“Misses” is the share of the {many} {group} that fail an expert’s test, and “false alarms” the share of the "
        "others that pass it. Both are estimates, at the expert’s cut in the rule or else at its best cut."
    )
    if vote.voters == 1:
        return [rates]
    side = " on the same side" if vote.sides > 1 else ""
    why = (
        f"Alone, a useful expert misses {plan.eps_y:.0%} on average and raises false alarms on {plan.eps_x:.1%}. "
        f"Theory predicts that asking for {plan.order} such tests{side} gives a precision of "
        f"{plan.precision:.0%} and a recall of {plan.recall:.0%}."
    )
    if rule.basis == "null" and rule.recall:
        why += (
            f" Checked against made-up panels with nothing to find, the rule has {rule.precision.estimate:.0%} and "
            f"{rule.recall.estimate:.0%}."
        )
    return [rates, why]
