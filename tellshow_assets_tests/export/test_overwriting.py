"""An export replaces only what an export wrote."""

import pytest

from tellshow_assets.core.folders import files_under
from tellshow_assets_tests.export.test_command import export


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_exporting_into_the_study_stops_and_names_the_users_files(study, capsys, monkeypatch):
    (study / "metadata.csv").rename(study / "book_metadata.csv")
    before = contents(study)
    monkeypatch.chdir(study)
    assert export(".", "--to", ".", formats=["csv"]) == 1
    assert "book_metadata.csv, codebook.csv, themes.csv in" in capsys.readouterr().err
    assert contents(study) == before


def test_our_own_files_are_replaced_until_someone_edits_one(study, tmp_path, capsys):
    folder, options = tmp_path / "out", ["--table=passages", "--table=books"]
    assert export(study, *options, "--to", folder, formats=["csv"]) == 0
    first = (folder / "passages.csv").read_bytes()
    folder = folder.rename(tmp_path / "moved")
    assert export(study, *options, "--to", folder, "--no-book-text", formats=["csv"]) == 0
    assert (folder / "passages.csv").read_bytes() != first

    (folder / "books.csv").write_bytes((folder / "books.csv").read_bytes() + b"one more row\n")
    before = contents(folder)
    assert export(study, *options, "--to", folder, formats=["jsonl", "csv"]) == 1
    assert "would replace books.csv in" in capsys.readouterr().err
    assert contents(folder) == before


def test_a_web_site_keeps_its_page(study, tmp_path, capsys):
    (tmp_path / "site" / "report").mkdir(parents=True)
    (tmp_path / "site" / "report" / "index.html").write_text("theirs")
    assert export(study, "--table=books", "--no-book-text", "--to", tmp_path / "site", formats=["csv"]) == 1
    assert "report/index.html" in capsys.readouterr().err
    assert list(files_under(tmp_path / "site")) == ["report/index.html"]


@pytest.mark.parametrize(("to", "message"), [("results/report/data", "for passing on"), ("books/x", "hide the books")])
def test_folders_in_which_an_export_would_do_harm(study, capsys, to, message):
    (study / "books").rename(study / "novels")
    assert export(study, "--to", study / to, formats=["csv"]) == 1
    assert message in capsys.readouterr().err
    assert not (study / to).exists()
