"""The study's private store of work that takes time, keyed by the content that it depends on. It can be deleted."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, StudyError

FORMAT = 3
PART_BYTES = 900_000_000  # SQLite takes no value over 1 GB, so a longer one goes on under the kind with _MORE added
_MORE = "+"
# With a checksum, since SQLite notices no change within a value.
_ENTRIES = "entries (kind TEXT, key TEXT, value, checksum INTEGER, PRIMARY KEY (kind, key))"
_DAMAGE_CODES = {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class Cache:
    """Damage is found by the read that meets it. The file is then removed, and the next opening starts anew."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._failure: StorageError | None = None
        try:
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        except sqlite3.OperationalError as error:
            raise StorageError(f"{path} can't be opened. {DISK_ADVICE}") from error
        [(format,)] = self._execute("PRAGMA user_version")
        if format > FORMAT:
            self.close()
            raise StudyError(f"{path} was written by a newer tellshow. Upgrade tellshow to use this study.")
        self._execute("PRAGMA journal_mode = WAL")
        self._execute("PRAGMA synchronous = NORMAL")
        if format == 0:
            with self._transaction():
                self._execute(f"CREATE TABLE {_ENTRIES}")
                [(name,)] = self._execute("SELECT hex(randomblob(8))")
                self._insert("cache", "name", json.dumps(name))
                self._execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._execute("BEGIN")
        try:
            yield
            self._execute("COMMIT")
        finally:
            if not self._failure:
                self._db.rollback()  # after Ctrl-C or a full disk, the run still writes here as it ends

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
                raise self._discard() from error
            raise StorageError(f"{self._path} can't be used ({error}). {DISK_ADVICE}") from error

    def _discard(self) -> StorageError:
        self.close()
        for log in ("", "-wal", "-shm"):
            Path(f"{self._path}{log}").unlink(missing_ok=True)
        self._failure = DamageError(f"{self._path} was damaged, so it is made again. That retells nothing.")
        return self._failure

    @property
    def name(self) -> str:
        """Differs once the cache has been replaced, which outdates all that points into it."""
        return self.get("cache", "name")

    def get(self, kind: str, key: str) -> Any:
        """What was put, or None."""
        rows = self._execute("SELECT * FROM entries WHERE kind = ? AND key = ?", (kind, key))
        if not rows:
            return None
        if not is_whole(*rows[0]):
            raise self._discard()
        stored = rows[0][2]
        if isinstance(stored, str):
            return json.loads(stored)
        return stored + self.get(kind + _MORE, key) if len(stored) == PART_BYTES else stored

    def put(self, kind: str, key: str, value: object) -> None:
        """Keep bytes or plain data."""
        self.put_all(kind, {key: value})

    def put_all(self, kind: str, values: Mapping[str, object]) -> None:
        """All or nothing, and far quicker than one by one."""
        with self._transaction():
            for key, value in values.items():
                if not isinstance(value, bytes):
                    self._insert(kind, key, json.dumps(value))
                    continue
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


def is_whole(kind: str, key: str, stored: object, checksum: object) -> bool:
    """The oldest entries have no checksum."""
    return isinstance(stored, bytes | str) and checksum in (None, _checksum(kind, key, stored))
