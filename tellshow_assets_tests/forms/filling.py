"""Using a form by keyboard alone, in real Chromium with the network off."""

from contextlib import contextmanager

import pandas as pd
from playwright.sync_api import expect

from tellshow_assets.forms.page import render
from tellshow_assets.sheets import read_sheet
from tellshow_assets.validation.annotations.checks import screen
from tellshow_assets.validation.annotations.codings import COLUMNS, HEADER, read_codings
from tellshow_assets.validation.annotations.spelling import one_spelling
from tellshow_assets_tests.studies import wait_until


@contextmanager
def offline_page(browser):
    """It fails the test if it logs an error, or asks for anything but itself."""
    with browser.new_context(offline=True) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
        yield page
        assert not complaints


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def begin(page, form, name):
    page.goto(form.as_uri())
    page.keyboard.type(name)
    press(page, "Enter")


def type_into(page, selector, text):
    page.locator(selector).focus()
    page.keyboard.type(text)


def save(page, folder):
    """Press Save, and put the file in this folder as a browser would: beside any of the same name."""
    with page.expect_download() as started:
        page.get_by_role("button", name="Save", exact=True).press("Enter")
    path = folder / started.value.suggested_filename
    if path.exists():
        path = path.with_stem(f"{path.stem} ({len(list(folder.iterdir()))})")
    started.value.save_as(path)
    return path


def load(page, *paths):
    """What the form says of these files."""
    with page.expect_file_chooser() as opened:
        page.get_by_role("button", name="Load a saved file").press("Enter")
    opened.value.set_files(paths)
    expect(page.locator("#said")).to_contain_text(paths[-1].name)
    return page.locator("#said").inner_text()


def click(page, name):
    page.get_by_role("button", name=name).press("Enter")


def to_last_page(page):
    while page.locator("#next").is_enabled():
        page.locator("#next").press("Enter")


def written(folder, form, study="study", marks=("m1", "m2")):
    (path := folder / f"{study} {form.name}.html").write_bytes(render(form, marks))
    return path


def left_by_first_release(page, holder, form, values):
    """Take over these values. Their keys are those that the first release's forms made for the same tasks."""
    holder.evaluate("(values) => void Object.assign(localStorage, values)", values)
    wait_for_storage(page, holder)
    page.goto(form.as_uri())
    click(page, "Go on with them here")


def wait_for_storage(page, other):
    """Tabs learn of each other's changes a moment later."""
    wait_until(lambda: other.evaluate("({...localStorage})") == page.evaluate("({...localStorage})"))


def screened(*paths):
    """The files as a study without a codebook reads them."""
    rows = [row for path in paths for row in read_codings(path.name, read_sheet(path, expect=HEADER), [], None)]
    return screen(one_spelling(pd.DataFrame(rows, columns=COLUMNS), {}), {}, ())


def counted(*paths):
    """Each annotator's value for each item, from files that fail no check."""
    found = screened(*paths)
    assert not found.faults
    return {(row.annotator, row.item): row.value for row in found.ok.itertuples()}
