import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tellshow_assets.topics.result import Fit
from tellshow_assets.trends import estimates, overview
from tellshow_assets.trends.books import Books

RANDOM = np.random.default_rng(1)
SHARES, YEARS = RANDOM.random((60, 1)), RANDOM.integers(1800, 1900, 60).astype(float)


def test_with_one_book_an_author_the_intervals_are_near_the_textbook_ones():
    authors, y, late = np.arange(60), SHARES[:, 0], YEARS > 1850
    line, welch = stats.linregress(YEARS, y), stats.ttest_ind(y[late], y[~late], equal_var=False)
    for found, value, (low, high) in [
        (estimates.mean(SHARES, authors), y.mean(), stats.ttest_1samp(y, 0).confidence_interval()),
        (estimates.slope(SHARES, authors, YEARS), line.slope, stats.t.interval(0.95, 58, line.slope, line.stderr)),
        (estimates.difference(SHARES, authors, late), y[late].mean() - y[~late].mean(), welch.confidence_interval()),
    ]:
        assert found.value[0] == pytest.approx(value)
        assert [found.low[0], found.high[0]] == pytest.approx([low, high], abs=0.1 * (high - low))


def test_one_prolific_writer_makes_no_trend():
    authors, years = np.r_[np.arange(30), [99] * 30], np.r_[YEARS[:30], [1895] * 30]
    shares = SHARES / 10 + (authors == 99)[:, None]
    assert stats.linregress(years, shares[:, 0]).pvalue < 1e-6
    found = estimates.slope(shares, authors, years)
    assert found.low[0] < 0 < found.high[0]


def test_no_interval_rests_on_few_authors():
    assert np.isnan(estimates.mean(SHARES, np.arange(60) % 4).low)
    assert np.isnan(estimates.difference(SHARES, np.arange(60), np.arange(60) < 4).low)
    assert np.isnan(estimates.slope(SHARES, np.arange(60), np.r_[1900, [1850] * 59]).low)


def test_shares_by_place_weigh_books_equally_and_pairs_ignore_what_a_book_has_throughout():
    weights = np.array([[0.6, 0.3, 0.1], [0.2, 0.1, 0.7], [0.1, 0.6, 0.3], [0.1, 0.6, 0.3]])
    fit = Fit(np.array(["w"]), np.ones((3, 1)), np.array([*"abcd"]), weights)
    columns = {"book_id": ["x 1", "x 1", "y", "y"], "words": [10, 10, 900, 900], "place": [0, 1, 0.05, 0.95]}
    passages = pd.DataFrame(columns | {"kind": "chunk"}, index=[*"abcd"])
    books = Books(pd.DataFrame({"author": ["Eliot", None]}, index=["x 1", "y"]))
    places = overview.by_topic(overview.place_shares(fit, passages, books)).query("topic == 1")
    assert places[["tenth", "weight", "authors"]].to_numpy() == pytest.approx(np.array([[1, 0.35, 2], [10, 0.15, 2]]))
    pairs = overview.topic_pairs(fit, passages, overview.book_shares(fit, passages))
    assert pairs["within_books"].tolist() == pytest.approx([1, -1, -1])
    assert pairs["across_books"].isna().all()
