"""Rows that are not data."""

import pytest

GROUPS = {"Leeds": [12.5, 30.25, 7.0, 41.75], "York": [3.5, 80.0, 19.25, 2.0], "Hull": [5.75, 61.0, 9.5, 14.0]}
HEADER = "id,office,amount,lines"


def report(subtotal=None, above=False, end=()):
    lines = [HEADER]
    for office, amounts in GROUPS.items():
        rows = [f"{office}{i},{office},{amount},{i + 1}" for i, amount in enumerate(amounts)]
        total = [subtotal.format(office=office, sum=sum(amounts))] if subtotal else []
        lines += [*total, *rows] if above else [*rows, *total]
    return "\n".join([*lines, *end, ""])


@pytest.mark.parametrize(
    "content",
    [
        report("{office} Total,,{sum},"),
        report("{office} Total,,{sum},", end=["Grand Total,,286.5,"]),
        report(",Subtotal,£{sum},", end=[",Total,£286.50,"]),
        report("Total for {office},{office},{sum},10"),
        report("Zwischensumme,,{sum},", above=True),
        report(end=["York Total,,104.75,", "Leeds Total,,91.5,"]),
        report(end=["Total,,286.5,", "Average,,23.875,"]),
        report(end=[",Closing balance,9000,"]),
        report(HEADER),
    ],
)
def test_they_are_left_out_with_a_warning(read, cells, content):
    dataset = read(content)
    assert cells(dataset) == cells(read(report()))
    assert "left out" in dataset.warnings[0]


def test_a_supplier_called_total_stays(read):
    dataset = read(report().replace(",York,", ",Total,").replace(",Hull,", ",Total Fitness,"))
    assert (len(dataset.ids), dataset.warnings) == (12, ())


def test_a_subtotal_that_does_not_add_up_stays_and_is_named(read):
    dataset = read(report("{office} Total,,1{sum},"))
    assert len(dataset.ids) == 15
    assert "'Leeds Total', 'York Total', 'Hull Total' may be subtotals" in dataset.warnings[0]
