"""Keep local copies of a mirror's files, asking as little of it as possible."""

import json
import uuid
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests

from tellshow_assets.core.approval import is_loopback
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.web import MISSING, Robot, read_body
from tellshow_assets.corpus.settings import DEFAULT_MIRROR

HUMANS_ONLY = ("gutenberg.org", "www.gutenberg.org")
PAUSE_SECONDS = 2.0  # as in the robot policy's own example
MAX_BYTES = 200_000_000  # the catalogue, the largest file, has about 21 MB
MAX_FAILURES_IN_A_ROW = 3
GO_AWAY = (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class MirrorError(Exception):
    """A file couldn't be had. The message gives the cause and the remedy."""


class Mirror:
    """One run's visit to a mirror. Once it proves to be down, it isn't asked again."""

    def __init__(self, url: str, *, pause: float | None, timeout: float) -> None:
        _check_address(url)
        if pause is None:
            pause = 0 if is_loopback(url) else PAUSE_SECONDS
        self._url = url.rstrip("/")
        self._robot = Robot(url, purpose="chosen books", pause=pause, timeout=timeout)
        self._failures = 0
        self._last_failure = ""

    def close(self) -> None:
        self._robot.close()

    def update(self, target: Path, paths: Sequence[str], is_whole: Callable[[bytes], bool]) -> None:
        """Make `target` a copy of the first of `paths` that the mirror has, or leave it and raise."""
        if self._failures >= MAX_FAILURES_IN_A_ROW:
            raise MirrorError(self._last_failure)
        origin = _read_origin(target)
        urls = sorted((f"{self._url}/{path}" for path in paths), key=lambda url: url != origin.get("url"))
        try:
            found = any(self._download(url, target, origin, is_whole) for url in urls)
        except (MirrorError, requests.RequestException) as error:
            self._failures += MAX_FAILURES_IN_A_ROW if _is_outage(error) else 1
            self._last_failure = f"{self._url} {_cause(error)}. Run again later, or set another `mirror`."
            raise MirrorError(self._last_failure) from error
        self._failures = 0
        if not found:
            raise MirrorError(f"{self._url} has no {paths[0]}. Check the book's number and `mirror`.")

    def _download(self, url: str, target: Path, origin: dict[str, str], is_whole: Callable[[bytes], bool]) -> bool:
        """Whether the mirror has this address."""
        known = origin if origin.get("url") == url else {}
        headers = {condition: known[name] for name, condition in CONDITIONS.items() if name in known}
        with self._robot.ask(url, headers=headers) as response:
            if response.status_code in MISSING:
                return False
            response.raise_for_status()
            if not (headers and response.status_code == HTTPStatus.NOT_MODIFIED):
                _store(url, response, target, is_whole)
            return True


def _check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise StudyError(f"The mirror {url!r} isn't a web address. Write one such as {DEFAULT_MIRROR}.")
    if parts.hostname in HUMANS_ONLY:
        raise StudyError(
            f"Project Gutenberg blocks programs that use its website. Set `mirror` to one of its mirrors, "
            f"such as {DEFAULT_MIRROR}."
        )


def _is_outage(error: Exception) -> bool:
    """Whether the next request would fare no better."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in GO_AWAY
    return isinstance(error, requests.ConnectionError | requests.Timeout)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.SSLError):
        return "has a certificate that can't be verified"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "didn't answer"
    return str(error) if isinstance(error, MirrorError) else "broke off the download"


def _store(url: str, response: requests.Response, target: Path, is_whole: Callable[[bytes], bool]) -> None:
    if (body := read_body(response, MAX_BYTES)) is None:
        raise MirrorError(f"sent more than the limit of {MAX_BYTES:,} bytes")
    if not is_whole(body):
        raise MirrorError("sent a web page, or only a part of the file")
    if not target.exists() or target.read_bytes() != body:  # an untouched file needn't be read again
        _write_atomically(target, body)
    origin = {"url": url} | {name: response.headers[name] for name in CONDITIONS if name in response.headers}
    _write_atomically(_origin_path(target), json.dumps(origin).encode())


def _origin_path(target: Path) -> Path:
    """Where a copy's address and version are noted."""
    return target.with_name(f".{target.name}.json")


def _read_origin(target: Path) -> dict[str, str]:
    try:
        return json.loads(_origin_path(target).read_bytes()) if target.exists() else {}
    except FileNotFoundError, ValueError:
        return {}


def _write_atomically(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
