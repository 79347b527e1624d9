"""A study with everything that the report can show, and markup wherever a user or a model can put it."""

import csv
import shutil

import pytest

from tellshow_assets.core.folders import SAMPLE
from tellshow_assets_tests.browser import chromium
from tellshow_assets_tests.fake_server import FakeServer, completion, retell
from tellshow_assets_tests.report.reader import MARKUP, ODD_BOOK, ODD_WORDS, Reader
from tellshow_assets_tests.studies import STORIES, make_study, run

BOOKS = 12  # enough for intervals in two decades, with a filter
SETTINGS = f"""
corpus.passage_words = 150
topics = {{ methods = ["retell"], k = [4, 3], seeds = 2, iterations = 40 }}
validation = {{ resamples = 100, min_class = 2, ratings = [] }}
report.title = '''Report {MARKUP}'''
question = [{{ name = '''question {MARKUP}''', topics = [1] }}]
concept = [{{ name = '''death {MARKUP}''', column = "mortality", yes = ["discuss"], no = ["neither"] }}]
"""


def _retell(request):
    return completion(f"{retell(request)[1]['choices'][0]['message']['content']} {MARKUP}")


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "Zoé's #1 study, 100%"
    with FakeServer(reply=_retell) as server:
        make_study(folder, server, books=BOOKS, settings=SETTINGS)
        for name in ("labels", "annotations"):
            shutil.copytree(SAMPLE / name, folder / name)
        shutil.copy(SAMPLE / "codebook.csv", folder)
        (folder / "annotations" / "ann.csv").write_text("id,loss\nno such passage,maybe\n", encoding="utf-8")
        text = f"She wrote {MARKUP} on the wall of the harbour, and then she wrote {ODD_WORDS} under it, and went home."
        (folder / "books" / f"{ODD_BOOK}.txt").write_text(f"{text}\n\n{'It was late in the year. ' * 40}", "utf-8")
        (folder / "books" / "empty.txt").touch()
        rows = [
            (story.name, "", f"Writer {chr(65 + n)}", 1850 + 10 * (n % 2) + n // 2, "female" if n > 1 else MARKUP)
            for n, story in enumerate(STORIES[:BOOKS])
        ]
        with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
            odd = (f"{ODD_BOOK}.txt", MARKUP, MARKUP, "", "")
            csv.writer(file).writerows([("file", "title", "author", "year", "gender"), *rows, odd])
        assert run(folder) == 0
    return folder


@pytest.fixture(scope="module")
def browser(study, _finished):
    """The studies run first, since Dagster can't share a thread with Playwright's event loop."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def reader(browser):
    with browser.new_context(offline=True, viewport={"width": 1200, "height": 900}) as context:
        reader = Reader(context.new_page())
        yield reader
        assert reader.complaints == []
