"""What we wrote is not read as input, unless someone has made it theirs."""

import shutil

import pytest

from tellshow_assets.core.folders import files_under
from tellshow_assets.pipeline import study_files
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.warehouse import output_files
from tellshow_assets_tests.export.test_command import export
from tellshow_assets_tests.studies import STORIES, edit, query, run

KINDS = [sources.BOOKS, sources.METADATA, sources.LABELS, sources.THEMES, sources.TOPIC_LABELS, sources.ANNOTATIONS]
KINDS += [sources.CODEBOOK, sources.RATING_KEY, sources.DRAWN_PASSAGES]


def read(study):
    loaded = load_study(study)
    return {path.relative_to(study).as_posix() for source in KINDS for path in source.files(loaded).values()}


@pytest.fixture(scope="module")
def _exported(_planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "study"
    shutil.copytree(_planted, folder, ignore=shutil.ignore_patterns(".tellshow"))
    assert export(folder, formats=["csv", "xlsx"]) == 0
    few = [f"--table={name}" for name in ("passages", "quotes", "annotations", "topics", "grid_search")]
    assert export(folder, *few, formats=["parquet", "jsonl", "latex", "svg"]) == 0
    return folder


@pytest.fixture
def study(_exported, tmp_path):
    return shutil.copytree(_exported, tmp_path / "study")


def test_a_bare_folder_keeps_its_books_beside_an_export_and_a_copy_of_results(_exported, tmp_path):
    for story in STORIES[:3]:
        shutil.copy(story, tmp_path)
    shutil.copytree(_exported / "results", tmp_path / "old" / "results (copy)")
    shutil.copytree(_exported / "results" / "export", tmp_path / "tables")
    shutil.copy(_exported / "results" / "forms" / "relevance.html", tmp_path / "for Ana.html")
    rows = [f"x{number},own,en,Row {number} is of a table that someone made." for number in range(9)]
    (tmp_path / "own.csv").write_text("\n".join(["passage_id,book_id,language,text", *rows]))
    assert run(tmp_path, "--until", "passages") == 0
    assert {file for (file,) in query(tmp_path, "SELECT file FROM books")} == {
        "own.csv/own",
        *(story.name for story in STORIES[:3]),
    }
    assert query(tmp_path, "SELECT file FROM rejected ORDER BY 1") == [("for Ana.html",), ("old/",), ("tables/",)]


@pytest.mark.parametrize("is_remembered", [True, False])  # an earlier version kept no list of its exports
def test_no_file_of_ours_is_read_wherever_it_lies(study, is_remembered):
    if not is_remembered:
        shutil.rmtree(study / "record" / "exports")
    (study / "themes.csv").unlink()
    (study / "codebook.csv").rename(study / "codebook.tsv")
    before, ours = read(study), files_under(study / "results")
    for folder in ("books", "labels", "annotations"):
        shutil.copytree(study / "results", study / folder / "copy", ignore=shutil.ignore_patterns(".*"))
    shutil.copytree(study / "results" / "export", study, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    for number, path in enumerate(path for name, path in ours.items() if "/index_files/" not in name):
        for folder in ("books", "labels", "annotations"):
            (study / folder / str(number)).mkdir()
            shutil.copy(path, study / folder / str(number))
    for name in ("rating_key.csv", "drawn_passages.csv", "annotations.csv"):
        shutil.copy(study / name, study / "annotations")
    assert read(study) == before
    assert {"themes.csv", "book_metadata.csv", "annotations/rating_key.csv"} < set(
        study_files.passed_over(load_study(study))
    )


@pytest.mark.parametrize(
    ("name", "to", "old", "new"),
    [
        ("export/passages.csv", "books/mine.csv", " the ", " a "),
        ("export/annotations.csv", "annotations/mine.csv", ",yes,", ",no,"),
        ("export/topic_passages.csv", "annotations/mine.csv", "\n", ",love\n"),
        ("export/quotes.csv", "labels/mine.csv", "hope", "fear"),
        ("export/books.csv", "more metadata.csv", ",en,", ",de,"),
        ("export/codebook.csv", "annotations/codebook.csv", "calm", "still"),
        ("export/topics.csv", "topic_labels (2).csv", "Quillby", "Grief"),
        ("sheets/relevance.csv", "annotations/mine.csv", ",,\n", ",3,ana\n"),
    ],
)
def test_what_someone_has_edited_counts_where_it_belongs(study, name, to, old, new):
    shutil.copy(study / "results" / name, study / to)
    assert to not in read(study)
    edit(study / to, old, new)
    assert to in read(study)


def test_a_table_of_the_users_stays_theirs_when_an_export_is_the_same(study, tmp_path):
    shutil.rmtree(study / "record" / "exports")
    shutil.copy(study / "results" / "export" / "codebook.csv", study)
    assert export(study, "--table=codebook", "--to", study, formats=["csv"]) == 0
    assert "codebook.csv" in read(study)


def test_a_table_is_known_by_the_columns_of_an_earlier_version(tmp_path, monkeypatch):
    monkeypatch.setattr(output_files, "_headers", dict)  # as if every table had changed since
    (tmp_path / "a.csv").write_text("book_id,field,value\n", "utf-8-sig")
    assert output_files.recognise(tmp_path / "a.csv").table == "book_metadata"
