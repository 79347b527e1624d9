"""What can't be made again goes along with the study."""

import shutil

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import record_files
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.pipeline import study as studies
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.shown import record_published
from tellshow_assets_tests.fake_server import user_message
from tellshow_assets_tests.people.work import commit, git, rows_of, spent, tidy_up, update, write_rows
from tellshow_assets_tests.studies import STORIES, edit, query, snapshot


def test_a_clone_has_the_same_numbers_names_and_spending_and_asks_nothing(study, server, tmp_path):
    for story in STORIES[4:6]:  # so that the topics are no longer numbered by size
        shutil.copy(story, study / "books")
    update(study)
    git(study, "init")
    commit(study)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", study, "clone")
    clone, recorded = tmp_path / "clone", record_files(study / "record").keys()
    assert not (clone / ".tellshow").exists()
    server.requests.clear()
    update(clone)
    assert (snapshot(clone), server.requests) == (snapshot(study), [])
    assert record_files(clone / "record").keys() == recorded

    edit(clone / "study.toml", "spending_cap = 5", f"spending_cap = {spent(study) / 1e6}")
    shutil.copy(STORIES[6], clone / "books")
    with pytest.raises(StudyError, match="spending_cap"):
        update(clone)
    assert server.requests == []


@pytest.mark.parametrize("way", ["git", "tellshow merge"])
def test_two_copies_are_brought_together_and_nothing_is_lost(study, server, tmp_path, way, capsys):
    git(study, "init")
    commit(study)
    git(tmp_path, "clone", study, "theirs")
    theirs, before = tmp_path / "theirs", spent(study)
    for folder, story in [(study, STORIES[4]), (theirs, STORIES[5])]:
        shutil.copy(story, folder / "books")
        edit(folder / "study.toml", ", topics = [1, 2]", "")
        update(folder)
        sheet = rows_of(folder / "results" / "sheets" / "questionnaire_danger.csv")
        answers = [row | {"rating": "no", "annotator": folder.name} for row in sheet]
        write_rows(folder / "annotations" / f"{folder.name}.csv", answers)
        commit(folder)
    both = spent(study) + spent(theirs) - before
    assert len({user_message(request) for request in server.requests}) == len(server.requests) > 0
    server.requests.clear()
    if way == "git":
        git(study, "pull", "--no-rebase", theirs)
    else:
        assert main(["merge", str(study), "--from", str(theirs)]) == 0
        assert f"Added books/{STORIES[5].name}" in capsys.readouterr().out
    update(study)
    assert (server.requests, spent(study)) == ([], both)
    rated = query(
        study, "SELECT annotator, status, count(*) FROM ratings WHERE annotator != 'Test' GROUP BY ALL ORDER BY 1"
    )
    assert rated == [("study", "ok", 4), ("theirs", "ok", 4)]


def test_a_merge_replaces_no_file_and_can_be_repeated(study, tmp_path, capsys):
    theirs = shutil.copytree(study, tmp_path / "theirs")
    edit(theirs / "metadata.csv", ",a", ",c")
    edit(theirs / "annotations" / "model-labelled one.csv", "yes", "no")
    edit(theirs / "annotations" / "ratings.csv", "Test", "Other")
    write_rows(theirs / "topic_labels.csv", [{"topic": 4, "label": "Theirs"}])
    own = {path: path.read_bytes() for path in [*study.glob("*.csv"), *study.glob("annotations/*")]}
    for added in (2, 0):
        assert main(["merge", str(study), "--from", str(theirs)]) == 0
        said = capsys.readouterr().out
        assert (said.count("Added"), said.count("differs")) == (added, 2)
    assert all(path.read_bytes() == content for path, content in own.items())
    update(study)
    assert query(study, "SELECT label FROM themes") == [("Name 1",), ("Name 2",), ("Name 3",), ("Theirs",)]


def test_a_deleted_record_comes_back_from_its_backup(study, server):
    recorded = {name: path.read_bytes() for name, path in record_files(study / "record").items()}
    shutil.rmtree(study / "record")
    update(study)
    assert {name: path.read_bytes() for name, path in record_files(study / "record").items()} == recorded


def test_in_a_bare_folder_the_record_is_no_book(study, server):
    for book in (study / "books").iterdir():
        book.rename(study / book.name)
    (study / "books").rmdir()
    tidy_up(study)
    update(study)
    assert (query(study, "SELECT file FROM rejected WHERE kind = 'file'"), server.requests) == ([], [])


def test_a_study_keeps_the_model_that_was_chosen_for_it(tmp_path, monkeypatch):
    def on_machine(name):
        monkeypatch.setattr(studies, "model_for_this_machine", lambda: ({name: LanguageModel(model=f"a/{name}")}, None))
        return studies.load_study(tmp_path)

    first = on_machine("laptop")
    with Run(first, study_graph(first), []) as run:
        record_published(run)
    assert [lm.model for lm in on_machine("gpu").language_models.values()] == ["a/laptop"]
