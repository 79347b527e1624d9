"""Reading a report in real Chromium, with the network off."""

from contextlib import contextmanager
from urllib.parse import quote, urlencode

from tellshow_assets.core.folders import READING_COPY

MARKUP = """</script></template><img src=x onerror="alert(1)"> =1+1 {{7+7}} ${x} &amp; it's"""
ODD_BOOK = "odd #1 & 50% é"
ODD_WORDS = "Zürichsee ΟΔΟΣ 東京都 constructor"


class Reader:
    """`complaints` has every console message, error, dialog and request for anything but a file."""

    def __init__(self, page):
        self.page, self.complaints = page, []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda said: self.complaints.append(str(said)))
        page.on("request", lambda request: request.url.startswith("file:") or self.complaints.append(request.url))

    def open(self, folder):
        """A study's reading copy, or a report's own folder."""
        page = folder / "index.html"
        self.page.goto((page if page.exists() else folder / READING_COPY).as_uri())
        self._settle()

    def go(self, view, subject="", **options):
        self.follow(f"#/{view}/{quote(str(subject), safe='')}?{urlencode(options)}")

    def follow(self, address):
        with self.turning():
            self.page.evaluate("(hash) => hash === location.hash ? show() : (location.hash = hash)", address)

    def click(self, selector):
        with self.turning():
            self.page.locator(selector).first.click()

    def press(self, key):
        with self.turning():
            self.page.keyboard.press(key)

    @contextmanager
    def turning(self):
        self.page.evaluate("document.querySelector('article').className = 'left'")
        yield
        self._settle()

    def _settle(self):
        self.page.wait_for_selector("article:not(.left):not(:has([aria-busy=true]))")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def text(self, selector="article"):
        return " ".join(" ".join(self.texts(selector)).split())

    def links(self, selector="a"):
        return self.page.locator(selector).evaluate_all("(links) => links.map((link) => link.hash)")

    def passage_ids(self):
        return [link.split("/")[2].split("?")[0] for link in self.links(".source a[href*='/passage/']")]

    def tour(self):
        """Follow one link of every kind that the report has, and stop at each page."""
        waiting, seen = ["#/"], set()
        while waiting:
            path, _, query = (address := waiting.pop()).partition("?")
            options = {option.split("=")[0] for option in query.split("&")} - {"model", "page", ""}
            if (kind := (path.split("/")[1], *sorted(options)[:2])) not in seen:
                seen.add(kind)
                self.follow(address)
                assert self.text("h1") != "Not found", address
                yield kind[0] or "overview"
                waiting += self.links("a:not(.drop)")
