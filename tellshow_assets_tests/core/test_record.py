"""Whatever happens to one of a file's two copies, no entry is lost, and no wrong one is read."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import Record, record_files
from tellshow_assets.lm.answers import Bill, as_stored, from_stored
from tellshow_assets.lm.engine import Answer, Request

ENTRIES = {f"key {n}": {"text": f"value {n}\n“{'é' * n}”\u2028"} for n in range(20)}
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a value": lambda path: path.write_bytes(path.read_bytes().replace(b"value 7", b"value 8")),
    "Windows line ends": lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")),
    "a conflicted copy": lambda path: shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)")),
}
VALUES = st.recursive(
    st.integers() | st.text(), lambda each: st.lists(each) | st.dictionaries(st.text(), each), max_leaves=5
)


def written(folder, entries, **options):
    with Record(folder / "record", folder / "backup") as record:
        for key, value in entries.items():
            record.put("kind", key, value, **options)
    return folder


def read(folder, *, backup=True):
    with Record(folder / "record", folder / "backup" if backup else None) as record:
        record.restore()
        return record.all("kind")


@pytest.mark.parametrize("copy", ["record", "backup"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_either_copy_loses_nothing_and_the_record_is_whole_again(tmp_path, damage, copy):
    [path] = record_files(written(tmp_path, ENTRIES) / copy).values()
    DAMAGE[damage](path)
    assert read(tmp_path) == read(tmp_path, backup=False) == ENTRIES


def test_a_damaged_line_without_a_backup_is_passed_over_with_a_warning(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("tellshow_assets.core.record.log.warning", said.append)
    [path] = record_files(written(tmp_path, ENTRIES) / "record").values()
    DAMAGE["a value"](path)
    assert ENTRIES.keys() - read(tmp_path, backup=False).keys() == {"key 7"}
    assert [str(path) in line for line in said] == [True]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(), VALUES, min_size=1, max_size=5), st.data())
def test_a_kill_at_any_byte_keeps_every_finished_entry(tmp_path_factory, entries, data):
    folder = written(tmp_path_factory.mktemp("killed"), entries)
    [path] = record_files(folder / "record").values()
    os.truncate(path, data.draw(st.integers(0, path.stat().st_size)))
    finished = max(path.read_bytes().count(b"\n") - 1, 0)
    found = list(read(folder, backup=False).items())
    assert len(found) >= finished
    assert found == list(entries.items())[: len(found)]


def test_joined_copies_agree_and_a_later_entry_wins_whatever_the_clocks(tmp_path):
    ours = written(tmp_path / "ours", {"shared": "ahead", "ours": 1}, at="2999-01-01T00:00:00.000000+00:00")
    theirs = written(tmp_path / "theirs", {"shared": "behind", "theirs": 2})
    for one, other in [(ours, theirs), (theirs, ours)]:
        shutil.copytree(one / "record", other / "record", dirs_exist_ok=True)
    assert read(ours) == read(theirs) == {"shared": "ahead", "ours": 1, "theirs": 2}
    assert read(written(theirs, {"shared": "later"}))["shared"] == "later"


def test_what_is_there_already_is_not_written_again(tmp_path):
    assert len(record_files(written(written(tmp_path, ENTRIES), ENTRIES) / "record")) == 1


def test_pruning_removes_only_files_that_are_wholly_superseded(tmp_path):
    for entries in ({"a": 1, "b": 1}, {"a": 2}, {"a": 3}):
        written(tmp_path, entries)
    with Record(tmp_path / "record", tmp_path / "backup") as record:
        record.prune("kind")
    assert (read(tmp_path), len(record_files(tmp_path / "record"))) == ({"b": 1, "a": 3}, 2)


def test_spending_adds_up_over_runs_and_copies(tmp_path):
    for name in ("ours", "theirs", "theirs"):
        with Record(tmp_path / name) as record:
            for _ in range(2):
                Bill("model", record).add(100, 7)
    shutil.copytree(tmp_path / "theirs", tmp_path / "ours", dirs_exist_ok=True)
    with Record(tmp_path / "ours") as record:
        assert [(bill.read, bill.written) for bill in (Bill("model", record), Bill("other", record))] == [
            (600, 42),
            (0, 0),
        ]


@pytest.mark.parametrize(
    ("name", "content", "said"), [("a.jsonl", '{"format": 2}\n', "newer"), (".a.jsonl.icloud", "", "iCloud")]
)
def test_a_record_that_cannot_be_read_whole_is_refused(tmp_path, name, content, said):
    (written(tmp_path, ENTRIES) / "record" / "kind" / name).write_text(content)
    with pytest.raises(StudyError, match=said):
        read(tmp_path)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_a_retelling_that_copies_is_stored_without_the_books_words(before, after):
    sentence = "the lamp went out and Orrin waited for the tide"
    request = Request("key", "", f"Passage: At last {sentence}.", "", 9, 0)
    answer = Answer("key", "stop", f"{before} {sentence} {after}")
    assert "Orrin" not in str(as_stored(answer, request))
    assert from_stored(as_stored(answer, request), request) == answer
