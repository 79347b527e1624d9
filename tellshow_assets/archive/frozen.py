"""A frozen study: one zip file with its results, and all that makes them again."""

import base64
import hashlib
import hmac
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from duckdb import DuckDBPyConnection

from tellshow_assets.core.decoding import decode
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RECORD, SETTINGS
from tellshow_assets.export.files import export_files
from tellshow_assets.lm.answers import ANSWERS, GIVEN_UP
from tellshow_assets.report.write import write_report
from tellshow_assets.validation.annotations.moving import TEXTS
from tellshow_assets.warehouse.book_text import holding_book_text, without_book_text

FORMAT = 1
MANIFEST, LOCKED, STUDY, TABLES = "manifest.json", "locked.bin", "study", "tables"
_README = """{name}
The results of a study of {count:,} books' files, frozen on {date} by tellshow {version}.

report/index.html   The report, to open in a browser.
tables/             Every table, as CSV and as Parquet.
study/              The settings, the record of what was drawn and tested{with_text}.
manifest.json       The versions of the software, and the checksum of each book.
SHA256SUMS          The checksum of each file here.
{locked}
To make the tables again, with no language model:

    tellshow restore NEW_FOLDER --from "{name}.zip"{books}
    tellshow run NEW_FOLDER
"""
_LOCKED = """locked.bin          Retellings, annotations, labels and whatever else may quote the books. It is encrypted,
                    and the key is made from the books' files, so it opens for whoever has those.
"""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_archive(path: Path, manifest: dict[str, Any], files: Mapping[str, Path], db: DuckDBPyConnection) -> None:
    """`files` are the study's, with its books, and `db` has its results."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        folder = Path(scratch, "archive")
        folder.mkdir()
        _fill(folder, manifest | {"format": FORMAT}, files, db)
        parts = sorted(part for part in folder.rglob("*") if part.is_file())
        sums = "".join(f"{checksum(part)}  {part.relative_to(folder).as_posix()}\n" for part in parts)
        (folder / "SHA256SUMS").write_text(sums, encoding="utf-8", newline="\n")
        Path(shutil.make_archive(str(folder), "zip", folder)).replace(path)


def _fill(folder: Path, manifest: dict[str, Any], files: Mapping[str, Path], db: DuckDBPyConnection) -> None:
    has_text = manifest["book_text"]
    readable = list(files) if has_text else _without_text(files, db)
    for name in readable:
        (folder / STUDY / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[name], folder / STUDY / name)
    if not has_text:
        key = _key(files[book["file"]] for book in manifest["books"] if book["is_needed"])
        others = files.keys() - {*readable, *(book["file"] for book in manifest["books"])}
        (folder / LOCKED).write_bytes(key.encrypt(_zipped({name: files[name] for name in sorted(others)})))
    write_report(db, folder / "report", book_text=has_text)
    for format in ("csv", "parquet"):
        list(export_files(db if has_text else without_book_text(db), folder / TABLES, format, []))
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), encoding="utf-8")
    readme = _README.format(
        name=manifest["name"],
        count=len(manifest["books"]),
        date=manifest["frozen_at"][:10],
        version=manifest["versions"]["tellshow"],
        with_text=", the retellings, annotations and books" if has_text else "",
        locked="" if has_text else _LOCKED,
        books="" if has_text else " --books FOLDER_OF_BOOKS",
    )
    (folder / "README.txt").write_text(readme, encoding="utf-8")


def _without_text(files: Mapping[str, Path], db: DuckDBPyConnection) -> list[str]:
    """The settings and the record, as far as they don't quote the books. A table may quote another edition."""
    recorded = [name for name in files if name.startswith(f"{RECORD}/") and name.endswith(".jsonl")]
    names = [name for name in recorded if name.split("/")[1] not in (ANSWERS, GIVEN_UP, TEXTS)]
    names += [SETTINGS] if SETTINGS in files else []
    texts = [(decode(files[name].read_bytes()) or "").replace("\\n", " ") for name in names]
    return [name for name, quotes in zip(names, holding_book_text(db, texts), strict=True) if not quotes]


def _key(books: Iterable[Path]) -> Fernet:
    """Not from their checksums, which anyone can read."""
    secrets = sorted(hmac.digest(b"tellshow archive", book.read_bytes(), "sha256") for book in books)
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"".join(secrets)).digest()))


def _zipped(files: Mapping[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return buffer.getvalue()


@contextmanager
def opened(path: Path, *parts: str) -> Iterator[tuple[dict[str, Any], Path]]:
    """Its manifest, and a temporary folder with the files whose paths begin with `parts`."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(archive.read(MANIFEST))
                if manifest["format"] > FORMAT:
                    raise StudyError(f"{path} was written by a newer tellshow. Upgrade tellshow to open it.")
                archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(parts)])
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError) as error:
            raise StudyError(f"{path} is damaged, or is not what `tellshow freeze` wrote. Fetch it again.") from error
        yield manifest, Path(scratch)


def restore_study(path: Path, target: Path, at_hand: Iterable[Path]) -> None:
    """The books are found among the files `at_hand` by their checksums, whatever they are called."""
    with opened(path, f"{STUDY}/", LOCKED) as (manifest, folder):
        study = folder / STUDY
        study.mkdir(exist_ok=True)
        if not manifest["book_text"]:
            needed = _place_books(manifest["books"], study, at_hand)
            try:
                content = _key(needed).decrypt((folder / LOCKED).read_bytes())
            except InvalidToken as error:
                raise StudyError(f"{path} has been changed since it was frozen. Fetch it again.") from error
            zipfile.ZipFile(io.BytesIO(content)).extractall(study)
        shutil.copytree(study, target, dirs_exist_ok=True)


def _place_books(books: list[dict[str, Any]], study: Path, at_hand: Iterable[Path]) -> list[Path]:
    """Gives those that the results rest on."""
    found = {checksum(path): path for path in at_hand}
    if missing := [book["file"] for book in books if book["is_needed"] and book["sha256"] not in found]:
        raise StudyError(
            f"The archive has no books, and {len(missing):,} are not at hand, such as {missing[0]}. With --books, name "
            "a folder that has the very same files. The archive's manifest.json lists their checksums."
        )
    for book in books:
        target = study / PurePosixPath(book["file"])
        if book["sha256"] in found and target.resolve().is_relative_to(study.resolve()):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(found[book["sha256"]], target)
    return [found[book["sha256"]] for book in books if book["is_needed"]]
