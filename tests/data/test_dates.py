"""Dates as people and programs write them."""

import numpy as np
import pandas as pd
import pytest

from rulemine import RulemineError
from rulemine.data.dates import read_dates
from rulemine.io.frames import read_frame

DAYS = np.array(["2024-03-04", "2024-12-25"], "M8[D]").astype(float)


def days_of(cells, date_format=None):
    return read_dates(read_frame(pd.DataFrame({"Date": cells}), "The file"), "Date", (), date_format).day


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-04", "2024-12-25T23:30:00-05:00"],
        ["2024/03/04", "2024/12/25"],
        [20240304, 20241225],
        ["4/3/2024", "25/12/2024"],
        ["3/4/24 9:15 AM", "12/25/24 11:00 PM"],
        ["04.03.2024", "25.12.2024"],
        ["04-MAR-24", "25-Dec-24"],
        ["March 4, 2024", "December 25, 2024"],
        [45355, 45651.75],
        [1709510400, 1735084800],
        [4032024, 25122024],
        ["Mon Mar 04 00:00:00 UTC 2024", "Wed Dec 25 23:59:59 CET 2024"],
        ["Monday, 4th March 2024", "Wednesday, 25th December 2024"],
        ["Mon, 04 Mar 2024 10:00:00 +0100", "25 Dec 2024"],
        ["04MAR2024:00:00:00", "25DEC2024:10:30:00"],
        ["2024-Mar-04", "2024-Dec-25"],
        ["Mar. 4, 2024", "Dec. 25, 2024"],
        ["2024年3月4日", "2024年12月25日"],
        pd.to_datetime(["2024-03-04 10:00", "2024-12-25 00:00"]),
    ],
)
def test_a_column_is_read_in_the_one_format_that_fits_it(cells):
    np.testing.assert_array_equal(days_of(cells), DAYS)


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d-%m-%y", "%m/%d/%y", "%y%m%d", "%d%m%y"])
def test_a_short_year_is_the_part_that_varies_least(form):
    dates = pd.date_range("2023-11-01", "2024-02-10")
    np.testing.assert_array_equal(days_of(dates.strftime(form)), dates.to_numpy().astype("M8[D]").astype(float))


def test_a_short_year_that_could_stand_at_either_end_is_asked_for():
    with pytest.raises(RulemineError, match=r"'Date'.*date_format"):
        days_of(["24-01-15", "24-02-15"])


def test_where_day_and_month_could_be_swapped_the_spec_must_say():
    cells = ["01/01/2024", "04/03/2024", ""]
    with pytest.raises(RulemineError, match=r"row 2.*04/03/2024.*date_format"):
        days_of(cells)
    np.testing.assert_array_equal(days_of(cells, "%d/%m/%Y")[1:], [DAYS[0], np.nan])
    assert days_of(cells, "%m/%d/%Y %H:%M")[1] == DAYS[0] + 30


@pytest.mark.parametrize(
    ("cells", "date_format", "blamed"),
    [
        (["25/12/2024", "26/12/2024", "12/27/2024"], None, "12/27/2024"),
        (["2024-03-04", "2024-02-30"], None, "2024-02-30"),
        ([453, 456], None, "453"),
        (["25/12/2024"], "%m/%d/%Y", "25/12/2024"),
        (["25/12/2024"], "dd/mm/yyyy", "25/12/2024"),
        (["25/12/2024"], "%d/%Q", "%d/%Q"),
    ],
)
def test_a_cell_that_does_not_fit_is_named(cells, date_format, blamed):
    with pytest.raises(RulemineError, match="date_format") as fault:
        days_of(cells, date_format)
    assert blamed in str(fault.value)
