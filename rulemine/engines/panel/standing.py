"""Why each expert is trusted or not, and what the run has to say about that."""

from collections.abc import Sequence

import numpy as np

from rulemine.engines.panel.inquiry import Inquiry
from rulemine.engines.panel.panel import CLEAR
from rulemine.errors import listing
from rulemine.notes import Note

_AGREES = Note("agrees", "it agrees with experts that are not its copies far more than chance gives")
_UNPROVEN = Note("unproven", "it shows too little to be judged by, and nothing speaks against it")
_UNCHECKED = Note("unchecked", "no two experts clearly agree, copies apart, so all count alike")
_BLIND = Note("blind", "it does not agree with the experts that see the class")
_AGAINST = Note("against", "it ranks against the experts that see the class")
_ONLY_TOPS = Note(
    "only_tops",
    "The lists agree more than unrelated ones would. But top lists alone do not show whether a class or shared noise "
    "is the cause, so the rule only describes where they agree. If the experts used separate data, set "
    'null.method = "shuffle".',
    plain="The lists agree more than unrelated ones would, but they do not show whether shared noise is why.",
)
_NO_UNIVERSE = Note(
    "no_universe",
    "Every expert gives only a top list. Set data.universe to the number of objects that could have been listed; "
    "without it, their overlap by chance can only be guessed.",
    plain="It is not known from how many objects the lists were drawn, so their overlap by chance was guessed.",
)


def reasons(inquiry: Inquiry, names: Sequence[str]) -> list[Note]:
    found = []
    for expert in range(len(names)):
        note = _standing(inquiry, expert)
        clauses = [note.text]
        if inquiry.orientation[expert] < 0:
            clauses.append("it was turned round")
        if copies := copies_of(inquiry, expert, names):
            clauses.append(f"it behaves as a copy of {listing(copies)}")
        found.append(note._replace(text="; ".join(clauses)))
    return found


def copies_of(inquiry: Inquiry, expert: int, names: Sequence[str]) -> list[str]:
    return [names[other] for other in np.flatnonzero(inquiry.groups.together[expert]).tolist() if other != expert]


def _standing(inquiry: Inquiry, expert: int) -> Note:
    model = inquiry.model
    if not model.shares[expert]:
        return _AGAINST if model.support[expert] < -CLEAR else _BLIND
    if not model.proven.any():
        return _UNCHECKED
    return _AGREES if model.proven[expert] else _UNPROVEN


def warnings(inquiry: Inquiry, names: Sequence[str], *, universe_known: bool) -> list[Note]:
    def those(standing: Note) -> list[str]:
        return [name for expert, name in enumerate(names) if _standing(inquiry, expert) == standing]

    notes = []
    if turned := [name for name, way in zip(names, inquiry.orientation, strict=True) if way < 0]:
        plain = f"These experts were upside down and were turned round: {listing(turned, len(turned))}."
        advice = "If lower is better in them, list them in `ascending`; if not, look for a mistake in their scores."
        notes.append(Note("turned", f"{plain} {advice}", plain=plain))
    if against := those(_AGAINST):
        plain = f"These experts rank against the others and were left out: {listing(against)}."
        advice = "Check their place in `ascending`, or for a signed score which way round its comparison is."
        notes.append(Note("against", f"{plain} {advice}", plain=plain))
    if blind := those(_BLIND):
        notes.append(Note("blind", f"These experts do not agree with the others and were left out: {listing(blind)}."))
    for number in dict.fromkeys(inquiry.groups.number.tolist()):
        members = [name for name, own in zip(names, inquiry.groups.number, strict=True) if own == number]
        if len(members) > 1:
            text = f"These experts behave as copies, so together they count about once: {listing(members)}."
            notes.append(Note("copies", text))
    if inquiry.basis == "ranking":
        notes.append(_ONLY_TOPS)
    if inquiry.panel.top_list.all() and not universe_known:
        notes.append(_NO_UNIVERSE)
    return notes
