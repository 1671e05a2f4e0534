"""One ledger as different programs export it. `init` and `run`, with no edit, find the same in each."""

import tomllib

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine.commands.init.starter import starter_spec
from tests.ledgers import ROLES, background, spec_of

PLAIN = background().assign(Amount=lambda rows: rows.Amount + 800)
AGAIN = PLAIN.iloc[5::100].assign(id=lambda rows: "again" + rows.id, Date=lambda rows: rows.Date + pd.Timedelta(days=7))
CREDITS = PLAIN.iloc[9::30].assign(
    id=lambda rows: "credit" + rows.id, Date=lambda rows: rows.Date + pd.Timedelta(days=7)
)
LEDGER = pd.concat([PLAIN, AGAIN, CREDITS], ignore_index=True)
IS_CREDIT = LEDGER.id.str.startswith("credit").to_numpy()
SIGNED = LEDGER.assign(Amount=np.where(IS_CREDIT, -1, 1) * LEDGER.Amount)


def first_run(table, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False, float_format="%.2f")
    (tmp_path / "spec.toml").write_text(starter_spec([tmp_path / "data.csv"]), encoding="utf-8")
    result = rulemine.mine(tmp_path / "spec.toml", jobs=1)
    return set(result.ranking.id[result.ranking.in_rule == 1]), result


def marked(name, credit, other):
    return LEDGER.assign(**{name: np.where(IS_CREDIT, credit, other)})


CREDIT_FORMS = {
    "D/C": marked("D/C", "C", "D"),
    "a supplier's account": marked("SHKZG", "S", "H"),
    "a type": marked("Doc Type", "Credit Memo", "Standard"),
    "a type that is a code": marked("Posting Key", 21, 31),
    "a direction": marked("Direction", "Money in", "Money out"),
    "a flag": marked("Reversal", "X", ""),
    "a sign": marked("Sign", "-", "+"),
    "a status": marked("Status", "Voided", "Paid"),
    "a text": marked("Text", "Reversal of " + LEDGER.Invoice, "Goods " + LEDGER.Invoice),
    "a number": marked("Invoice", "CN-" + LEDGER.Invoice, LEDGER.Invoice),
    "beside the amount": marked("Amount", LEDGER.Amount.map("{:,.2f} CR".format), LEDGER.Amount.map("{:,.2f}".format)),
    "a flag and a sign": SIGNED.assign(Type=np.where(IS_CREDIT, "Credit", "Debit")),
    "two columns": LEDGER.assign(Debit=LEDGER.Amount.mask(IS_CREDIT), Credit=LEDGER.Amount.where(IS_CREDIT)).drop(
        columns="Amount"
    ),
}


@pytest.mark.parametrize("form", CREDIT_FORMS)
def test_a_credit_is_no_duplicate_however_it_is_marked(form, tmp_path):
    listed, result = first_run(CREDIT_FORMS[form], tmp_path)
    assert listed == set(AGAIN.id)
    assert set(result.rule.apply(tmp_path / "data.csv").query("in_rule == 1").id) == listed


def test_a_mark_that_only_the_duplicates_have_is_named(tmp_path):
    def warned(table):
        return [text for text in first_run(table, tmp_path)[1].summary["warnings"] if "ledger.side" in text]

    [text] = warned(marked("Source", "ZG", "ZR"))
    assert f"{len(CREDITS)} have 'ZG' in 'Source'" in text
    assert not warned(LEDGER.assign(Source=np.random.default_rng(0).choice(["ZG", "ZR"], len(LEDGER))))


def test_a_side_that_no_row_has_is_named():
    spec = spec_of(ROLES | {"side": {"column": "D/C", "credit": ["H"]}})
    assert any("No row has 'H' in 'D/C'" in w for w in rulemine.mine(spec, CREDIT_FORMS["D/C"]).summary["warnings"])


def statement():
    rng, payments = np.random.default_rng(1), pd.concat([PLAIN, AGAIN])
    receipts = pd.concat([PLAIN] * 3, ignore_index=True)
    receipts = receipts.assign(
        id="in" + receipts.index.astype(str), Vendor="Client " + receipts.Vendor, Amount=rng.choice([25, 40], 1_800)
    )
    return pd.concat([payments.assign(Amount=-payments.Amount), receipts], ignore_index=True)


def test_on_a_statement_with_more_receipts_the_payments_are_tested(tmp_path):
    assert first_run(statement().rename(columns={"Vendor": "Description"}), tmp_path)[0] == set(AGAIN.id)
    with pytest.raises(rulemine.RulemineError, match=r"ledger\.payments"):
        rulemine.mine(spec_of(), statement())


def in_lines(total_on_each, numbered=True):
    documents = SIGNED.assign(parts=1 + SIGNED.Invoice.astype(int) % 4)
    lines = documents.loc[documents.index.repeat(documents.parts)]
    line = lines.groupby(level=0).cumcount().to_numpy() + 1
    part = (lines.Amount / lines.parts).round(2)
    own = np.where(line == 1, lines.Amount - part * (lines.parts - 1), part) + np.where(lines.parts == 2, line - 1.5, 0)
    lines = lines.assign(id=np.where(line == 1, lines.id, lines.id + "/" + line.astype(str))).drop(columns="parts")
    lines = lines.assign(**{"Line": line} if numbered else {"Text": np.array(["a", "b", "c", "d"])[line - 1]})
    return (lines if total_on_each else lines.assign(Amount=own)).reset_index(drop=True)


@pytest.mark.parametrize(("total_on_each", "numbered"), [(True, True), (False, True), (True, False)])
def test_the_lines_of_an_invoice_are_one_payment(total_on_each, numbered, tmp_path):
    listed, result = first_run(in_lines(total_on_each, numbered), tmp_path)
    assert listed == set(AGAIN.id)
    whole = result._record.details.portrait.whole
    assert whole.money == pytest.approx(PLAIN.Amount.sum() + AGAIN.Amount.sum(), rel=1e-5)
    assert whole.listed_money == pytest.approx(AGAIN.Amount.sum(), rel=1e-5)


def test_an_invoice_that_was_entered_twice_on_one_day_is_two_documents(tmp_path):
    lines = in_lines(total_on_each=False)
    twice = lines[lines.Invoice == "50003"].assign(id=lambda rows: "twice" + rows.id)
    assert len(twice) == 4
    assert first_run(pd.concat([lines, twice]), tmp_path)[0] == {*AGAIN.id, "x3-0", "twicex3-0"}


@pytest.mark.parametrize("own_column", [True, False])
def test_amounts_are_compared_and_summed_within_a_currency(own_column, tmp_path):
    in_yen = (SIGNED.Invoice.astype(int) % 7 == 0).to_numpy()
    amount, currency = np.where(in_yen, (160 * SIGNED.Amount).round(), SIGNED.Amount), np.where(in_yen, "JPY", "EUR")
    ledger = SIGNED.assign(Amount=amount, Ccy=currency)
    written = [f"{number:.2f} {code}" for number, code in zip(amount, currency, strict=True)]
    listed, result = first_run(ledger if own_column else SIGNED.assign(Amount=written), tmp_path)
    assert listed == set(AGAIN.id)
    picture, paid = result._record.details.portrait, ledger[ledger.Amount > 0]
    assert {s.name: s.money for s in picture.currencies} == pytest.approx(paid.groupby("Ccy").Amount.sum().to_dict())
    assert (picture.currency, picture.whole.money) == ("EUR", picture.currencies[0].money)
    result.save(tmp_path / "out")
    entities = pd.read_csv(tmp_path / "out/entities.csv").set_index(["entity", "currency"]).sort_index()
    np.testing.assert_allclose(entities.money, paid.groupby(["Vendor", "Ccy"]).Amount.sum())


def test_currencies_may_be_numeric_codes(tmp_path):
    SIGNED.assign(**{"Currency Code": np.resize([978, 392], len(SIGNED))}).to_csv(tmp_path / "data.csv", index=False)
    assert tomllib.loads(starter_spec([tmp_path / "data.csv"]))["ledger"]["currency"] == "Currency Code"


def test_an_amount_that_is_already_converted_has_no_currency(tmp_path):
    table = SIGNED.rename(columns={"Amount": "Amount EUR"}).assign(Currency=np.resize(["USD", "JPY"], len(SIGNED)))
    table.to_csv(tmp_path / "data.csv", index=False)
    assert "currency" not in tomllib.loads(starter_spec([tmp_path / "data.csv"]))["ledger"]


def test_document_numbers_are_shown_as_typed(cli, tmp_path):
    _, result = first_run(SIGNED.assign(Invoice="00" + SIGNED.Invoice), tmp_path)
    result.save("out")
    assert cli("review", "out", "--out", "sheet.csv").text
    assert cli("apply", "out", "data.csv", "--out", "found.xlsx").text
    tables = [pd.read_csv(name, dtype=str) for name in ("out/ranking.csv", "sheet.csv")]
    for table in (*tables, *pd.read_excel("found.xlsx", sheet_name=None, dtype=str).values()):
        assert table.Invoice.str.startswith("00").all()
    assert "(00" in result.ranking.reason[0]
