"""What `init` makes of codes and of a ledger's columns."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from rulemine.commands.init.starter import starter_spec
from rulemine.data.codes import named_as_code
from tests.ledgers import background


def first_spec(table, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False)
    text = starter_spec([tmp_path / "data.csv"])
    return text, tomllib.loads(text)


@pytest.mark.parametrize(
    "name", ["VendorNo", "ZipCode", "GL Account", "vendor_id", "POSTCODE", "Cost Centre", "Item #", "ACCTNUM"]
)
def test_names_of_codes(name):
    assert named_as_code(name)


@pytest.mark.parametrize(
    "name", ["No of items", "num_failed_logins", "NumberOfCars", "Account age", "Invoice total", "Valid"]
)
def test_names_of_quantities(name):
    assert not named_as_code(name)


def test_codes_are_never_left_as_quantities(tmp_path):
    rng = np.random.default_rng(0)
    columns = {"VendorNo": rng.integers(1, 30, 200), "Zip": rng.integers(10_000, 99_999, 200)}
    columns |= {
        "Stelle": rng.choice([4100, 6200, 7300], 200),
        "Amount": rng.lognormal(5, 1, 200),
        "Wait": rng.integers(0, 60, 200),
    }
    text, spec = first_spec(pd.DataFrame(columns), tmp_path)
    assert (spec["data"]["categorical"], spec["data"]["annotations"]) == (["VendorNo"], ["Zip"])
    assert "'Stelle' holds codes" in text
    assert "ledger" not in spec


def test_a_ledger_is_proposed_with_the_format_of_its_dates(tmp_path):
    ledger = background().rename(columns={"Vendor": "Supplier Name", "Invoice": "InvoiceNo", "Date": "Invoice Date"})
    ledger["Invoice Date"] = ledger["Invoice Date"].dt.strftime("%d/%m/%Y")
    _, spec = first_spec(ledger.assign(**{"VAT": ledger.Amount / 5, "Supplier Type": "firm"}), tmp_path)
    roles = {"amount": "Amount", "date": "Invoice Date", "entity": "Supplier Name", "document": "InvoiceNo"}
    assert spec["ledger"] == roles | {"date_format": "%d/%m/%Y"}
    assert spec["data"]["annotations"] == ["VAT", "Supplier Type"]


def test_ambiguous_dates_are_left_for_the_user_to_settle(tmp_path):
    text, spec = first_spec(background().assign(Date="04/03/2024"), tmp_path)
    assert "date_format" not in spec["ledger"]
    assert "# date_format" in text


def test_a_ledger_that_would_ignore_a_measure_is_only_offered(tmp_path):
    text, spec = first_spec(background().assign(Weight=np.linspace(0, 1, 600)), tmp_path)
    assert "ledger" not in spec
    assert "# [ledger]" in text
