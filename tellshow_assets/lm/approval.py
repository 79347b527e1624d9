"""The addresses that the user lets books go to. They are kept outside every study, so no study can add one."""

from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path

from tellshow_assets.errors import StudyError


def approvals_file() -> Path:
    return user_config_path("tellshow") / "approved.txt"


def origin(address: str) -> str:
    """A server's scheme, host and port, or a Ray cluster's host and port."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    return (f"{parts.scheme}://{parts.netloc}" if parts.scheme else parts.netloc).lower()


def is_loopback(address: str) -> bool:
    host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def approved() -> set[str]:
    return set(approvals_file().read_text(encoding="utf-8").split()) if approvals_file().exists() else set()


def is_allowed(address: str) -> bool:
    return is_loopback(address) or origin(address) in approved()


def set_approval(address: str, *, given: bool) -> None:
    origins = approved() | {origin(address)} if given else approved() - {origin(address)}
    approvals_file().parent.mkdir(parents=True, exist_ok=True)
    approvals_file().write_text("".join(f"{line}\n" for line in sorted(origins)), encoding="utf-8")


def require_approval(address: str) -> None:
    if not is_allowed(address):
        raise StudyError(
            f"This study would send passages of its books to {origin(address)}. "
            f"If you agree, say so once with: tellshow approve {origin(address)}"
        )
