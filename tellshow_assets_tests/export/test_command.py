"""`tellshow export` and the notebook's call, on a whole study."""

import json
import re
import subprocess
import sys
import zipfile

import duckdb
import pandas as pd
import pytest
from lxml import etree

from tellshow_assets import open_study
from tellshow_assets.commands.cli import main
from tellshow_assets.export import files
from tellshow_assets.results import connect
from tellshow_assets.warehouse.book_text import holding_book_text, without_book_text
from tellshow_assets.warehouse.tables import TABLES
from tellshow_assets_tests.export.conftest import MARKS, PHRASE
from tellshow_assets_tests.studies import edit, query

FORMATS = ["csv", "xlsx", "parquet", "jsonl", "latex", "svg", "png"]
# Columns of free text that were found to hold no book's sentences, by name, or by table and name.
_HARMLESS = """
allowed annotator annotator_a annotator_b asset author book_id cell check_name code code_value companion_of concept
definition derived_from digest evidence feature field file finish_reason fit keyword label language lm measure method
metric model model_id name next_step obstacle other_model_id passage_id priors prompt prompt_a prompt_b question
quote_id revision role sampling shared_word sheet shown source start status subject system tag tags task_id template
theme themes title topic_words topics word word_list words agreement.note study_settings.value
annotation_notes.codes moved_passages.old_id topics.topic_id freshness.reason freshness.tables freshness.version
"""


def export(study, *options, formats=FORMATS):
    return main(["export", str(study), *(f"--format={each}" for each in formats), *map(str, options)])


def texts_in(folder):
    def text(path):
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as workbook:
                return "".join(workbook.read(name).decode() for name in workbook.namelist())
        if path.suffix == ".parquet":
            return str(duckdb.read_parquet(str(path)).fetchall())
        return path.read_text(encoding="utf-8", errors="replace")

    return {path: text(path) for path in folder.rglob("*") if path.is_file()}


def with_phrase(folder):
    return {path.name for path, text in texts_in(folder).items() if PHRASE in text}


def words_in(folder):
    """Of its files and their names, with nothing between them but a space."""
    return words_of(" ".join(f"{path.name} {text}" for path, text in texts_in(folder).items() if path.stem != "vega"))


def words_of(text):
    return " ".join(re.findall("[a-z]+", re.sub(r"\\+(n|allowbreak)", " ", text).lower()))


def marks_in(folder):
    words = words_in(folder)
    return {way for way, mark in MARKS.items() if words_of(mark) in words}


def test_every_format_holds_the_same_rows(study):
    assert export(study, "--table", "books", "--table", "topics") == 0
    folder, titles = study / "results" / "export", [title for (title,) in query(study, "SELECT title FROM books")]
    assert titles[1].startswith("=")
    assert duckdb.read_parquet(str(folder / "books.parquet")).fetchall() == query(study, "FROM books")
    assert [json.loads(line)["title"] for line in (folder / "books.jsonl").read_bytes().splitlines()] == titles
    assert pd.read_excel(folder / "tellshow.xlsx", "books", engine="calamine")["title"].tolist() == titles
    assert pd.read_csv(folder / "books.csv")["title"].tolist() == [titles[0], f"'{titles[1]}", titles[2]]
    assert (folder / "books.csv").read_bytes().startswith("\ufeff".encode())
    assert r"\textless{}b\textgreater{}é" in (folder / "latex" / "books.tex").read_text(encoding="utf-8")
    drawn = "".join(etree.parse(folder / "charts" / "topics.svg").getroot().itertext())
    assert all(label in drawn for (label,) in query(study, "SELECT label FROM themes"))
    assert (folder / "charts" / "topics.png").read_bytes().startswith(b"\x89PNG")


def test_one_switch_keeps_the_books_words_out_of_every_file(study, capsys):
    assert export(study, formats=["csv"]) == 0
    assert "for your own use" in capsys.readouterr().out
    leaking = "passages quotes quote_matches retellings topicgpt_answers rating_tasks annotations item_values rejected"
    assert with_phrase(study / "results" / "export") > {f"{name}.csv" for name in leaking.split()}
    assert with_phrase(study / "results" / "reading_copy")
    assert export(study, "--no-book-text") == 0
    folder = study / "results" / "export_without_book_text"
    assert (folder / "report" / "index.html").exists() and not with_phrase(folder)
    assert marks_in(folder) == set()
    assert pd.read_csv(folder / "passages.csv")["words"].sum() == query(study, "SELECT sum(words) FROM passages")[0][0]
    assert "matches no book" in (folder / "rejected.csv").read_text(encoding="utf-8")

    edit(study / "study.toml", "report.title", "report.book_text = false\nreport.title")
    assert export(study, "--table", "passages", "--to", study / "results" / "export", formats=["csv"]) == 0
    assert "passages.csv" not in with_phrase(study / "results" / "export")
    assert "may hold book text" in capsys.readouterr().out


def test_each_mark_gets_into_the_results_by_its_own_way(study):
    """Or else the test above would prove nothing."""
    with connect(study) as db:
        tables = [name for name in files.PUBLISHED if "text" not in db.table(name).columns or name == "retellings"]
        stored = words_of(str([db.table(name).fetchall() for name in tables if name != "close_reading"]))
    assert {way for way, mark in MARKS.items() if words_of(mark) not in stored} <= {"note", "heading"}


def test_codes_that_are_sentences_stay_apart(study):
    counted = "SELECT count(DISTINCT code), count(*) FROM annotations"
    with connect(study) as db:
        assert without_book_text(db).sql(counted).fetchall() == query(study, counted)
        assert db.sql("SELECT definition FROM concepts WHERE concept = 'love'").fetchall() == [("As in: …",)]
        assert holding_book_text(db, [MARKS["cell"], "love"]) == [True, False]


def test_the_report_to_pass_on_has_little_of_any_book(study):
    """Though every passage of one is also the header of an annotation table."""

    def share_in(folder, text):
        found, words = words_in(folder), words_of(text.replace(PHRASE, "")).split()
        runs = [" ".join(words[first : first + 6]) for first in range(0, len(words), 6)]
        return sum(run in found for run in runs) / len(runs)

    for (text,) in query(study, "SELECT string_agg(text, ' ') FROM passages WHERE kind = 'chunk' GROUP BY book_id"):
        assert 0 < share_in(study / "results" / "report", text) < 0.05
        assert share_in(study / "results" / "reading_copy", text) > 0.5


def test_every_column_of_free_text_has_been_judged():
    unjudged = [
        f"{table.name}.{column.name}"
        for table in TABLES
        for column in table.columns
        if table.published and column.type.startswith("VARCHAR") and not (column.values or column.book_text)
        if {column.name, f"{table.name}.{column.name}"}.isdisjoint(_HARMLESS.split())
    ]
    assert not unjudged, "Could these hold a book's sentences? Then set their `book_text`, or else list them above."


def test_a_failed_export_leaves_the_last_file_whole(study, monkeypatch, capsys):
    def full_disk(file, *_):
        file.write("half")
        raise OSError(28, "No space left on device")

    assert export(study, "--table", "books", formats=["csv"]) == 0
    before = {path: path.read_bytes() for path in (study / "results" / "export").iterdir()}
    monkeypatch.setattr(files, "write_csv", full_disk)
    assert export(study, "--table", "books", formats=["csv"]) == 1
    assert {path: path.read_bytes() for path in (study / "results" / "export").iterdir()} == before
    assert re.search("books.csv can't be written .No space", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("options", "message"), [(["--table", "books; DROP"], "no table"), (["--table", "books"], "nothing to show")]
)
def test_mistakes_are_named(study, capsys, options, message):
    assert export(study, *options, formats=["svg"]) == 1
    assert message in capsys.readouterr().err


def test_a_notebook_gets_data_frames(study):
    results = open_study(study)
    assert results["themes"]["label"].tolist() == [label for (label,) in query(study, "SELECT label FROM themes")]
    assert results.sql("SELECT count(*) AS n FROM books WHERE title LIKE ?", ["=%"])["n"][0] == 1
    assert set(results) == set(files.PUBLISHED) and results.columns("themes")["comment"].notna().all()
    with pytest.raises(KeyError, match="They have agreement"):
        results["theme"]


def test_importing_the_package_loads_no_library():
    code = "import sys, tellshow_assets; sys.exit('pandas' in sys.modules or 'duckdb' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
