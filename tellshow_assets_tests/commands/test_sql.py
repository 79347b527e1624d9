"""`tellshow sql`."""

import io
import json
import os
import subprocess

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.commands.terminal import table
from tellshow_assets_tests.studies import started


def test_a_query_needs_no_study_before_it(finished_study, monkeypatch, capsys):
    monkeypatch.setenv("TELLSHOW_STUDY", str(finished_study))
    assert main(["sql", "SELECT count(*) AS n FROM books", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out) == [{"n": 3}]
    monkeypatch.setattr("sys.stdin", io.StringIO("SELECT '=1+1' AS cell;"))
    assert main(["sql", "--format", "csv"]) == 0
    assert capsys.readouterr().out == "cell\n'=1+1\n"


@pytest.mark.parametrize(("sql", "message"), [("FROM bokks", "books"), ("DELETE FROM books", "read-only")])
def test_a_wrong_query(finished_study, capsys, sql, message):
    assert main(["sql", str(finished_study), sql]) == 1
    assert message in capsys.readouterr().err


def test_a_pipe_has_utf8_whatever_the_code_page(finished_study):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with started(
        "sql", finished_study, "--format=csv", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, **pipes
    ) as sql:
        assert sql.communicate("SELECT 'Żeromski' AS name, length(name) AS n")[0] == "name,n\nŻeromski,8\n"


def test_typed_queries_go_on_after_a_mistake_until_quit(finished_study, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("FROM bokks;\nSELECT 6\n* 7;\nquit\nSELECT 8 * 9;\n"))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    assert main(["sql", str(finished_study)]) == 0
    shown = capsys.readouterr().out
    assert ("bokks" in shown, "42" in shown, "72" in shown) == (True, True, False)


def test_no_results_yet(tmp_path, capsys):
    assert main(["sql", str(tmp_path), "FROM books"]) == 1
    assert "tellshow run" in capsys.readouterr().err


def test_text_cannot_command_the_terminal():
    assert "\x1b" not in table(["\x1b[2J"], [["\x1b[2J"]])
