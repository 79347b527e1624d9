"""Tabs that a module's tests share, since opening one takes longer than most tests."""

import pytest

from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.forms.filling import offline_page, wait_for_storage


@pytest.fixture(scope="module")
def _tabs(tmp_path_factory):
    (blank := tmp_path_factory.mktemp("tabs") / "blank.html").write_text("<!doctype html>")
    with chromium() as browser, offline_page(browser) as page, offline_page(browser) as elsewhere:
        tabs = page, page.context.new_page(), elsewhere
        for tab in tabs:
            tab.goto(blank.as_uri())
        yield tabs


@pytest.fixture
def page(_tabs):
    page, holder, _ = _tabs
    yield page
    page.evaluate("localStorage.clear()")
    wait_for_storage(page, holder)


@pytest.fixture
def holder(_tabs):
    """A second tab. A test's browser is private, and may drop what a file stored once no tab has a file open."""
    return _tabs[1]


@pytest.fixture
def elsewhere(_tabs):
    """A tab in another browser, which shares no storage with the first."""
    yield _tabs[2]
    _tabs[2].evaluate("localStorage.clear()")
