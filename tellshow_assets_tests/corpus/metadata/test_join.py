"""Joining the user's tables to the book files."""

import pytest

from tellshow_assets.corpus.document import Document
from tellshow_assets.corpus.metadata.columns import EXPECTED_COLUMNS
from tellshow_assets.corpus.metadata.join import Metadata, join_metadata
from tellshow_assets.sheets import read_sheet

BLANK = Document([])


@pytest.fixture
def join(tmp_path):
    def join(documents, *tables):
        paths = [tmp_path / f"table{number}.csv" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_text(table, encoding="utf-8")
        return join_metadata([read_sheet(path, expect=EXPECTED_COLUMNS) for path in paths], documents)

    return join


def places(problems):
    return [(problem.file, problem.line) for problem in problems]


def test_without_a_table_the_file_speaks(join):
    books, problems = join({"a.txt": Document([], "Emma", "Austen", 1815, "en")})
    assert (books, problems) == ({"a.txt": Metadata("Emma", "Austen", 1815, "en")}, [])


def test_the_table_wins_where_it_says_something(join):
    documents = {"a.txt": Document([], "EMMA", "Austen", 1900, "en")}
    books, _ = join(documents, "File,Title,Author,Year,Vol,Genre,Note\na.txt,Emma,,c. 1815,II,None,\n")
    assert books["a.txt"] == Metadata("Emma", "Austen", 1815, "en", None, 2, {"Genre": "None"}, True)


@pytest.mark.parametrize(
    "name",
    [
        "fr/Mr. Zoé.txt",
        "mr. zoé.TXT",
        "Mr. Zoé",
        "Mr. Zoe\u0301",
        "fr\\Mr. Zoé",
        "C:\\books\\fr\\Mr. Zoé.epub",
    ],
)
def test_file_names(join, name):
    books, _ = join({"fr/Mr. Zoé.txt": BLANK}, f"file,year\n{name},1850\n")
    assert books["fr/Mr. Zoé.txt"].year == 1850


@pytest.mark.parametrize("table", ["id,year\n11,1865", "Gutenberg ID,year\n11.0,1865", ",year\npg11,1865"])
def test_ids_reach_every_format(join, table):
    books, _ = join(dict.fromkeys(["pg11.txt", "pg11.epub"], Document([], identifier="11")), table)
    assert [book.year for book in books.values()] == [1865, 1865]


def test_a_row_number_is_no_gutenberg_number(join):
    books, problems = join({"alice.txt": Document([], identifier="11")}, "id,file,year\n11,gone.txt,1900\n")
    assert books["alice.txt"].year is None
    assert places(problems) == [("table0.csv", 2)]


def test_namesakes_need_their_folder(join):
    books, problems = join({"a/x.txt": BLANK, "b/x.txt": BLANK}, "file,year\nx.txt,1800\nb/x,1850\nc/x.txt,1900\n")
    assert [book.year for book in books.values()] == [None, 1850]
    assert places(problems) == [("table0.csv", 2), ("table0.csv", 4)]


def test_eltec(join):
    table = (
        "filename\txmlid\tauthor-name\treference-year\tfirst-edition\tprint-edition\tlanguage\n"
        "X1_Doe\tX1\tDoe, Jane\t1841\t1841\t1960\teng\n"
        "X2_Roe\tX2\tRoe, Anna\t1863\tNA\t1863\tde\n"
    )
    books, problems = join({"X1_Doe.xml": BLANK, "renamed.xml": Document([], identifier="X2")}, table)
    found = [(book.author, book.year, book.language) for book in books.values()]
    assert (found, problems) == ([("Doe, Jane", 1841, "en"), ("Roe, Anna", None, "de")], [])


def test_repeats_count_once_and_conflicts_not_at_all(join):
    books, problems = join(
        {"a.txt": BLANK}, "file,year,Genre\na,1815,satire\na,1815,\n", "file,year,genre\na,1816,Satire"
    )
    assert (books["a.txt"].year, books["a.txt"].further) == (None, {"Genre": "satire"})
    assert places(problems) == [("table1.csv", 2)]
    assert "line 2 of table0.csv" in problems[0].reason


def test_unreadable_cells_are_reported(join):
    books, problems = join({"a.txt": BLANK}, "file,title,year,language\na,Emma,1810s,Elvish\n")
    assert books["a.txt"] == Metadata("Emma", listed=True)
    assert places(problems) == [("table0.csv", 2)] * 2


def test_a_table_that_names_no_files(join):
    _, problems = join({"a.txt": BLANK}, "genre,year\nx,1815\n")
    assert "Add one named `file`" in problems[0].reason
