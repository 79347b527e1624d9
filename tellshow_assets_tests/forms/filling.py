"""Using a form by keyboard alone, in real Chromium with the network off."""

from contextlib import contextmanager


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


def save(page, folder):
    """Turn to the last page, and put the file that it saves in this folder."""
    while not page.get_by_role("button", name="Save the file").is_visible():
        press(page, "Enter")
    with page.expect_download() as started:
        press(page, "Enter")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def clear(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#clear").press("Enter")
