"""The study's private store of costly work, keyed by the content that it depends on.

It is SQLite because a retelling must be safe from a kill the moment that it is written, at no cost in time.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tellshow_assets.errors import StudyError

FORMAT = 1


class Cache:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        try:
            self._prepare(path)
        except sqlite3.DatabaseError as error:
            raise StudyError(
                f"{path} can't be opened ({error}). Restore it from a backup, or move it away to start afresh: "
                "every passage will then be retold."
            ) from error

    def _prepare(self, path: Path) -> None:
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise StudyError(f"{path} was written by a newer tellshow. Upgrade tellshow to use this study.")
        self._db.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value, PRIMARY KEY (kind, key));
            INSERT OR IGNORE INTO entries VALUES ('cache', 'name', json_quote(hex(randomblob(8))));
            PRAGMA user_version = {FORMAT};
        """)

    @property
    def name(self) -> str:
        """Differs once the cache has been replaced, which outdates all that points into it."""
        return self.get("cache", "name")

    def get(self, kind: str, key: str) -> Any:
        """What was put, or None."""
        row = self._db.execute("SELECT value FROM entries WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        if row is None:
            return None
        return row[0] if isinstance(row[0], bytes) else json.loads(row[0])

    def put(self, kind: str, key: str, value: object) -> None:
        """Keep bytes or plain data."""
        stored = value if isinstance(value, bytes) else json.dumps(value)
        self._db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (kind, key, stored))

    def keys(self, kind: str) -> set[str]:
        return {key for (key,) in self._db.execute("SELECT key FROM entries WHERE kind = ?", (kind,))}

    def keep_only(self, kind: str, keys: Iterable[str]) -> None:
        unwanted = [(kind, key) for key in self.keys(kind).difference(keys)]
        self._db.executemany("DELETE FROM entries WHERE kind = ? AND key = ?", unwanted)

    def latest(self, kind: str, key: str, make: Callable[[], object]) -> Any:
        """What `make` gave for this key. Only the last key's is kept."""
        if key not in self.keys(kind):
            self.put(kind, key, make())
            self.keep_only(kind, [key])
        return self.get(kind, key)

    def close(self) -> None:
        self._db.close()
