"""Years and volume numbers."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.corpus.metadata.numbers import parse_volume, parse_year

SPELLINGS = ["%Y", "%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT%H:%M:%S+1000"]


@pytest.mark.parametrize(
    "text",
    ["c. 1850", "ca.1850", "[1850?]", "1850-51", "1850–1852", "1,850", "1850.0", "1850 (revised 1863)"],
)
def test_years(text):
    assert parse_year(text) == 1850


def test_ancient_years():
    assert [parse_year(text) for text in ("c. 380 BC", "AD 180", "800")] == [-380, 180, 800]


@pytest.mark.parametrize(
    "text",
    ["1850s", "185?", "before 1850", "1850 or 1851", "1800-1899", "19th century", "1/2/13", "18500", "0"],
)
def test_unknown_is_better_than_wrong(text):
    assert parse_year(text) is None


@settings(derandomize=True, database=None)
@given(st.datetimes(datetime.datetime(1000, 1, 1), datetime.datetime(2030, 1, 1)), st.sampled_from(SPELLINGS))
def test_a_date_gives_its_year(date, spelling):
    assert parse_year(date.strftime(spelling)) == date.year


@settings(derandomize=True, database=None)
@given(st.text() | st.text("0129 .,-bcad"))
def test_any_text_gives_a_possible_number_or_none(text):
    assert (parse_year(text) or 0) < 2100
    assert (parse_volume(text) or 0) >= 0


@pytest.mark.parametrize("text", ["2", "2.0", "II", "Vol. ii", "2 of 3", "v2", "Zweiter Band", "second"])
def test_volumes(text):
    assert parse_volume(text) == 2


def test_a_spreadsheets_error_is_no_volume():
    assert parse_volume("#DIV/0!") is None
