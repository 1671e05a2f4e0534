"""Find a rule in a DataFrame and apply it to new rows. The readings are simulated: 5% of the pumps are failing."""

import numpy as np
import pandas as pd

import rulemine


def readings(pumps: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    failing = rng.random(pumps) < 0.05
    return pd.DataFrame(
        {
            "pump": [f"P{seed}-{number}" for number in range(pumps)],
            "temperature": rng.normal(60 + 15 * failing, 5),
            "vibration": rng.normal(2 + 1.2 * failing, 0.4),
            "flow": rng.normal(100 - 30 * failing, 10),
            "age": rng.integers(1, 20, pumps),
        }
    )


result = rulemine.mine({"data": {"kind": "table", "id": "pump"}}, readings(1000, seed=1))
print(result.verdict)
print(result.ranking[["id", "rank", "score", "in_rule"]].head())
if result.rule:
    print(result.rule.text)
    print(result.rule.apply(readings(200, seed=2)).query("in_rule == 1"))
