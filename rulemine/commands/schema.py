"""`rulemine schema`."""

import json

from rulemine.kinds.schema import scorers_schema
from rulemine.spec.files import json_schema


def spec_schema() -> str:
    schema = json_schema()
    schema["$defs"]["ScorerSpec"] |= scorers_schema()
    return json.dumps(schema, indent=2)
