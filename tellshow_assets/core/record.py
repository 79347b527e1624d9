"""The study's record: what can't be made again, as plain files in record/.

Each run appends to files of its own, and no file is ever rewritten. So a kill can't harm what is there, and two copies
of a study are joined by putting their files together, as git and synced folders do by themselves.
"""

import json
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log

FORMAT = 1
LONG_AGO = "2000-01-01T00:00:00.000000+00:00"
_CHECK = b', "check": "'
_README = """This folder is the study's record: the retellings, the money spent, which topic is which, the passages that
were drawn and their chances, the keys to the rating sheets, and what has been tested. None of it can be made again.

Keep it with the study: in its backups, its zip and its git repository. Keep rating-key/ from raters.
Don't edit these files. To join two copies of a study, use git or `tellshow merge`.
"""


class Entry(NamedTuple):
    at: str
    key: str
    value: Any


class Record(ExitStack):
    """Values by kind and key, of which the newest counts. What is written here is also written to `backup`."""

    def __init__(self, folder: Path, backup: Path | None = None) -> None:
        super().__init__()
        self._folder, self._backup = folder, backup
        self.run_name = f"{datetime.now(UTC):%Y-%m-%d}-{secrets.token_hex(6)}"
        self._entries: dict[str, dict[str, Entry]] = {}
        self._files: dict[str, list[FileIO]] = {}

    def folders(self, kind: str) -> list[Path]:
        """The backup first, since a file that it lacks passes for another copy's."""
        return [folder / kind for folder in (self._backup, self._folder) if folder]

    def get(self, kind: str, key: str) -> Any:
        """What was put, or None."""
        entry = self._of(kind).get(key)
        return entry.value if entry else None

    def all(self, kind: str) -> dict[str, Any]:
        """By key, the oldest first."""
        return {key: entry.value for key, entry in self._of(kind).items()}

    def put(self, kind: str, key: str, value: object, *, at: str | None = None) -> None:
        """Keep plain data, unless it is there already."""
        entries, value = self._of(kind), json.loads(json.dumps(value))
        if key in entries and entries[key].value == value:
            return
        entry = Entry(at or _after(next(reversed(entries.values()), None)), key, value)
        self._append(kind, _line(entry))
        entries.pop(key, None)
        entries[key] = entry

    def remove(self, kind: str) -> None:
        for folder in self.folders(kind):
            for path in folder.glob("*.jsonl"):
                path.unlink()
        self._entries.pop(kind, None)

    def prune(self, kind: str) -> None:
        """Remove this copy's own files in which every entry has been superseded."""
        standing = {(entry.at, entry.key) for entry in self._of(kind).values()}
        *backups, folder = self.folders(kind)
        for path in [path for backup in backups for path in backup.glob("*.jsonl")]:
            if standing.isdisjoint(entry[:2] for entry in map(_entry, _lines_of(path)) if entry):
                (folder / path.name).unlink(missing_ok=True)
                path.unlink()

    def restore(self) -> None:
        """Bring back this copy's own files, as when git has gone to a commit that lacks them."""
        if stub := next(self._folder.glob("*/.*.icloud"), None):
            raise StudyError(f"{stub.parent} is partly in iCloud only. Choose Download Now for {self._folder}.")
        for name, path in record_files(self._backup).items() if self._backup else ():
            if not (target := self._folder / name).exists():
                _make_folder(target.parent)
                shutil.copyfile(path, target)

    def _of(self, kind: str) -> dict[str, Entry]:
        if kind not in self._entries:
            self._entries[kind] = {}
            for entry in sorted(self._read(kind), key=lambda entry: entry.at):
                self._entries[kind].pop(entry.key, None)
                self._entries[kind][entry.key] = entry
        return self._entries[kind]

    def _read(self, kind: str) -> Iterator[Entry]:
        """What only the backup has whole is written again."""
        *backups, folder = self.folders(kind)
        lines, backed_up = _lines(folder), _lines(backups[0]) if backups else {}
        own = {path.name for path in backed_up.values()}
        for line, path in (lines | backed_up).items():
            if entry := _entry(line):
                yield entry
                if line not in lines:
                    self._append(kind, line)
            elif line.endswith(b"}") and path.name not in own:  # or a kill cut it short
                log.warning(f"A line of {path} is damaged, and is passed over. Restore the file if you can.")

    def _append(self, kind: str, line: bytes) -> None:
        if kind not in self._files:
            self._files[kind] = [self._open(folder) for folder in self.folders(kind)]
        for file in self._files[kind]:
            _write(file, line)

    def _open(self, folder: Path) -> FileIO:
        _make_folder(folder)
        file = self.enter_context(FileIO(folder / f"{self.run_name}.jsonl", "a"))
        self.callback(os.fsync, file.fileno())
        _write(file, json.dumps({"format": FORMAT}).encode())
        return file


def _make_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (readme := folder.parent / "README.txt").exists():
        readme.write_text(_README, encoding="utf-8")


def record_files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob("*/[!.]*.jsonl"))}


def _write(file: FileIO, line: bytes) -> None:
    """Unbuffered, so that it is safe from a kill at once."""
    rest = line + b"\n"
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, file.name) from error


def _after(last: Entry | None) -> str:
    """Now or, since another computer's clock may be ahead, just after the last entry."""
    now = datetime.now(UTC)
    if last:
        now = max(now, datetime.fromisoformat(last.at) + timedelta(microseconds=1))
    return now.isoformat(timespec="microseconds")


def _line(entry: Entry) -> bytes:
    start = json.dumps(entry._asdict(), ensure_ascii=False).encode(errors="backslashreplace").removesuffix(b"}")
    return start + _CHECK + b'%08x"}' % zlib.crc32(start)


def _entry(line: bytes) -> Entry | None:
    start, _, check = line.rpartition(_CHECK)
    return Entry(**json.loads(start + b"}")) if start and check == b'%08x"}' % zlib.crc32(start) else None


def _lines(folder: Path) -> dict[bytes, Path]:
    return {line: path for path in sorted(folder.glob("[!.]*.jsonl")) for line in _lines_of(path)}


def _lines_of(path: Path) -> Iterator[bytes]:
    for line in path.read_bytes().splitlines():
        number = line.removeprefix(b'{"format": ').removesuffix(b"}")
        if not number.isdigit():
            yield line
        elif int(number) > FORMAT:
            raise StudyError(f"{path} was written by a newer tellshow. Upgrade tellshow to use this study.")
