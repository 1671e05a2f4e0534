"""The predicates of a ledger's rule, as an auditor would say them."""

from collections.abc import Mapping

from rulemine.rules.predicate import Predicate

_DUPLICATES = {
    "same document": "it repeats the {same}amount and document number of another {one}",
    "retyped document": "it repeats the {same}amount and document number of another {one}, perhaps retyped",
    "same amount": "it repeats the {both}amount of another {one}, with its document number or within three weeks",
}
_OR_NUMBER = ", with its document number or"
_UNLESS = " (unless that is a custom or was credited)"
_TESTS = {
    "times_median": "its amount is {ratio} the median in its currency",
    "split_parts": "it is one of {value} or more parts under an approval limit that they reach together",
    "times_peers": "its {size} is {ratio} the usual for {peers}",
    "times_usual": "its {size} is {ratio} the usual for its {entity}",
    "size_odds": "its {size} is so far from the usual, given the spread, that the odds are 1 in {value} or less",
    "just_under_limit": "it is just under an approval limit",
    "round_to": "it is a round multiple of {value}",
    "odd_first_digit": "it starts with a digit that its {entity} uses too often",
    "odd_day": "it falls on a rare day of the week",
    "burst_rows": "it is in a burst of {value} or more {many} of its {entity} within a week",
    "new_entity": "its {entity} is new",
    "dormant_days": "its {entity} had been silent for {value} days or more",
    "consecutive_documents": "it is in a run of {value} or more consecutive document numbers",
}


def test_words(predicate: Predicate, roles: Mapping[str, str], one: str, many: str) -> str | None:
    """None unless the predicate asks that a row fails an audit test. `roles` has the names of the ledger's columns."""
    name, value, entity = predicate.name, predicate.value, roles.get("entity", "entity")
    if not predicate.source.startswith("column:"):
        return None
    if name == "duplicate" and predicate.op == "in" and value == tuple(reversed(_DUPLICATES))[-len(value) :]:
        same, both = (f"{entity}, ", f"{entity} and ") if "entity" in roles else ("", "")
        text = _DUPLICATES[value[0]] if "document" in roles else _DUPLICATES[value[0]].replace(_OR_NUMBER, "")
        return text.format(one=one, same=same, both=both) + _UNLESS
    if name not in _TESTS:
        return None
    if value == ("yes",):
        return _TESTS[name].format(entity=entity)
    if predicate.op != ">=" and not (predicate.op == "<=" and "{ratio}" in _TESTS[name]):
        return None
    whole = f"the ledger (where its {entity} has no history)" if "entity" in roles else "the ledger"
    return _TESTS[name].format(
        many=many,
        entity=entity,
        value=f"{value:,.10g}",
        ratio=f"at {'least' if predicate.op == '>=' else 'most'} {value:,g} times",
        size="unit price" if "quantity" in roles else "amount",
        peers=f"its {roles['peers']}" if "peers" in roles else whole,
    )
