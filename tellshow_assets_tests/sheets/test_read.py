"""Tables as people and their programs save them."""

import csv
import datetime
import io
import json
import unicodedata

import duckdb
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.sheets import SUFFIXES, limits, read_sheet

CLEAN = "id,author,rural\n007,Brontë,Yes\n00181-00,None,NA\n"
ROWS = [
    {"id": "007", "author": "Brontë", "rural": "Yes"},
    {"id": "00181-00", "author": "None", "rural": "NA"},
]


def read(folder, content, name="table.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(path, **options)


def cells(sheet):
    return [row.cells for row in sheet.rows]


@pytest.mark.parametrize("expect", [(), ("id", "author"), ("rural",)])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "|").replace("\n", "\r"),
        CLEAN.replace(",", " , ").replace("Yes", "Yes\xa0"),
        unicodedata.normalize("NFD", CLEAN),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My books\n\n" + CLEAN,
        "Coded in May, by me;;\n;;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("Yes\n", "Yes\nid,author,rural\n"),
    ],
)
def test_a_spreadsheets_csv_reads_like_a_clean_one(tmp_path, content, expect):
    assert cells(read(tmp_path, content, expect=expect)) == ROWS


def test_decimal_commas_stay_in_their_cells(tmp_path):
    assert cells(read(tmp_path, "a;b\n0,5;1,25\n0,75;2,5\n"))[0] == {"a": "0,5", "b": "1,25"}


def test_blank_headers_are_named_and_repeats_numbered(tmp_path):
    sheet = read(tmp_path, ",love,love,love (2),\n1,a,b,c,\nbook,d,,,\n", expect=["book"])
    assert sheet.columns == ["column 1", "love", "love (2)", "love (2) (2)"]
    assert list(sheet.rows[1].cells.values()) == ["book", "d", None, None]


def test_formulas_and_markup_stay_text(tmp_path):
    sheet = read(tmp_path, "a,b,c,d,e\n=1+1,+1,-x,@me,<script>\n")
    assert list(sheet.rows[0].cells.values()) == ["=1+1", "+1", "-x", "@me", "<script>"]


def test_lines_are_the_editors(tmp_path):
    sheet = read(tmp_path, 'sep=,\nTitle\n\na,b\n1,"two\r\nlines"\n\n2\n')
    assert [(row.line, row.cells["b"]) for row in sheet.rows] == [(5, "two\nlines"), (8, None)]


def test_columns_are_found_however_they_are_written(tmp_path):
    sheet = read(tmp_path, " File_Name ,Year\na,1\n")
    assert sheet.column("path", "file name", "year") == "File_Name"
    assert sheet.column("title") is None


def test_one_column_of_prose(tmp_path):
    sheet = read(tmp_path, "text\nWell, then\nYes, and no; or so\n", expect=["text"])
    assert cells(sheet) == [{"text": "Well, then"}, {"text": "Yes, and no; or so"}]


def test_tsv_without_quoting(tmp_path):
    assert cells(read(tmp_path, 'a\tb\n"Go," he said.\t1\n', "t.tsv")) == [{"a": '"Go," he said.', "b": "1"}]


def test_a_very_long_cell(tmp_path):
    assert len(read(tmp_path, "a,b\n1," + "word " * 60_000).rows[0].cells["b"]) == 299_999


def test_another_code_page(tmp_path):
    sheet = read(tmp_path, "id,title\n1,Война и мир\n".encode("cp1251"), encoding="cp1251")
    assert sheet.rows[0].cells["title"] == "Война и мир"


def test_excel(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        workbook.add_worksheet().write("A1", "Read me first")
        worksheet = workbook.add_worksheet()
        worksheet.write("B2", "My books")
        worksheet.write_row("B4", ["id", "year", "date", "author"])
        worksheet.write_row("B5", ["007", 1813.0])
        worksheet.write("D5", datetime.date(1925, 4, 10), workbook.add_format({"num_format": "d mmm yyyy"}))
        worksheet.write_row("B6", ["NA", 0.1 + 0.2])
        worksheet.merge_range("E5:E6", "Austen")
    sheet = read_sheet(tmp_path / "t.xlsx", expect=["id"])
    assert [(row.line, *row.cells.values()) for row in sheet.rows] == [
        (5, "007", "1813", "1925-04-10", "Austen"),
        (6, "NA", "0.3", None, "Austen"),
    ]


def test_json_lines(tmp_path):
    sheet = read(tmp_path, '{"a": 1813.0, "tags": ["é", "b"]}\n\n{"a": NaN, "b": "x\u2028y"}\n', "t.jsonl")
    assert [(row.line, row.cells) for row in sheet.rows] == [
        (1, {"a": "1813", "tags": '["é", "b"]', "b": None}),
        (3, {"a": None, "tags": None, "b": "x\u2028y"}),
    ]


def test_parquet(tmp_path):
    path = tmp_path / "t[1].parquet"
    duckdb.sql("SELECT '007' AS id, 1813::DOUBLE AS year, NULL AS note").write_parquet(str(path))
    assert cells(read_sheet(path)) == [{"id": "007", "year": "1813", "note": None}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'a,b\n1,2\n3,"open\n4,5\n', "t.csv, line 3: a cell opens with a double quote"),
        ("t.csv", "a,b\n1,2\n3,Austen, Jane\n4,5\n", "t.csv, line 3: there are more cells"),
        ("t.csv", "a,b\n1,\0\n", "t.csv, line 2: there is a NUL"),
        ("t.jsonl", '{"a": 1}\n{"a":\n', "t.jsonl, line 2: this isn't valid JSON"),
        ("t.jsonl", "[1]\n", "t.jsonl, line 1: this isn't a JSON object"),
        ("t.xlsx", "a,b\n", "t.xlsx can't be opened as a workbook"),
        ("t.parquet", "a,b\n", "t.parquet can't be read as Parquet"),
        ("t.numbers", "a,b\n", "Save it as one of .csv"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(UnreadableError, match=message):
        read(tmp_path, content, name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_and_missing_files(tmp_path, suffix):
    with pytest.raises(UnreadableError, match="empty"):
        read(tmp_path, "", f"empty{suffix}")
    with pytest.raises(UnreadableError, match="can't be opened"):
        read_sheet(tmp_path / f"missing{suffix}")


def test_size_limits(tmp_path, monkeypatch):
    xlsxwriter.Workbook(tmp_path / "t.xlsx").close()
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(UnreadableError, match="unpacks to more than the limit"):
        read_sheet(tmp_path / "t.xlsx")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(UnreadableError, match="over the limit"):
        read(tmp_path, CLEAN)


PIECES = st.sampled_from(["Emma", "privé", "“so”", "007", "NA", " ", ",", ";", "\t", "|", '"', "\n"])
CELL = st.lists(PIECES, max_size=5).map(lambda pieces: "".join(pieces).strip())
TABLE = st.lists(st.tuples(st.just("x"), CELL, CELL), min_size=1, max_size=5)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(TABLE, st.sampled_from(",;\t|"), st.sampled_from([(), ("id",)]))
def test_what_is_written_is_read(tmp_path_factory, rows, separator, expect):
    header, text = ["id", "one", "two"], io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    wanted = [{name: cell or None for name, cell in zip(header, row, strict=True)} for row in rows]
    folder = tmp_path_factory.getbasetemp()
    assert cells(read(folder, text.getvalue(), expect=expect)) == wanted
    assert cells(read(folder, "\n".join(map(json.dumps, wanted)), "t.jsonl")) == wanted


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.binary(max_size=40) | st.lists(PIECES).map("".join), st.sampled_from([".csv", ".jsonl", ".xlsx"]))
def test_any_file_is_read_or_refused(tmp_path_factory, content, suffix):
    try:
        sheet = read(tmp_path_factory.getbasetemp(), content, f"any{suffix}")
    except UnreadableError as error:
        assert f"any{suffix}" in str(error)
    else:
        assert all(list(row.cells) == sheet.columns for row in sheet.rows)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet"])
def test_empty_cells_count_towards_the_limit(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_CELLS", 3)
    with pytest.raises(UnreadableError, match="over the limit of 3 cells"):
        read_sheet(two_rows(tmp_path / f"t{suffix}"))


def test_a_value_that_parquet_stores_once_counts_each_time(tmp_path, monkeypatch):
    duckdb.sql("SELECT repeat('a', 100) AS text FROM range(1000)").write_parquet(str(tmp_path / "t.parquet"))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(UnreadableError, match="unpacks to more than the limit"):
        read_sheet(tmp_path / "t.parquet")


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(place=st.floats(0, 1), damage=st.binary(min_size=1, max_size=4))
def test_damage_is_read_or_refused(tmp_path_factory, suffix, place, damage):
    path = tmp_path_factory.getbasetemp() / f"whole{suffix}"
    raw = (path if path.exists() else two_rows(path)).read_bytes()
    at = int(place * len(raw))
    try:
        assert read(path.parent, raw[:at] + damage + raw[at + len(damage) :], f"damaged{suffix}").columns
    except UnreadableError as error:
        assert f"damaged{suffix}" in str(error)


def two_rows(path):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as workbook:
            worksheet = workbook.add_worksheet()
            worksheet.write("A1", "a")
            worksheet.write("B3", "b")
    else:
        duckdb.sql(f"COPY (FROM (VALUES ('x', NULL), (NULL, 'y')) rows(a, b)) TO '{path}'")
    return path
