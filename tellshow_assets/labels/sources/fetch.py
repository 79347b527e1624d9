"""Quotes from the addresses that a study lists, and from their following pages."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import urlsplit

from tellshow_assets.core.approval import origin
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.progress import log
from tellshow_assets.labels.settings import Labels
from tellshow_assets.labels.sources.files import Harvest
from tellshow_assets.labels.sources.pages import Page, read_page
from tellshow_assets.labels.sources.visit import SAVE_IT, FetchError, Visit
from tellshow_assets.sheets import Problem

KIND = "quote page"


def fetch_quotes(settings: Labels, cache: Cache, *, recheck: bool = False) -> Harvest:
    """A page is asked for once, unless it is to be rechecked."""
    harvest, visits = Harvest(), {}
    with ExitStack() as sessions:
        for address in settings.addresses:
            if (site := origin(address)) not in visits:
                visits[site] = sessions.enter_context(closing(Visit(address, settings.pause)))
            listing = _Listing(address, settings, visits[site], cache)
            failure = listing.recheck() if recheck else None
            pages, problem = listing.walk(partial(listing.kept, may_fetch=failure is None))
            harvest.quotes += [quote for page in pages for quote in page.quotes]
            harvest.files += filter(None, [failure or problem])
    return harvest


class _Listing:
    """One listed address, with its following pages."""

    def __init__(self, address: str, settings: Labels, visit: Visit, cache: Cache) -> None:
        self._address, self._settings, self._visit, self._cache = address, settings, visit, cache
        self._has_failed = False

    def walk(self, get: Callable[[str], Page]) -> tuple[list[Page], Problem | None]:
        """The pages, and why they end, if they end early."""
        pages: dict[str, Page] = {}
        address: str | None = self._address
        while address and address not in pages:
            if len(pages) == self._settings.max_pages:
                return [*pages.values()], Problem(address, None, "This page lies beyond `max_pages`. Raise that.")
            if not _continues(self._address, address):
                reason = f"This link leads away from {self._address}, so it wasn't followed. List it if you want it."
                return [*pages.values()], Problem(address, None, reason)
            try:
                page = pages[address] = get(address)
            except (FetchError, UnreadableError) as error:
                self._has_failed = True
                return [*pages.values()], Problem(address, None, str(error))
            if page.fault:
                return [*pages.values()], Problem(address, None, f"{page.fault} Use --recheck to fetch it again.")
            address = page.next_address
        return [*pages.values()], None

    def kept(self, address: str, *, may_fetch: bool = True) -> Page:
        if copy := self._cache.get(KIND, address):
            return self._read(address, copy)
        if not may_fetch:
            raise FetchError("The page hasn't been fetched. Run again later.")
        copy, page = self._fetch(address)
        self._cache.put(KIND, address, copy)
        return page

    def recheck(self) -> Problem | None:
        """Replace the kept pages all together or not at all, since quotes move from one page to the next."""
        fresh = {}

        def renew(address: str) -> Page:
            if not (before := self._cache.get(KIND, address)):
                return self.kept(address)
            fresh[address], page = self._fetch(address)
            if page.fault and self._read(address, before).quotes:
                raise FetchError(page.fault)
            return page

        _, problem = self.walk(renew)
        if problem and self._has_failed:
            return Problem(problem.file, None, f"{problem.reason} Any quotes that were fetched before are kept.")
        for address, copy in fresh.items():
            self._cache.put(KIND, address, copy)
        return None

    def _fetch(self, address: str) -> tuple[tuple[str, str], Page]:
        log.info(f"Fetching {address}")
        copy = self._visit.get(address)
        page = self._read(address, copy)
        if page.is_barred:
            raise self._visit.end(f"{page.fault} {SAVE_IT}")
        return copy, page

    def _read(self, address: str, copy: tuple[str, str]) -> Page:
        redirected, html = copy
        return read_page(html, address, self._settings.site, redirected)


def _continues(listed: str, address: str) -> bool:
    """Whether an address is on the listed one's site and in its folder, so that no page can send us elsewhere."""
    folder = urlsplit(listed).path.rstrip("/").rpartition("/")[0]
    try:
        return address == listed or (
            origin(address) == origin(listed) and urlsplit(address).path.startswith(f"{folder}/")
        )
    except ValueError:
        return False
