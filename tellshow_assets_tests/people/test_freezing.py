"""A result can be cited and found again."""

import hashlib
import json
import shutil
import zipfile

import duckdb
import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets_tests.fake_server import completion, retell, user_message
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.people.work import rows_of, write_rows
from tellshow_assets_tests.studies import STORIES, edit, query, snapshot

PLANTED = "Quillmarrow hid the seventh lantern beneath her uncle's copper barometer."


def tellshow(*arguments):
    with quickly():
        return main(list(map(str, arguments)))


def texts_in(archive, scratch):
    for name in archive.namelist():
        content = archive.read(name)
        if name.endswith(".parquet"):
            (scratch / "table.parquet").write_bytes(content)
            content = repr(duckdb.read_parquet(str(scratch / "table.parquet")).fetchall()).encode()
        yield name, content.decode(errors="ignore")


def test_an_archive_has_no_book_text_and_with_the_books_gives_the_same_tables(study, server, tmp_path, capsys):
    server.reply = lambda request: completion(PLANTED * 2) if PLANTED in user_message(request) else retell(request)
    book = study / "books" / STORIES[0].name
    book.write_text(f"{book.read_text('utf-8')}\n\n{PLANTED}\n", "utf-8")
    write_rows(study / "annotations" / "books.csv", [{"file": book.name, "mood": "dark", "notes": PLANTED}])
    edit(study / "study.toml", "corpus.passage_words", f"# {PLANTED}\ncorpus.passage_words")
    assert tellshow("freeze", study, "--name", "article") == 1
    assert "Run the study first" in capsys.readouterr().err
    refresh(study)
    assert tellshow("freeze", study, "--name", "article") == 0
    path = study / "frozen" / "article.zip"
    with zipfile.ZipFile(path) as archive:
        assert [name for name, text in texts_in(archive, tmp_path) if "seventh lantern" in text] == []
        sums = dict(line.split("  ")[::-1] for line in archive.read("SHA256SUMS").decode().splitlines())
        assert all(hashlib.sha256(archive.read(name)).hexdigest() == found for name, found in sums.items())
        listed = {each["file"]: each["sha256"] for each in json.loads(archive.read("manifest.json"))["books"]}
        assert listed[f"books/{book.name}"] == hashlib.sha256(book.read_bytes()).hexdigest()
        assert any(name.startswith("study/record/drawn-passages/") for name in sums)

    server.requests.clear()
    again, books = tmp_path / "again", shutil.copytree(study / "books", tmp_path / "their books")
    (books / book.name).rename(tmp_path / "elsewhere.txt")
    assert tellshow("restore", again, "--from", path, "--books", books) == 1
    assert book.name in capsys.readouterr().err and not again.exists()
    (tmp_path / "elsewhere.txt").rename(books / "called otherwise.txt")
    assert tellshow("restore", again, "--from", path, "--books", books) == 0
    refresh(again)
    assert (snapshot(again), server.requests) == (snapshot(study), [])
    capsys.readouterr()
    assert tellshow("diff", again, "--since", path) == 0
    assert capsys.readouterr().out.startswith("No book, setting, topic, name, verdict or answer has changed")


def test_an_archive_with_text_is_enough_and_diff_says_what_has_changed(study, server, tmp_path, capsys):
    refresh(study)
    assert tellshow("freeze", study, "--name", "first draft", "--with-book-text") == 0
    frozen = (study / "frozen" / "first draft.zip").read_bytes()
    assert tellshow("freeze", study, "--name", "first draft") == 1
    assert (study / "frozen" / "first draft.zip").read_bytes() == frozen
    assert tellshow("restore", study, "--from", study / "frozen" / "first draft.zip") == 1
    assert tellshow("restore", tmp_path / "again", "--from", study / "frozen" / "first draft.zip") == 0
    refresh(tmp_path / "again", report=False)
    assert (snapshot(tmp_path / "again"), server.requests) == (snapshot(study), [])

    [(share,)] = query(study, "SELECT value FROM question_answers WHERE cell = 'kind=a'")
    edit(study / "topic_labels.csv", "Name 3", "Storms")
    edit(study / "metadata.csv", f"{STORIES[0].name},a", f"{STORIES[0].name},b")
    (study / "annotations" / "ratings.csv").unlink()
    codes = rows_of(study / "annotations" / "model-labelled two.csv")
    write_rows(study / "annotations" / "model-labelled two.csv", [codes[0] | {"danger": "no"}, *codes[1:]])
    refresh(study)
    capsys.readouterr()
    assert tellshow("diff", study) == 0
    said = capsys.readouterr().out
    assert "topic 3: Name 3 -> Storms" in said and f"by kind, share, kind=a: {100 * share:.2f}% -> " in said
    assert "danger, topic to concept: supported -> not yet tested" in said and "Topics" not in said
    assert "danger, percent: 100.000 on 12 items -> 91.667 on 12 items" in said
    assert "danger, concept to annotations" in said.partition("Evidence for the verdicts")[2]

    shutil.copy(STORIES[4], study / "books")
    refresh(study)
    assert tellshow("diff", study) == 0
    said = capsys.readouterr().out
    assert f"{STORIES[4].name}: added" in said and "\nTopics\n" in said


@pytest.mark.parametrize("content", [b"", b"PK\x05\x06" + bytes(18)])
def test_another_file_is_no_archive(tmp_path, capsys, content):
    (tmp_path / "other.zip").write_bytes(content)
    assert tellshow("restore", tmp_path / "study", "--from", tmp_path / "other.zip") == 1
    assert "other.zip is damaged, or is not what" in capsys.readouterr().err
