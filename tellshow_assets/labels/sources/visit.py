"""Asking a site for pages as a well-behaved robot: by its robots.txt, slowly, by name, and taking no for an answer."""

import re
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

import requests
from protego import Protego

from tellshow_assets.core.approval import is_loopback, origin
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.core.web import MISSING, ROBOT, Robot, read_body
from tellshow_assets.corpus.formats.files import decode
from tellshow_assets.labels.sources.pages import is_challenge

PAUSE_SECONDS = 5.0
LONGEST_PAUSE_SECONDS = 300  # a site that asks for more would hold up the run for hours
MAX_BYTES = 10_000_000
MAX_REDIRECTS = 5
REFUSALS = (HTTPStatus.ACCEPTED, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)  # a challenge may come as 202
SAVE_IT = "tellshow doesn't try to get round that. If the site's terms allow, save its pages into labels/."
_LOGIN = re.compile(r"/(?:log|sign)[-_]?in(?:[/.]|$)", re.IGNORECASE)


class FetchError(Exception):
    """A page couldn't be had. The message gives the cause and the remedy."""


class _MissingError(FetchError):
    pass


class Visit:
    """One run's visit to one site. Once the site refuses or fails, it isn't asked again."""

    def __init__(self, address: str, pause: float | None) -> None:
        pause = pause or (0 if is_loopback(address) else PAUSE_SECONDS)
        self._origin = origin(address)
        self._robot = Robot(address, purpose="listed pages of quotes", pause=pause)
        self._robots: Protego | None = None
        self._ended: str | None = None

    def close(self) -> None:
        self._robot.close()

    def end(self, reason: str) -> FetchError:
        self._ended = reason
        return FetchError(reason)

    def get(self, address: str) -> tuple[str, str]:
        """The page's address after redirects, and its text."""
        if self._ended:
            raise FetchError(self._ended)
        if self._robots is None:
            self._robots = self._read_robots()
        return self._follow(address)

    def _read_robots(self) -> Protego:
        try:
            _, text = self._follow(f"{self._origin}/robots.txt")
        except _MissingError:
            text = ""
        except FetchError as error:
            raise self.end(f"The site's robots.txt can't be read, so nothing was fetched. {error}") from error
        if text.lstrip().startswith("<") and is_challenge(text):
            raise self.end(f"The site answers with a challenge for robots. {SAVE_IT}")
        robots = Protego.parse(text)
        self._robot.pause = pause = max(self._robot.pause, robots.crawl_delay(ROBOT) or 0)
        if pause > LONGEST_PAUSE_SECONDS:
            raise self.end(f"Waiting {pause:,.0f} s between pages would take too long. Save them into labels/.")
        return robots

    def _follow(self, address: str) -> tuple[str, str]:
        for _ in range(MAX_REDIRECTS + 1):
            if self._robots and not self._robots.can_fetch(address, ROBOT):
                raise FetchError(f"The site's robots.txt bars {address}. Remove it from `addresses`.")
            location, text = self._request(address)
            if location is None:
                return address, text
            address = location
            if _LOGIN.search(urlsplit(address).path):
                raise self.end(f"The site asks for a login. {SAVE_IT}")
            if origin(address) != self._origin:
                raise FetchError(f"It leads to another site, {address}. If that is right, list that address instead.")
        raise FetchError("It is redirected again and again. Check the address in a browser.")

    def _request(self, address: str) -> tuple[str | None, str]:
        """Where the address leads instead, or its text."""
        try:
            with self._robot.ask(address, allow_redirects=False) as response:
                if response.is_redirect:
                    return urljoin(address, response.headers["Location"]), ""
                self._check(response)
                return None, _body(response)
        except (requests.RequestException, ValueError) as error:
            raise self.end(f"The site didn't answer properly ({type(error).__name__}). Run again later.") from error

    def _check(self, response: requests.Response) -> None:
        answer = f"The site answered {response.status_code} {response.reason}"
        if response.status_code in MISSING:
            raise _MissingError(f"{answer}. Check the address.")
        if response.status_code in REFUSALS:
            raise self.end(f"{answer}, which is a challenge, a login or a refusal. {SAVE_IT}")
        if response.status_code != HTTPStatus.OK:
            raise self.end(f"{answer}. Run again later.")


def _body(response: requests.Response) -> str:
    if (body := read_body(response, MAX_BYTES)) is None:
        raise FetchError(f"The page has more than {MAX_BYTES:,} bytes. Check the address.")
    is_stated = "charset" in response.headers.get("Content-Type", "").lower()
    try:
        return decode(body, response.encoding if is_stated else None) if body else ""
    except UnreadableError as error:
        raise FetchError("This isn't a web page that can be read. Check the address.") from error
