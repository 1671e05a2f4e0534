"""Small made-up ledgers."""

import numpy as np
import pandas as pd

from rulemine.pipeline import read_job

ROLES = {"amount": "Amount", "date": "Date", "entity": "Vendor", "document": "Invoice", "approval_limits": [5000]}


def spec_of(roles=ROLES, **sections):
    return {"data": {"kind": "table"}, "ledger": roles, **sections}


def rows_of(*rows):
    ledger = pd.DataFrame(rows, columns=["id", "Vendor", "Date", "Invoice", "Amount"])
    return ledger.assign(Date=pd.to_datetime(ledger.Date))


def background():
    """Twenty vendors with thirty bills each of about 200, on the working days of 2024."""
    rng, days = np.random.default_rng(0), pd.bdate_range("2024-01-01", "2024-12-31")
    return rows_of(
        *(
            (f"x{v}-{i}", f"V{v}", days[8 * i + rng.integers(8)], str(50_000 + 97 * i + v), round(amount, 2))
            for v in range(20)
            for i, amount in enumerate(200 * rng.lognormal(0, 0.25, 30))
        )
    )


def with_rows(*rows):
    return pd.concat([background(), rows_of(*rows)], ignore_index=True)


def audit_of(ledger, roles=ROLES):
    return read_job(spec_of(roles), ledger).setup.audited.audit


def failing(audit, name):
    [position] = [i for i, test in enumerate(audit.tests) if test.name == name]
    return set(audit.book.ids[audit.rarity[position] > 0])


def reason_of(audit, name):
    return audit.reason(list(audit.book.ids).index(name))
