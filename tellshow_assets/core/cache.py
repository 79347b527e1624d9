"""The study's private store of costly work, keyed by the content that it depends on.

It is SQLite because a retelling must be safe from a kill the moment that it is written, at no cost in time.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tellshow_assets.core.errors import DISK_ADVICE, DamageError, StorageError, StudyError

FORMAT = 2
PART_BYTES = 900_000_000  # SQLite takes no value over 1 GB, so a longer one goes on under the kind with _MORE added
_MORE = "+"
# How the kinds begin that time alone can't make again. Each such entry is also written to a second file.
COSTLY = ("answer", "billed", "revision", "history", "key", "model ", "topic label", "quote page", "topicgpt given up")
_IS_COSTLY = " OR ".join(f"kind GLOB '{start}*'" for start in COSTLY)
# With a checksum, since SQLite notices no change within a value.
_ENTRIES = "entries (kind TEXT, key TEXT, value, checksum INTEGER, PRIMARY KEY (kind, key))"
_IN_BACKUP = "SELECT 1 FROM backup.entries WHERE kind = ? AND key = ?"
_DAMAGE_CODES = {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class Cache:
    """Damage is found by the read that meets it. Both files are then set aside, and the next opening starts anew."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._backup = path, path.with_suffix(".backup")
        self._failure: StorageError | None = None
        try:
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        except sqlite3.OperationalError as error:
            raise StorageError(f"{path} can't be opened. {DISK_ADVICE}") from error
        [(format,)] = self._execute("PRAGMA user_version")
        if format > FORMAT:
            self.close()
            raise StudyError(f"{path} was written by a newer tellshow. Upgrade tellshow to use this study.")
        self._execute("ATTACH ? AS backup", [str(self._backup)])
        for name in ("main", "backup"):
            self._execute(f"PRAGMA {name}.journal_mode = WAL")
            self._execute(f"PRAGMA {name}.synchronous = NORMAL")
        if format == 0:
            self._start()
        elif format == 1:
            with self._transaction():
                self._execute("ALTER TABLE main.entries ADD COLUMN checksum INTEGER")
                self._execute(f"PRAGMA user_version = {FORMAT}")
        if not self._execute("SELECT 1 FROM backup.sqlite_master"):
            self._back_up()

    def _start(self) -> None:
        """With what is costly of any earlier cache."""
        with self._transaction():
            self._execute(f"CREATE TABLE main.{_ENTRIES}")
            for earlier in (self._backup, _damaged(self._path), _damaged(self._backup)):
                for row in _whole_entries(earlier):
                    self._execute("INSERT OR IGNORE INTO main.entries VALUES (?, ?, ?, ?)", row)
            self.put("cache", "name", self._execute("SELECT hex(randomblob(8))")[0][0])
            self._execute(f"PRAGMA user_version = {FORMAT}")

    def _back_up(self) -> None:
        with self._transaction():
            self._execute(f"CREATE TABLE backup.{_ENTRIES}")
            self._execute(f"INSERT INTO backup.entries SELECT * FROM main.entries WHERE {_IS_COSTLY}")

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
        for path in (self._backup, self._path):
            for log in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    Path(f"{path}{log}").replace(f"{_damaged(path)}{log}")
        self._failure = DamageError(f"{self._path} was damaged, so it is made again. Its backup has the retellings.")
        return self._failure

    @property
    def name(self) -> str:
        """Differs once the cache has been replaced, which outdates all that points into it."""
        return self.get("cache", "name")

    def get(self, kind: str, key: str) -> Any:
        """What was put, or None."""
        rows = self._execute("SELECT * FROM main.entries WHERE kind = ? AND key = ?", (kind, key))
        if not rows:
            if kind.startswith(COSTLY) and self._execute(_IN_BACKUP, (kind, key)):  # damage to a key only hides it
                raise self._set_aside()
            return None
        if not _is_whole(*rows[0]):
            raise self._set_aside()
        stored = rows[0][2]
        if isinstance(stored, str):
            return json.loads(stored)
        return stored + self.get(kind + _MORE, key) if len(stored) == PART_BYTES else stored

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
        for name in ("main", "backup") if kind.startswith(COSTLY) else ("main",):
            self._execute(f"INSERT OR REPLACE INTO {name}.entries VALUES (?, ?, ?, ?)", row)

    def keys(self, kind: str) -> set[str]:
        return {key for (key,) in self._execute("SELECT key FROM main.entries WHERE kind = ?", (kind,))}

    def keep_only(self, kind: str, keys: Iterable[str]) -> None:
        for key in self.keys(kind).difference(keys):
            self._execute("DELETE FROM main.entries WHERE kind = ? AND key = ?", (kind, key))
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


def _damaged(path: Path) -> Path:
    return path.with_name(f"{path.name}.damaged")


def _whole_entries(path: Path) -> Iterator[tuple[Any, ...]]:
    """The costly ones, as far as SQLite can read them."""
    if path.exists():
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError), closing(sqlite3.connect(path)) as db:
            yield from (row for row in db.execute(f"SELECT * FROM entries WHERE {_IS_COSTLY}") if _is_whole(*row))


def _checksum(kind: str, key: str, stored: bytes | str) -> int:
    return zlib.crc32(stored if isinstance(stored, bytes) else stored.encode(), zlib.crc32(f"{kind} {key}".encode()))


def _is_whole(kind: str, key: str, stored: object, checksum: object) -> bool:
    """Entries of format 1 have no checksum."""
    return isinstance(stored, bytes | str) and checksum in (None, _checksum(kind, key, stored))
