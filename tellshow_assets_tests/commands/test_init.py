"""Starting a study, and the messages for a mistake in study.toml."""

import re
import shutil

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import SAMPLE, files_under, study_folder
from tellshow_assets.corpus.shelf import book_files
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.studies import STORIES, run


def test_a_new_study_has_the_defaults_and_every_example_is_valid(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    assert load_study(tmp_path).settings.model_dump() == Settings().model_dump()
    assert "labels" not in {stage.group for stage in study_graph(load_study(tmp_path)).stages.values()}
    path = tmp_path / "study.toml"
    path.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", path.read_text(encoding="utf-8")), encoding="utf-8")
    assert load_study(tmp_path).settings.refresh.watch
    assert main(["init", str(tmp_path)]) == 1
    assert load_study(tmp_path).settings.refresh.watch


def test_a_bare_folder_keeps_its_books(tmp_path):
    shutil.copy(STORIES[0], tmp_path)
    assert main(["init", str(tmp_path)]) == 0
    assert list(book_files(tmp_path, [])) == [STORIES[0].name]


def test_the_sample_and_the_classics(tmp_path):
    assert main(["init", str(tmp_path / "sample"), "--sample"]) == 0
    assert list(files_under(tmp_path / "sample")) == [name for name in files_under(SAMPLE) if "results/" not in name]
    assert main(["init", str(tmp_path / "classics"), "--classics"]) == 0
    assert 1342 in load_study(tmp_path / "classics").settings.corpus.gutenberg


def test_the_default_study(tmp_path, monkeypatch):
    monkeypatch.delenv("TELLSHOW_STUDY", raising=False)
    monkeypatch.chdir(SAMPLE.parent)
    assert study_folder() == SAMPLE
    monkeypatch.chdir(tmp_path)
    assert study_folder() == tmp_path.resolve()
    monkeypatch.setenv("TELLSHOW_STUDY", "other")
    assert study_folder(may_be_new=True) == tmp_path.resolve() / "other"


@pytest.mark.parametrize("part", ["books", "study.toml"])
def test_a_part_of_a_study_stands_for_the_study(tmp_path, part):
    assert main(["init", str(tmp_path)]) == 0
    assert study_folder(tmp_path / part) == tmp_path.resolve()


def test_a_study_that_is_named_books_is_its_own(tmp_path):
    assert main(["init", str(tmp_path / "books")]) == main(["init", str(tmp_path)]) == 0
    assert study_folder(tmp_path / "books") == tmp_path.resolve() / "books"


@pytest.mark.parametrize("command", ["init", "plan", "run"])
def test_the_home_folder_is_not_taken_for_a_study(tmp_path, monkeypatch, capsys, command):
    monkeypatch.delenv("TELLSHOW_STUDY", raising=False)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main([command]) == 1
    assert "home folder" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_file_or_a_mistyped_name_is_no_study(tmp_path, capsys):
    assert main(["init", shutil.copy(STORIES[0], tmp_path)]) == main(["sql", str(tmp_path / "lvoe"), "FROM books"]) == 1
    assert capsys.readouterr().err.count("is not a folder") == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "study.toml").write_bytes('[corpus]\r\nmetadata = "Bücher.csv"\r\n'.encode(encoding))
    assert load_study(tmp_path).settings.corpus.metadata == ["Bücher.csv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[corpus]\nsampel = 5", "Did you mean `sample`?"),
        ("[topic]\nk = 5", "Did you mean `topics`?"),
        ("k = 5", "belongs under [topics]"),
        ("[corpus]\nseeds = 5", "belongs under [topics]"),
        ("[corpus]\nsample = -5", "corpus.sample = -5"),
        ("[corpus]\nsample = 2.000", "whole number"),
        ("[corpus]\nsample = “all”", "straight quotes"),
        ("corpus = 5", "a section"),
        ('[lm]\nbackend = "local"', "[lm.NAME]"),
        ('[refresh]\ncron = "nightly"', "minute, hour"),
        ('[refresh]\ncron = "0 3 31 2 *"', "refresh.cron"),
        ('[refresh]\ntimezone = "Berlin"', "Europe/Berlin"),
        ('[corpus]\nencoding = "base64"', "not an encoding"),
    ],
)
def test_a_mistake_gets_one_plain_message(tmp_path, capsys, text, message):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    assert run(tmp_path) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "study.toml" in line
    assert message in line
    assert not (tmp_path / ".tellshow").exists()
