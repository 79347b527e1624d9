"""The study's private store of costly work, keyed by the content that it depends on.

It is SQLite because a retelling must be safe from a kill the moment that it is written, at no cost in time.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.core.salvage import PAGE_SIZE, readable_rows

# The statement at index n takes a cache from format n to format n + 1.
MIGRATIONS = (
    "CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value, PRIMARY KEY (kind, key))",
    "ALTER TABLE entries ADD COLUMN checksum INTEGER",  # SQLite notices no change within a value
)
PART_BYTES = 900_000_000  # SQLite takes no value over 1 GB, so a longer one goes on under the kind with _MORE added
_MORE = "+"
_NOT_SALVAGED = {"cache", "file"}  # its name must change, and a file's entry promises texts that may be lost
_DAMAGE_CODES = {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class Cache:
    """Damage is found by the read that meets it. The next opening then copies what is whole into a new file."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._unsalvaged = path, path.with_suffix(".unsalvaged")
        self._failure: StorageError | None = None
        try:
            self._open()
        except DamageError as damage:
            log.warning(damage)
            self._failure = None
            self._open()

    def _open(self) -> None:
        try:
            self._db = sqlite3.connect(self._path, timeout=60, isolation_level=None)
        except sqlite3.OperationalError as error:
            raise StorageError(f"{self._path} can't be opened. {DISK_ADVICE}") from error
        [(format,)] = self._execute("PRAGMA user_version")
        if format > len(MIGRATIONS):
            self.close()
            raise StudyError(f"{self._path} was written by a newer tellshow. Upgrade tellshow to use this study.")
        for setting in (f"page_size = {PAGE_SIZE}", "journal_mode = WAL", "synchronous = NORMAL"):
            self._execute(f"PRAGMA {setting}")
        for number, statement in enumerate(MIGRATIONS[format:], start=format + 1):
            with self._transaction():
                self._execute(statement)
                self._execute(f"PRAGMA user_version = {number}")
        if self._unsalvaged.exists():
            self._salvage()
        if self.name is None:
            self.put("cache", "name", self._execute("SELECT hex(randomblob(8))")[0][0])

    def _salvage(self) -> None:
        with self._transaction():
            for row in readable_rows(self._unsalvaged):
                with suppress(ValueError, TypeError, IndexError):
                    kind, key, *stored = row
                    is_whole = len(stored[0]) < PART_BYTES and not str(kind).endswith(_MORE)
                    if isinstance(kind, str) and isinstance(key, str) and is_whole and kind not in _NOT_SALVAGED:
                        self.put(kind, key, _checked(kind, key, *stored))
        kept = self._unsalvaged.replace(self._path.with_suffix(".damaged"))
        log.warning(f"Recovered {len(self.keys('answer')):,} retellings and other answers. {kept} can be deleted.")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._execute("BEGIN")
        yield
        self._execute("COMMIT")

    def _execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        if self._failure:
            raise self._failure
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # An error without a code is Python's own, over text that it can't decode.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE_CODES:
                raise self._set_aside() from error
            raise StorageError(f"{self._path} can't be used ({error}). {DISK_ADVICE}") from error

    def _set_aside(self) -> StorageError:
        self.close()
        self._path.replace(self._unsalvaged)
        for suffix in ("-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self._failure = DamageError(f"{self._path} was damaged, so all that can still be read goes into a new one.")
        return self._failure

    @property
    def name(self) -> str:
        """Differs once the cache has been replaced, which outdates all that points into it."""
        return self.get("cache", "name")

    def get(self, kind: str, key: str) -> Any:
        """What was put, or None."""
        rows = self._execute("SELECT value, checksum FROM entries WHERE kind = ? AND key = ?", (kind, key))
        try:
            value = _checked(kind, key, *rows[0]) if rows else None
        except ValueError as error:
            raise self._set_aside() from error
        return value + self.get(kind + _MORE, key) if isinstance(value, bytes) and len(value) == PART_BYTES else value

    def put(self, kind: str, key: str, value: object) -> None:
        """Keep bytes or plain data."""
        if not isinstance(value, bytes) or len(value) < PART_BYTES:
            self._insert(kind, key, value if isinstance(value, bytes) else json.dumps(value))
            return
        with self._transaction():
            for number, start in enumerate(range(0, len(value) + 1, PART_BYTES)):
                self._insert(kind + _MORE * number, key, value[start : start + PART_BYTES])

    def _insert(self, kind: str, key: str, stored: bytes | str) -> None:
        row = (kind, key, stored, _checksum(kind, key, stored))
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", row)

    def keys(self, kind: str) -> set[str]:
        return {key for (key,) in self._execute("SELECT key FROM entries WHERE kind = ?", (kind,))}

    def keep_only(self, kind: str, keys: Iterable[str]) -> None:
        for key in self.keys(kind).difference(keys):
            self._execute("DELETE FROM entries WHERE kind = ? AND key = ?", (kind, key))
        if self.keys(kind + _MORE):
            self.keep_only(kind + _MORE, self.keys(kind))

    def latest(self, kind: str, key: str, make: Callable[[], object]) -> Any:
        """What `make` gave for this key. Only the last key's is kept."""
        if key not in self.keys(kind):
            self.put(kind, key, make())
            self.keep_only(kind, [key])
        return self.get(kind, key)

    def close(self) -> None:
        self._db.close()


def _checksum(kind: str, key: str, stored: bytes | str) -> int:
    return zlib.crc32(stored if isinstance(stored, bytes) else stored.encode(), zlib.crc32(f"{kind} {key}".encode()))


def _checked(kind: str, key: str, stored: object, checksum: object = None) -> Any:
    """A stored value as it was put. Those of format 1 have no checksum."""
    if not isinstance(stored, bytes | str) or checksum not in (None, _checksum(kind, key, stored)):
        raise ValueError("The entry is not as it was written.")
    return stored if isinstance(stored, bytes) else json.loads(stored)
