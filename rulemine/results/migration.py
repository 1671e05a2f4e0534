"""What the first release's details.json lacks, recovered from the sentences in its other files."""

import re
from collections.abc import Iterable

from pydantic import JsonValue

from rulemine.io.stored import Content, plain
from rulemine.notes import Note

_WARNING_CODES = {"rule.json ": "embeds_rows", "The number of positives cannot be estimated": "of_ranking"}


def with_notes(details: Content, warnings: Iterable[str], reasons: Iterable[str]) -> Content:
    if "notes" in details:
        return details
    added: dict[str, JsonValue] = {
        "notes": plain([_warning(text) for text in warnings]),
        "reasons": plain([_reason(text) for text in reasons]),
        "tables": {},
    }
    return added | dict(details)


def _warning(text: str) -> Note:
    return Note(next((code for start, code in _WARNING_CODES.items() if text.startswith(start)), "other"), text)


def _reason(text: str) -> Note:
    percent = re.search(r"(\d+)%", text)
    return Note("other", re.sub(r"^(kept|dropped): ", "", text), int(percent[1]) / 100 if percent else None)
