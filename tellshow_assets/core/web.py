"""Asking a web server for files as a well-behaved robot: slowly, by name, and with nobody's login."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests

from tellshow_assets.core.approval import is_loopback

ROBOT = "tellshow"
MISSING = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class Robot(requests.Session):
    """One run's requests to one server."""

    def __init__(self, address: str, *, purpose: str, pause: float, timeout: float = 30) -> None:
        super().__init__()
        self.headers["User-Agent"] = f"{ROBOT} (a robot that fetches {purpose} for literary research)"
        self.trust_env = not is_loopback(address)  # a proxy can't reach this machine's own servers
        self.auth = lambda request: request  # or requests would log in with ~/.netrc
        self.pause, self._timeout = pause, timeout
        self._last_request = float("-inf")

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """After a redirect, requests would look in ~/.netrc again."""

    @contextmanager
    def ask(self, address: str, **options: Any) -> Iterator[requests.Response]:
        """The response, with its body yet to be read, once the pause since the last one has passed."""
        time.sleep(max(0, self._last_request + self.pause - time.monotonic()))
        try:
            with self.get(address, timeout=self._timeout, stream=True, **options) as response:
                yield response
        finally:
            self._last_request = time.monotonic()


def read_body(response: requests.Response, limit: int) -> bytes | None:
    """None as soon as it passes `limit` bytes."""
    body = bytearray()
    for piece in response.iter_content(2**16):
        body += piece
        if len(body) > limit:
            return None
    return bytes(body)
