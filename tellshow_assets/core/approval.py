"""The addresses that the user lets books go to. They are kept outside every study, so no study can add one."""

import re
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from platformdirs import user_config_path

from tellshow_assets.core.errors import StudyError


def approvals_file() -> Path:
    return user_config_path("tellshow") / "approved.txt"


def split(address: str) -> SplitResult:
    return urlsplit(address if "://" in address else f"//{address}")


def origin(address: str) -> str:
    """A server's scheme, host and port, or a Ray cluster's host and port."""
    parts = split(address)
    return (f"{parts.scheme}://{parts.netloc}" if parts.scheme else parts.netloc).lower()


def is_loopback(address: str) -> bool:
    host = split(address).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def approved() -> set[str]:
    return set(approvals_file().read_text(encoding="utf-8").split()) if approvals_file().exists() else set()


def is_approved(address: str) -> bool:
    return origin(address) in approved()


def set_approval(address: str, *, given: bool) -> None:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/\S*)?|[\w.:\[\]-]+:\d+", address, re.ASCII | re.IGNORECASE):
        raise StudyError(
            "Give a server's address with https:// or http:// and no key in it, or a Ray cluster's as host:port."
        )
    origins = approved() | {origin(address)} if given else approved() - {origin(address)}
    approvals_file().parent.mkdir(parents=True, exist_ok=True)
    approvals_file().write_text("".join(f"{line}\n" for line in sorted(origins)), encoding="utf-8")


def require_approval(address: str, *, passes_on: bool = False) -> None:
    """Loopback needs none, unless what listens there is known to pass the text on to other machines."""
    if (passes_on or not is_loopback(address)) and not is_approved(address):
        place = f"other machines, through {origin(address)}" if passes_on else origin(address)
        raise StudyError(
            f"This study would send passages of its books to {place}. "
            f"If you agree, say so once with: tellshow approve {origin(address)}"
        )
