"""The files in a study's labels/ folder: tables, saved pages and released passages."""

import email
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tellshow_assets import sheets
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.files import decode, load
from tellshow_assets.labels.quote import Quote
from tellshow_assets.labels.settings import Site
from tellshow_assets.labels.sources.pages import read_page
from tellshow_assets.labels.sources.released import read_released
from tellshow_assets.labels.sources.tables import read_table
from tellshow_assets.sheets import Problem

PAGES, ARCHIVES = (".html", ".htm", ".xhtml"), (".mhtml", ".mht")


@dataclass
class Harvest:
    """Quotes, and the files or pages and the rows that gave none."""

    quotes: list[Quote] = field(default_factory=list)
    files: list[Problem] = field(default_factory=list)
    rows: list[Problem] = field(default_factory=list)


def read_files(files: Mapping[str, Path], sites: Mapping[str, Site], encoding: str | None = None) -> Harvest:
    """The files come by the names that messages give them."""
    harvest = Harvest()
    pages = {PurePosixPath(name).with_suffix("") for name, path in files.items() if path.suffix.lower() in PAGES}
    for name, path in files.items():
        if _belongs_to_page(name, pages):
            continue
        try:
            quotes, problems = _read(path, name, sites, encoding)
        except UnreadableError as error:
            harvest.files.append(Problem(name, None, str(error)))
        else:
            harvest.quotes += quotes
            harvest.rows += problems
    return harvest


def _belongs_to_page(name: str, pages: set[PurePosixPath]) -> bool:
    """Browsers put a page's pictures and adverts beside it, in `Page_files` or `Page-Dateien`."""
    endings = ("_files", "-Dateien", "_fichiers", "_archivos", "_file", "_bestanden")
    folders = PurePosixPath(name).parents
    return any(
        PurePosixPath(str(folder).removesuffix(ending)) in pages
        for folder in folders
        for ending in endings
        if folder.name.endswith(ending)
    )


def _read(path: Path, name: str, sites: Mapping[str, Site], encoding: str | None) -> tuple[list[Quote], list[Problem]]:
    suffix = path.suffix.lower()
    if suffix in (*sheets.SUFFIXES, ".txt"):
        return read_table(path, name, encoding)
    if suffix == ".json":
        return read_released(path, name, encoding)
    if suffix not in (*PAGES, *ARCHIVES):
        raise UnreadableError("This is no table, saved page or JSON file. Save it as CSV, Excel or HTML.")
    raw, address = _unpack(load(path)) if suffix in ARCHIVES else (load(path), None)
    page = read_page(decode(raw, None), name, sites, address)
    if page.fault:
        raise UnreadableError(page.fault + " Save it again once it shows its quotes." * page.is_barred)
    return page.quotes, []


def _unpack(archive: bytes) -> tuple[bytes, str | None]:
    """The HTML and the address of a page that was saved as a single file."""
    with suppress(RecursionError):  # parts within parts without end
        for part in email.message_from_bytes(archive).walk():
            if part.get_content_type() == "text/html" and isinstance(raw := part.get_payload(decode=True), bytes):
                return raw, "".join(str(part.get("Content-Location", "")).split()) or None
    raise UnreadableError("The file holds no page. Save it again as HTML.")
