from contextlib import closing
from types import SimpleNamespace

import pytest

from tellshow_assets.core import web
from tellshow_assets.core.cache import Cache
from tellshow_assets.labels.settings import Labels
from tellshow_assets.labels.sources.fetch import fetch_quotes
from tellshow_assets_tests.labels.site import CHALLENGE, LOGIN, LoopbackSite, goodreads, sparknotes

FIRST, SECOND, OTHER = "/work/quotes/1", "/work/quotes/1-slug?page=2", "/work/quotes/2"


@pytest.fixture
def site():
    with LoopbackSite() as site:
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /work\nAllow: /work/quotes\n",
            FIRST: goodreads(("One’s", "war"), after=SECOND),
            SECOND: goodreads(("Two", "love")),
            OTHER: goodreads(("Three", "time")),
        }
        yield site


@pytest.fixture
def fetch(site, tmp_path):
    """The quotes' texts, and all that was reported."""
    with closing(Cache(tmp_path / "cache.sqlite")) as cache:

        def fetch(*paths, recheck=False, **settings):
            site.paths.clear()
            labels = Labels(addresses=[site.url + path for path in paths], **settings)
            harvest = fetch_quotes(labels, cache, recheck=recheck)
            return [quote.text for quote in harvest.quotes], " ".join(problem.reason for problem in harvest.files)

        yield fetch


def test_follows_pages_once_and_by_name(site, fetch):
    assert fetch(FIRST) == (["One’s", "Two"], "")
    assert site.paths == ["/robots.txt", FIRST, SECOND]
    assert all(headers["User-Agent"].startswith("tellshow") for headers in site.headers)
    assert fetch(FIRST) == (["One’s", "Two"], "")
    assert site.paths == []


def test_recheck_takes_changes(site, fetch):
    fetch(FIRST)
    site.pages[SECOND] = goodreads(("New", "love"))
    assert fetch(FIRST, recheck=True) == (["One’s", "New"], "")
    assert site.paths == ["/robots.txt", FIRST, SECOND]


@pytest.mark.parametrize(
    "rules", ["User-agent: *\nDisallow: /*?page=", "User-agent: tellshow\nDisallow: /work/quotes/1-"]
)
def test_robots_bar_a_following_page(site, fetch, rules):
    site.pages["/robots.txt"] = rules
    quotes, reported = fetch(FIRST, OTHER)
    assert quotes == ["One’s", "Three"]
    assert "robots.txt bars" in reported
    assert SECOND not in site.paths


@pytest.mark.parametrize("answer", [500, 403, None, CHALLENGE])
def test_nothing_is_fetched_without_an_answer_on_robots(site, fetch, answer):
    site.pages["/robots.txt"] = answer
    quotes, reported = fetch(FIRST, OTHER)
    assert (quotes, site.paths) == ([], ["/robots.txt"])
    assert reported


def test_a_site_may_have_no_robots_file(site, fetch):
    del site.pages["/robots.txt"]
    assert fetch(OTHER) == (["Three"], "")


@pytest.mark.parametrize(("rules", "pauses"), [("", [2, 2]), ("User-agent: *\nCrawl-delay: 9", [9, 9])])
def test_waits_between_requests(site, fetch, monkeypatch, rules, pauses):
    slept = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: 0))
    site.pages["/robots.txt"] = rules
    fetch(FIRST, pause=2)
    assert slept == [0, *pauses]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(CHALLENGE, "challenge"), (202, "challenge"), (LOGIN, "login"), ((302, "/user/sign_in"), "login"), (429, "429")],
)
def test_stops_when_barred_and_resumes_later(site, fetch, answer, cause):
    page, site.pages[SECOND] = site.pages[SECOND], answer
    quotes, reported = fetch(FIRST, OTHER)
    assert (quotes, site.paths) == (["One’s"], ["/robots.txt", FIRST, SECOND])
    assert cause in reported
    site.pages[SECOND] = page
    assert fetch(FIRST, OTHER) == (["One’s", "Two", "Three"], "")
    assert FIRST not in site.paths


@pytest.mark.parametrize("answer", [503, 404, None, CHALLENGE, "<p>Back soon</p>"])
def test_a_failed_recheck_keeps_every_quote(site, fetch, answer):
    fetch(FIRST)
    site.pages |= {FIRST: goodreads(("Newest", "war"), after=SECOND), SECOND: answer}
    quotes, reported = fetch(FIRST, recheck=True)
    assert quotes == ["One’s", "Two"]
    assert "are kept" in reported


def test_neither_link_nor_redirect_leads_to_another_site(site, fetch):
    with LoopbackSite() as elsewhere:
        site.pages |= {FIRST: goodreads(("One", "war"), after=elsewhere.url + SECOND), OTHER: (301, elsewhere.url)}
        quotes, reported = fetch(FIRST, OTHER)
    assert (quotes, elsewhere.paths) == (["One"], [])
    assert "leads away" in reported
    assert "another site" in reported


def test_follows_a_redirect_within_the_site_if_robots_may(site, fetch):
    site.pages |= {FIRST: (301, SECOND), OTHER: (301, "/work/private")}
    assert fetch(FIRST, OTHER)[0] == ["Two"]
    assert "/work/private" not in site.paths


def test_pages_that_loop_or_never_end(site, fetch):
    site.pages[SECOND] = goodreads(("Two", "love"), after=FIRST)
    assert fetch(FIRST) == (["One’s", "Two"], "")
    quotes, reported = fetch(FIRST, max_pages=1)
    assert quotes == ["One’s"]
    assert "max_pages" in reported


def test_a_study_guide_is_followed_through_its_themes_only(site, fetch):
    love, war, character = (f"/lit/book/quotes/{page}/" for page in ("theme/love", "theme/war", "character/anne"))
    site.pages |= {love: sparknotes("One", after=war), war: sparknotes("Two", after=character)}
    assert fetch(love)[0] == ["One", "Two"]
    assert character not in site.paths


def test_reports_a_page_without_quotes(site, fetch):
    site.pages[OTHER] = "<p>Nothing</p>"
    assert "no quote" in fetch(OTHER)[1]


@pytest.mark.parametrize(
    "address", ["labels/page.html", "file:///page.html", "ftp://127.0.0.1/", "http://a:b@127.0.0.1/"]
)
def test_addresses_are_plain_web_addresses(address):
    with pytest.raises(ValueError, match="labels/"):
        Labels(addresses=[address])
