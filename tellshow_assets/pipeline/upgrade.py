"""Moving what version 0.1 kept in its cache to the record. Until the last step it can be cut short and begun again."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from tellshow_assets.core import cache
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import DISK_ADVICE, StorageError, StudyError
from tellshow_assets.core.record import LONG_AGO, record_files
from tellshow_assets.corpus.changes import HISTORY
from tellshow_assets.lm.answers import ANSWERS, FAILURES, GIVEN_UP, SPENDING
from tellshow_assets.lm.weights import REVISIONS
from tellshow_assets.pipeline.study import Study
from tellshow_assets.results import open_results
from tellshow_assets.topics.lineage import OUTLINES, outline
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.ties import SHOWN, TIES, WORDS, Topic, note_shown

_KINDS = ("answer", "failed", "topicgpt given up", "billed", "history", "key", "topic label", "topic label seen")
_MOVED = f"kind IN {_KINDS} OR kind GLOB 'model *' OR (kind = 'revision' AND length(value) = 42)"  # a commit, as JSON
Stored = dict[str, dict[str, Any]]  # by kind and key


def upgrade(study: Study) -> None:
    if not study.cache.exists():
        return
    stored: Stored = defaultdict(dict)
    try:
        with closing(sqlite3.connect(study.cache, timeout=60)) as db:
            if not 0 < db.execute("PRAGMA user_version").fetchone()[0] < cache.FORMAT:
                return
            is_whole = _read(db, stored)
            _write(stored, study)
            if is_whole:
                db.executescript(f"BEGIN; DELETE FROM entries WHERE {_MOVED}; PRAGMA user_version = 3; COMMIT")
                return
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise StorageError(f"{study.cache} can't be used ({error}). {DISK_ADVICE}") from error
        if not stored and record_files(study.record):  # so it is today's, and holds nothing costly
            return
    raise _set_aside(study.cache, len(stored["answer"]))


def _read(db: sqlite3.Connection, stored: Stored) -> bool:
    """Whether nothing was damaged. Row by row, so that a damaged page costs only its own rows."""
    is_whole = True
    for (row_id,) in db.execute(f"SELECT rowid FROM entries WHERE {_MOVED} ORDER BY rowid").fetchall():
        try:
            kind, key, value, checksum = db.execute("SELECT * FROM entries WHERE rowid = ?", [row_id]).fetchone()
        except sqlite3.DatabaseError, TypeError:
            is_whole = False
            continue
        if cache.is_whole(kind, key, value, checksum):
            stored[kind][key] = json.loads(value) if isinstance(value, str) else value
        else:
            is_whole = False
    return is_whole


def _set_aside(path: Path, answers: int) -> StudyError:
    kept = path.with_suffix(".damaged")
    for log in ("-wal", "-shm", ""):
        if Path(f"{path}{log}").exists():
            Path(f"{path}{log}").replace(f"{kept}{log}")
    return StudyError(
        f"{path} is damaged, and is kept as {kept.name}. {answers:,} retellings could be read. Put a backup of the "
        "file in its place if you have one. Otherwise the next run retells the rest."
    )


def _write(stored: Stored, study: Study) -> None:
    """Dated long ago, so that nothing newer from another copy of the study is displaced."""
    outlines = {
        model_id: outline(_with_ids(Fit.from_bytes(content)))
        for kind, models in stored.items()
        if kind.startswith("model ")
        for model_id, content in models.items()
    }
    topics = [
        Topic(model_id, number, topic.topic_id, list(topic.words)[:WORDS])
        for model_id, own in outlines.items()
        for number, topic in enumerate(own, start=1)
    ]
    entries = [*_entries(stored, topics), *((OUTLINES, f"{model_id} ", own) for model_id, own in outlines.items())]
    with study.open_record() as record:
        for kind, key, value in entries:
            if record.get(kind, key) is None:
                record.put(kind, key, value, at=LONG_AGO)
        if not record.all(SHOWN):
            note_shown(_published(study, topics, stored["topic label seen"]), record, at=LONG_AGO)


def _with_ids(fit: Fit) -> Fit:
    assert fit.lineage is not None
    return replace(fit, lineage=np.array([f"t{lineage}" for lineage in fit.lineage]))


def _entries(stored: Stored, topics: list[Topic]) -> Iterator[tuple[str, str, Any]]:
    for key, answer in stored["answer"].items():
        yield ANSWERS, key, {name: value for name, value in answer.items() if value is not None and name != "key"}
    for old, kind in {"failed": FAILURES, "topicgpt given up": GIVEN_UP, "revision": REVISIONS}.items():
        yield from ((kind, key, value) for key, value in stored[old].items())
    for model, (read, written) in stored["billed"].items():
        yield SPENDING, f"{model} earlier-{read}-{written}", {"read": read, "written": written}
    yield from ((HISTORY, digest(change), change) for change in stored["history"].get("changes", []))
    yield from ((table.replace("_", "-"), digest(rows), rows) for table, rows in stored["key"].items())
    words = {topic.topic_id: topic.words for topic in topics}
    for key, lineage in stored["topic label"].items():
        if lineage:
            yield TIES, key, {"topic_id": f"t{lineage}", "words": words.get(f"t{lineage}", [])}


def _published(study: Study, topics: list[Topic], seen: dict[str, Any]) -> list[Topic]:
    """The topics as the user last saw them, the leading model's first."""
    earlier = [
        Topic(model_id, number, f"t{lineage}", words)
        for model_id, own in seen.items()
        for number, (lineage, words) in enumerate(own or [], start=1)
    ]
    topics = [*earlier, *(topic for topic in topics if not seen.get(topic.model_id))]
    order: list[str] = []
    with suppress(StudyError, duckdb.Error), open_results(study.results) as db:
        order = [model_id for (model_id,) in db.sql("SELECT model_id FROM topic_models ORDER BY priority").fetchall()]
    return [topic for model_id in order for topic in topics if topic.model_id == model_id]
