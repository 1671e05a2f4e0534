"""`rulemine schema`."""

import json

from rulemine.kinds.registry import BUILT_IN
from rulemine.scorers.family import Option
from rulemine.spec.files import json_schema

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def spec_schema() -> str:
    schema = json_schema()
    schema["$defs"]["ScorerSpec"] |= scorers_schema()
    return json.dumps(schema, indent=2)


def scorers_schema() -> dict[str, object]:
    """Families that are not built in stay allowed, with any options."""
    cases, shared = (
        [],
        {"features": True, "weight": {"type": "number", "exclusiveMinimum": 0}, "name": {"type": "string"}},
    )
    for name, family in BUILT_IN.items():
        options = {
            key: _one_or_several(option)
            for key, option in {**family.options, "opposite": Option(False), "rule_only": Option(False)}.items()
        }
        allowed = {"properties": {"family": True, **shared, **options}, "additionalProperties": family.declared}
        cases.append({"if": {"properties": {"family": {"const": name}}}, "then": allowed})
    return {"properties": {"family": {"type": "string", "examples": ["default", *BUILT_IN]}}, "allOf": cases}


def _one_or_several(option: Option) -> dict[str, object]:
    one: dict[str, object] = {"type": _TYPES[type(option.default)]}
    if option.choices:
        one["enum"] = list(option.choices)
    if option.limits:
        one["minimum"], one["maximum"] = option.limits
    return {"default": option.default, "anyOf": [one, {"type": "array", "items": one, "minItems": 1}]}
