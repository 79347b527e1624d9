"""How long the report of a study takes to build, to open and to answer a click.

FOLDER is a study that has been run; nothing is written into it. If pyLDAvis is installed, its page of the same topics
is timed too. That page has no books, passages or search.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks.measuring import corpus_folder, show
from tellshow_assets.report.write import PAGE, write_report
from tellshow_assets.results import connect
from tellshow_assets_tests.browser import chromium

ROUNDS = 5
GLANCE = 1000  # milliseconds that a reader looks at a page before the next click
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
# Times are taken in the page, from the action until the frame that shows its result.
TIMED = """async () => {{
    const until = async (holds) => {{
        while (!holds()) await new Promise((done) => setTimeout(done, 2));
        await {painted};
    }};
    const [old, start] = [document.querySelector("article"), {start}];
    {action};
    await until(() => {shown});
    const shown = performance.now() - start;
    await until(() => !document.querySelector("[aria-busy=true]"));
    return [shown, performance.now() - start];
}}"""


def timed(page: Page, action: str, shown: str, start: str = "performance.now()") -> list[float]:
    found = page.evaluate(TIMED.format(painted=PAINTED, action=action, shown=shown, start=start))
    page.wait_for_timeout(GLANCE)
    return found


def walk(page: Page, turn: int) -> Iterator[tuple[str, list[float]]]:
    """A reader's way through a page that has just been opened. Each turn takes another topic."""

    def click(selector: str, nth: int = 0) -> str:
        return f"[...document.querySelectorAll(`{selector}`)].at({nth}).click()"

    def search(query: str) -> str:
        return f"location.hash = `#/search?q={query}`"

    yield "open", timed(page, "", "document.querySelector('article')", start="0")
    for step, action in {
        "a topic, the first click": click(".entry a", turn),
        "all its passages": click("section > p > a[href*=passages]"),
        "a passage": click(".source a[href*='/passage/']"),
        "its book": click("h1 a"),
        "another topic": click("td a[href*='/topic/']", 1),
        "search for a word": search("grief"),
        "search for `the`": search("the"),
        "search for a phrase": search('"broken heart"'),
        "search for a phrase of common words": search('"it was the"'),
    }.items():
        yield step, timed(page, action, "document.querySelector('article') !== old")


def walk_pyldavis(page: Page, turn: int) -> Iterator[tuple[str, list[float]]]:
    yield "pyLDAvis: open", timed(page, "", "document.querySelector('circle.dot')", start="0")
    click = f"document.querySelectorAll('circle.dot')[{turn}].dispatchEvent(new MouseEvent('click'))"
    yield "pyLDAvis: a topic", timed(page, click, "true")


def write_pyldavis(study: Path, path: Path) -> None:
    import pyLDAvis
    from pyLDAvis import urls

    with connect(study) as db:
        words = db.sql("FROM topic_words JOIN themes USING (model_id, topic)").df()
        books = db.sql("FROM book_themes JOIN books USING (book_id)").df()
    shares = books.pivot(index="book_id", columns="topic", values="weight")
    terms = words.pivot(index="topic", columns="word", values="weight").reindex(shares.columns).fillna(1e-9)
    lengths = books.groupby("book_id")["words"].first()
    terms, shares = (frame.div(frame.sum(axis=1), axis=0) for frame in (terms, shares))
    given = (terms, shares, lengths, terms.columns, lengths @ shares @ terms)
    prepared = pyLDAvis.prepare(*(each.to_numpy() for each in given), mds="mmds", n_jobs=1)
    local = {"d3_url": urls.D3_LOCAL, "ldavis_url": urls.LDAVIS_LOCAL, "ldavis_css_url": urls.LDAVIS_CSS_LOCAL}
    page = pyLDAvis.prepared_data_to_html(prepared, **{name: Path(file).as_uri() for name, file in local.items()})
    path.write_text(page, encoding="utf-8")


def build(study: Path, folder: Path) -> Iterator[str]:
    for name in ("Built", "Rebuilt with the same texts"):
        start = time.perf_counter()
        with connect(study) as db:
            write_report(db, folder, book_text=True)
        yield f"{name} in {time.perf_counter() - start:.1f} s."
    with connect(study) as db:
        [(passages,)] = db.sql("SELECT count(*) FROM passages").fetchall()
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
    yield f"{passages:,} passages; {sum(sizes) / 1e6:.0f} MB in {len(sizes):,} files."


def browse(browser: Browser, pages: dict) -> Iterator[list[str]]:
    times = defaultdict(list)
    for turn in range(ROUNDS):
        for way, path in pages.items():
            with browser.new_context(offline=True) as context:
                page = context.new_page()
                page.goto(path.as_uri(), wait_until="commit")
                for step, both in way(page, turn):
                    times[step].append(both)
    for step, rounds in times.items():
        yield [step, *(f"{median(each):,.0f} ({max(each):,.0f})" for each in zip(*rounds, strict=True))]


def main(study: Path) -> None:
    with TemporaryDirectory() as folder:
        print(*build(study, Path(folder)), end="\n\n")
        pages = {walk: Path(folder, PAGE)}
        if find_spec("pyLDAvis"):
            pages[walk_pyldavis] = Path(folder, "pyldavis.html")
            write_pyldavis(study, pages[walk_pyldavis])
        with chromium() as browser:
            rows = list(browse(browser, pages))
    headers = [f"ms: median (worst) of {ROUNDS}", "until the page shows", "until its charts do"]
    show(headers, rows)


if __name__ == "__main__":
    main(corpus_folder())
