"""What an edit outdates, and what selections and checks then do."""

import shutil

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.folders import REPORT, SAMPLE
from tellshow_assets.defs.build import MISTAKE, defs_or_mistake
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.state import State
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect
from tellshow_assets_tests.defs.dagster_view import RESULTS, View, failures, out_of_date, rebuilt
from tellshow_assets_tests.faults.runs import quickly, refresh
from tellshow_assets_tests.studies import STORIES, edit, make_study, query, run, snapshot


@pytest.fixture
def view(whole_copy):
    refresh(whole_copy, report=False)
    view = View(whole_copy)
    assert view.unsynced() == {}
    return view


def files(folder):
    paths = (path for path in (folder / "results").rglob("*.*") if path.parent.name in {"forms", "sheets", "keys"})
    return {path: path.read_bytes() for path in paths if "partial" not in path.parts}


def rows(folder):
    return {name: own for name, own in snapshot(folder).items() if name != "freshness"}


def check(result, asset, name):
    [found] = (e for e in result.get_asset_check_evaluations() if (e.asset_key.path, e.check_name) == ([asset], name))
    return found


def test_each_edit_marks_only_what_reads_it_and_says_why(view):
    settings = view.folder / "study.toml"
    before = settings.read_text("utf-8")

    def marked_by(line):
        settings.write_text(f"{line}\n{before}", "utf-8")
        return view.reload().unsynced()

    private = marked_by("report.book_text = false")  # the texts of coded passages then leave the record
    assert private["report"] == private["moved_passages"] == {"study.toml/report.book_text"}
    assert {"passages", "topics_lda", "scores"}.isdisjoint(private)
    assert marked_by("report.title = 'Four'").keys() == {"study_settings", *RESULTS}
    assert marked_by("refresh.timezone = 'Europe/Berlin'") == marked_by("# a comment") == {}
    rating = {"rating_tasks", "ratings", "forms", "validation_report", *RESULTS}
    assert marked_by("validation.rated_passages = 5").keys() == rating
    fitted = {name for name in marked_by("lda.optimize_priors = true") if name.startswith(("topics_", "vocab", "ret"))}
    assert fitted == {"topics_lda"}
    assert {"embeddings", "retellings_fake_summarize"}.isdisjoint(marked_by("vocabulary.min_length = 5"))
    settings.write_text(f"{before}\nconcurrency = 3\ntimeout = 9", "utf-8")
    assert view.reload().unsynced() == marked_by("") == {}


@pytest.mark.parametrize(("setting", "file"), [("showtell.model", "model.onnx"), ("vocabulary.pipeline", "meta.json")])
def test_a_model_on_disk_counts_by_its_files(tmp_path, setting, file):
    (make_study(tmp_path, settings=f'{setting} = "own"') / "own").mkdir()
    versions = []
    for content in ("first", "retrained"):
        (tmp_path / "own" / file).write_text(content)
        versions.append(State(study := load_study(tmp_path), study_graph(study)).basis("embeddings"))
    assert versions[0] != versions[1]


def test_looking_again_tells_dagster_nothing_new(view):
    events = view.instance.event_log_storage.get_maximum_record_id
    before = events()
    (view.folder / "study.toml").touch()
    assert (view.reload().unsynced(), events()) == ({}, before)


def test_naming_a_topic_fits_nothing(view):
    (view.folder / "topic_labels.csv").write_text("topic,label\n2,Grief\n")
    assert view.reload().unsynced() == {name: {"files/topic_labels"} for name in ("topics", "forms", *RESULTS)}
    assert rebuilt(view.run()) == {"topics", "forms", *RESULTS}
    assert query(view.folder, "SELECT label FROM themes WHERE topic = 2") == [("Grief",)]


def test_no_selection_takes_results_away(view, capsys):
    folder, before = view.folder, (rows(view.folder), files(view.folder))
    assert folder / "results" / "keys" / "rating_key.csv" in before[1]
    edit(folder / "study.toml", "k = [3]", "k = [4]")
    marked = set(view.reload().unsynced())
    for name in RESULTS:
        [failure] = failures(view.run([name]))
        assert f"{name} needs topics_" in failure.message and "topics.k" in failure.message and not failure.stack
        assert out_of_date(folder) == marked - RESULTS
    assert view.run(["topics_lda"]).success and view.run(["annotations"]).success
    with quickly():
        assert run(folder, "--until", "passages") == 0
    assert "last whole results stay" in capsys.readouterr().out
    assert (rows(folder), files(folder)) == before
    assert query(folder, "SELECT asset FROM freshness WHERE status = 'superseded'") == [("topics_lda",)]
    assert "These results are out of date" in (folder / REPORT).read_text("utf-8")

    assert view.run(list(view.unsynced()), report=True).success
    assert (view.unsynced(), query(folder, "SELECT DISTINCT k FROM topic_models")) == ({}, [(4,)])
    assert not (folder / "results" / "partial").exists()
    assert "out of date" not in (folder / REPORT).read_text("utf-8")


def test_a_partial_run_of_a_copy_keeps_all_and_gives_the_new_sample(whole_copy):
    before = rows(whole_copy), files(whole_copy)
    for added in ([], STORIES[4:5]):
        for story in added:
            shutil.copy(story, whole_copy / "books")
        with quickly():
            assert run(whole_copy, "--until", "passages") == 0
        assert (rows(whole_copy), files(whole_copy)) == before
        assert main(["export", str(whole_copy), "--table", "sample_texts"]) == 0
        exported = (whole_copy / "results" / "export" / "sample_texts.csv").read_text("utf-8")
        assert [story.stem in exported for story in STORIES[3:5]] == [True, bool(added)]


def test_annotations_follow_the_passages_of_quotes(view, tmp_path):
    folder = view.folder
    [(passage,)] = query(folder, "SELECT min(passage_id) FROM passages WHERE kind = 'quote'")
    (folder / "annotations" / "mine.csv").write_text(f"passage_id,mood\n{passage},dark\n")
    placed = "SELECT passage_id FROM item_values WHERE code = 'mood'"
    (folder / "labels").rename(tmp_path / "labels")
    refresh(folder, report=False)
    assert query(folder, placed) == [(None,)]
    (tmp_path / "labels").rename(folder / "labels")
    refresh(folder, report=False)
    assert query(folder, placed) == [(passage,)]


def test_checks_only_check(study_copy, study_server):
    (study_copy / "annotations").mkdir()
    (study_copy / "annotations" / "mine.csv").write_text("passage_id,mood\npnowhere,dark\npneither,dark\n")
    view = View(study_copy)
    assert view.run().success
    (study_copy / "annotations" / "mine.csv").write_text(f"book,mood\n{STORIES[0].stem},dark\n")
    shutil.copy(STORIES[3], study_copy / "books")
    marked, before = view.reload().unsynced(), snapshot(study_copy)
    result = view.run(checks=view.assets)
    assert (result.success, rebuilt(result), study_server.requests) == (True, set(), [])
    assert (view.reload().unsynced(), snapshot(study_copy)) == (marked, before)
    found = check(result, "annotations", "ids_known")
    assert not found.passed and "out of date" in found.description
    assert [row.data["line"] for row in found.metadata["faults"].records] == ["2", "3"]


def test_a_damaged_book_is_a_warning(study_copy):
    (study_copy / "books" / "broken.epub").write_text("not a zip")
    result = View(study_copy).run()
    assert result.success
    for found in (check(result, "books", "nothing_left_out"), check(result, "report", "no_warnings")):
        [fault] = found.metadata["faults"].records
        assert (found.passed, found.severity.value, fault.data["file"]) == (False, "WARN", "broken.epub")


def test_previews_show_every_k_and_the_leading_method(study_copy):
    edit(study_copy / "study.toml", "k = [3]", "k = [3, 4]")
    view = View(study_copy)
    result = view.run()
    preview = result.asset_materializations_for_node("topics_lda")[0].metadata["preview"].value
    assert [line.split("|")[1].strip() for line in preview.splitlines()] == ["k", "---", *"3334444"]
    leading = [node.key.path for node in view.graph.asset_nodes if "It leads" in (node.description or "")]
    assert leading == [["topics_retell_fake_summarize"]]


def test_names_go_to_the_model_that_leads_in_fact(tmp_path, study_server):
    """The first method has no model, as with books that the language model can't read."""
    folder = make_study(tmp_path, study_server, lm='languages = ["de"]')
    edit(folder / "study.toml", "[topics]", 'retell.language = "de"\n[topics]')
    (folder / "topic_labels.csv").write_text("topic,label\n1,Heimat\n")
    refresh(folder, report=False)
    assert query(folder, "SELECT model_id, label FROM themes WHERE topic = 1") == [("lda_k3_s1", "Heimat")]


@pytest.mark.parametrize("line", ["0 3 * * 5L", "0 3 * *", "at three", "0 3 30 2 *"])
def test_a_schedule_that_dagster_cannot_follow_is_a_mistake(tmp_path, capsys, line):
    shutil.copy(SAMPLE / "books" / STORIES[0].name, tmp_path)
    (tmp_path / "study.toml").write_text(f'refresh.cron = "{line}"')
    [spec] = defs_or_mistake(tmp_path).resolve_all_asset_specs()
    assert spec.key.path == [MISTAKE] and "cron" in spec.description
    assert run(tmp_path) == 1
    assert "refresh.cron" in capsys.readouterr().err
    with pytest.raises(Exception, match="no results"):
        connect(tmp_path)
