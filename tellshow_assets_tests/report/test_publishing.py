"""Every publication leaves the report of that database."""

import shutil

from tellshow_assets.commands.summary import summarize
from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.folders import PARTIAL, READING_COPY
from tellshow_assets.report import write
from tellshow_assets_tests.defs.test_rules import materialize
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import query, run


def written(folder):
    return " ".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def test_the_report_follows_the_database(study_copy, monkeypatch, quick):
    folder = study_copy / "results" / "report"
    (folder / "CNAME").write_text("the user's own")
    book, title = query(study_copy, "SELECT file, title FROM books")[0]
    assert title in written(folder)
    (study_copy / "books" / book).unlink()
    page = (folder / "index.html").read_bytes()

    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(write.texts.Index, "files", full_disk)
        assert run(study_copy, "--until", "passages") == 1
    assert (folder / "index.html").read_bytes() == page
    assert query(study_copy, "SELECT count(*) FROM books") == [(3,)]
    assert not (study_copy / PARTIAL).exists()

    assert materialize(study_copy, "books", "passages").success
    assert title in written(folder)
    assert "they are the last whole ones" in (folder / "index.html").read_text("utf-8")
    assert run(study_copy) == 0
    assert title not in written(folder)
    assert "notice outdated" not in (folder / "index.html").read_text("utf-8")
    assert (folder / "CNAME").exists()
    assert not list(folder.rglob("*.draft"))

    before = file_stamps(sorted(folder.rglob("*")))
    [event] = materialize(study_copy, "report").asset_materializations_for_node("report")
    assert event.metadata["path"].value == str(study_copy / READING_COPY)
    assert event.metadata["to pass on"].value == str(folder)
    assert file_stamps(sorted(folder.rglob("*"))) == before

    shutil.rmtree(folder / "index_files")
    assert materialize(study_copy, "books", "report").success
    assert [stamp[0] for stamp in file_stamps(sorted(folder.rglob("*")))] == [stamp[0] for stamp in before]


def test_peoples_files_in_the_results_survive_and_the_setting_is_obeyed(study_copy):
    results = study_copy / "results"
    [data] = (results / "report" / "index_files").glob("data-*")
    theirs = {
        data / "notes.txt": "in a folder of ours",
        results / "report" / "index.html": (results / "report" / "index.html").read_text("utf-8") + "<p>edited",
        results / "reading_copy" / "index.html": "a page of their own",
        results / "forms" / "topic_labels.html": "a form of their own",
    }
    for path, text in theirs.items():
        path.write_text(text, "utf-8")
    (study_copy / "study.toml").write_text("report.book_text = false\n" + (study_copy / "study.toml").read_text())
    refresh(study_copy)
    assert {path.read_text("utf-8") for path in results.rglob("* (edited *")} == set(theirs.values())
    [(opening,)] = query(study_copy, "SELECT regexp_extract(text, '[a-z ]{30}') FROM passages ORDER BY 1 DESC LIMIT 1")
    assert opening in written(results / "reading_copy")
    assert not list((results / "report").rglob("texts-*"))
    assert summarize(study_copy).endswith(
        f"{(study_copy / READING_COPY).as_uri()}\nThat copy is for you alone. "
        f"To pass on, with no book text: {results / 'report'}"
    )
