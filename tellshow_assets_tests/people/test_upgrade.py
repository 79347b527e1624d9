"""A study that version 0.1 wrote opens whole.

study-0.1.zip has what that version made of `start_study`, after a further book and a run: the user's files without the
sample stories, its cache, and its results without their pages.
"""

import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets_tests.faults.runs import in_child
from tellshow_assets_tests.faults.test_damage import DAMAGE
from tellshow_assets_tests.people.work import killed_run, spent, tidy_up, update
from tellshow_assets_tests.studies import STORIES, edit, query

KEPT = [
    "SELECT model_id, topic, label, words FROM topics",
    "SELECT passage_id, text, status FROM retellings",
    "SELECT concept, passage_id, stratum, probability FROM drawn_passages",
    "SELECT question, topic FROM question_topics",
    "SELECT item, code, annotator, value, status FROM annotations",
    "SELECT task_id, annotator, rating, status FROM ratings",
    *(f"FROM {table}" for table in ("rating_key", "rating_scores", "changes")),
]


def kept(folder):
    return [query(folder, f"{sql} ORDER BY ALL") for sql in KEPT]


@pytest.fixture
def old_study(tmp_path):
    folder = tmp_path / "old"
    shutil.unpack_archive(Path(__file__).with_name("study-0.1.zip"), folder)
    (folder / "books").mkdir()
    for story in STORIES[:5]:
        shutil.copy(story, folder / "books")
    edit(folder / "study.toml", "spending_cap = 5", "spending_cap = 0")  # so that asking anything fails
    return folder


def billed(folder):
    with closing(sqlite3.connect(folder / ".tellshow" / "cache.sqlite")) as db:
        return db.execute("SELECT value ->> 0 FROM entries WHERE kind = 'billed'").fetchone()[0]


def test_all_is_where_it_was_though_the_upgrade_is_killed_on_the_way(old_study):
    before, tokens = kept(old_study), billed(old_study)
    assert all(before) and tokens
    for writes in (1, 4, 51, 60):
        assert in_child(killed_run, old_study, writes)[0] == -signal.SIGKILL
    update(old_study)
    assert (kept(old_study), spent(old_study)) == (before, tokens)
    tidy_up(old_study)
    update(old_study)
    assert (kept(old_study), spent(old_study)) == (before, tokens)


def test_a_damaged_cache_stops_the_run_before_anything_is_paid_for_again(old_study):
    cache = old_study / ".tellshow" / "cache.sqlite"
    answers = query(old_study, "SELECT count(*) FROM retellings")[0][0]
    whole = cache.read_bytes()
    DAMAGE["header"](cache)
    with pytest.raises(StudyError, match=r"kept as cache\.damaged\. 0 retellings"):
        update(old_study)
    cache.write_bytes(whole)
    with closing(sqlite3.connect(cache)) as db, db:
        db.execute("UPDATE entries SET value = '{}' WHERE key = (SELECT min(key) FROM entries WHERE kind = 'answer')")
    with pytest.raises(StudyError, match=f"{answers - 1} retellings could be read"):
        update(old_study)
