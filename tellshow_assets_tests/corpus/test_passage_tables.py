"""Tables of ready-made passages."""

import pytest

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.document import Chapter, Document
from tellshow_assets.corpus.passage_tables import read_passage_table


def read(folder, content):
    (folder / "extracts.csv").write_text(content, encoding="utf-8")
    return read_passage_table(folder / "extracts.csv")


def test_each_book_is_a_document(tmp_path):
    documents, problems = read(
        tmp_path,
        "Title,Author,Year,Language,Chapter,Text\n"
        'Emma,Austen,c. 1815,English,I,"One\n  line."\n'
        "Effi,Fontane,,de,,Eins.\n"
        "emma,,,,I,Two.\n"
        "Emma,Austen,1815,en,II,Three.\n"
        "Emma,Austen,1815,en,II,\n"
        ",,,,,Whose?\n",
    )
    chapters = [Chapter("I", ["One line.", "Two."], True), Chapter("II", ["Three."], True)]
    assert documents == {
        "Emma": Document(chapters, "Emma", "Austen", 1815, "en", "Emma"),
        "Effi": Document([Chapter(None, ["Eins."], True)], "Effi", "Fontane", None, "de", "Effi"),
    }
    assert [(problem.line, problem.reason.split(".")[0]) for problem in problems] == [
        (7, "This row has no passage"),
        (8, "This row names no book"),
    ]


def test_a_table_that_names_no_books_is_one(tmp_path):
    documents, _ = read(tmp_path, "passage\nOne.\nTwo.\n")
    assert documents["extracts"].chapters[0].paragraphs == ["One.", "Two."]


def test_namesakes_stay_apart(tmp_path):
    documents, _ = read(tmp_path, "title,author,text\nPoems,Keats,One.\nPoems,Clare,Two.\n")
    assert {name: each.title for name, each in documents.items()} == {
        "Poems (Keats)": "Poems",
        "Poems (Clare)": "Poems",
    }


def test_a_disputed_year_is_unknown(tmp_path):
    documents, problems = read(tmp_path, "book,year,text\nEmma,1815,One.\nEmma,1816,Two.\nEmma,1816,Three.\n")
    assert documents["Emma"].year is None
    assert [problem.line for problem in problems] == [3]


@pytest.mark.parametrize(
    ("content", "message"), [("file,title\na,b\n", "no column of passages"), ("book,text\n", "nothing under")]
)
def test_a_table_without_passages_is_refused(tmp_path, content, message):
    with pytest.raises(UnreadableError, match=message):
        read(tmp_path, content)
