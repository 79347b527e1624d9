"""Awkward cells in each format."""

import csv
import io
import shutil
import subprocess

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tellshow_assets.export import spreadsheets
from tellshow_assets.export.latex import escaped, latex_table
from tellshow_assets.sheets.write import write_csv

AWKWARD = ["=1+1", "{=A1}", "http://example.org", "007", "<r><t>é&</t></r>", "a\nb", r"[1] \input{x} 5% $#_~^&", "* é"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(" =+-@\t\r\n,\"'aé", min_size=1))
def test_a_csv_cell_comes_back_and_is_no_formula(text):
    write_csv(file := io.StringIO(), ["a", "b"], [(text, -1)])
    [_, (cell, number)] = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert cell in (text, f"'{text}") and not cell.strip().startswith(tuple("=+-@")) and number == "-1"


def test_a_workbook_keeps_text_and_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    table = duckdb.sql("SELECT unnest(?) AS text, ['a', 'b'] AS tags", params=[[*AWKWARD, "x" * 40_000]])
    spreadsheets.write_workbook(
        {"t": table, "empty": duckdb.connect().sql("SELECT 1 AS n LIMIT 0")}, tmp_path / "t.xlsx"
    )
    workbook = CalamineWorkbook.from_path(tmp_path / "t.xlsx")
    assert workbook.sheet_names == ["t", "t 2", "t 3", "empty"]
    rows = [
        row
        for name in workbook.sheet_names
        for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()[1:]
    ]
    assert rows == [[text, "a; b"] for text in [*AWKWARD, "x" * 32_766 + "…"]]


def test_latex_cells_are_escaped_and_rounded():
    assert escaped("\\a{b}\n\n5% & $") == r"\textbackslash{}a\{b\} 5\% \& \$"
    row = "SELECT -0.12345::DOUBLE AS t, 1e-9 AS welch_p, 83::DOUBLE AS n, true AS ok, NULL AS unused"
    assert r"$-$0.123 & \textless{} 0.001 & 83 & yes \\" in latex_table(duckdb.sql(row), "")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    table = latex_table(duckdb.sql("SELECT unnest(?) AS a_b, repeat('long ', 40) AS c", params=[AWKWARD]), "50%")
    paper = (
        rf"\documentclass{{article}}\usepackage{{array,booktabs,longtable}}\begin{{document}}{table}\end{{document}}"
    )
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
