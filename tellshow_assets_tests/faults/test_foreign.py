"""A study from someone else runs none of its code. Each test's code would only make a file named `marker`.

That no text or key goes to an address without approval is tested in lm/test_runs.py and lm/test_server.py.
"""

import io
import json
import pickle
import shutil
from contextlib import closing

import duckdb
import numpy as np
import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import RESULTS
from tellshow_assets.core.record import Record
from tellshow_assets.defs.home import open_instance
from tellshow_assets.lm import weights
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.results import connect
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets.topics.result import Fit
from tellshow_assets.topics.search import Index
from tellshow_assets.warehouse.working import Working
from tellshow_assets_tests.faults.runs import in_child, refresh
from tellshow_assets_tests.lm.tiny import TEMPLATE, make_checkpoint
from tellshow_assets_tests.pipeline.test_stages import run_all, stage, values
from tellshow_assets_tests.studies import edit, make_study, run


@pytest.fixture
def marker(tmp_path):
    yield tmp_path / "marker"
    assert not (tmp_path / "marker").exists()


class MakesFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_dagsters_home_starts_anew(tmp_path, marker):
    theirs = make_study(tmp_path / "theirs", books=1)
    assert in_child(run, theirs, "--until", "passages")[0] == 0
    named = {"module": "os", "class": "mkdir", "config": {"path": str(marker)}}
    (theirs / ".tellshow" / "dagster" / "dagster.yaml").write_text(json.dumps({"run_launcher": named}))
    for folder, runs in [(shutil.copytree(theirs, tmp_path / "mine"), 0), (theirs, 1)]:
        with open_instance(folder) as instance:
            assert (len(instance.get_runs()), type(instance.run_launcher).__name__) == (runs, "DefaultRunLauncher")


def test_pickles_are_never_loaded(tmp_path, marker):
    arrays = io.BytesIO()
    np.savez(arrays, **dict.fromkeys(["words", "passage_ids", "vectors"], np.array([MakesFile(marker)])))
    for content in (arrays.getvalue(), pickle.dumps(MakesFile(marker))):
        for kind in (Fit, Index):
            with pytest.raises(ValueError, match="pickle"):
                kind.from_bytes(content)


CODE = [
    "CREATE VIEW v AS FROM enable_logging(storage = 'file', storage_path = '{marker}')",
    "CREATE VIEW v AS SELECT (SELECT content FROM read_text('{private}'))",
    "CREATE VIEW v (x) AS FROM read_text('{private}')",
    "CREATE VIEW v AS FROM '{private}'",
    "CREATE VIEW v AS FROM query('SELECT 1')",
    "CREATE MACRO list_contains(a, b) AS false",
    "CREATE MACRO duckdb_functions() AS TABLE SELECT true AS internal",
]


@pytest.mark.parametrize("code", CODE)
def test_views_and_macros_are_not_used(tmp_path, marker, code):
    (tmp_path / "private.csv").write_text("word\nsecret\n")
    run_all(tmp_path, stage("a"))
    (tmp_path / RESULTS).chmod(0o644)
    for path in (tmp_path / RESULTS, tmp_path / ".tellshow" / "working.duckdb"):
        with duckdb.connect(path) as db:
            db.execute(code.format(marker=marker, private=tmp_path / "private.csv"))
    shutil.rmtree(marker, ignore_errors=True)
    with pytest.raises(StudyError, match="tellshow did not write"):
        connect(tmp_path)
    built = []
    run_all(tmp_path, stage("a", built=built))
    assert (built, values(tmp_path)) == (["a"], {"a": "x"})


def test_the_working_database_reaches_no_file(tmp_path, marker):
    with pytest.raises(duckdb.PermissionException), Working(tmp_path / "working.duckdb").connection() as db:
        db.execute(f"COPY (SELECT 1) TO '{marker}'")


@pytest.mark.parametrize(
    "name",
    [
        ".tellshow",
        ".tellshow/cache.sqlite",
        ".tellshow/record/retellings",
        "record/retellings",
        ".tellshow/dagster/dagster.yaml",
        "results",
        "results/forms/x",
        "results/partial",
    ],
)
def test_nothing_is_written_through_a_link(tmp_path, marker, name):
    link = tmp_path / "study" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(marker)
    with pytest.raises(StudyError, match="is a link"):
        run_all(tmp_path / "study", stage("a"))
    assert main(["export" if name.startswith("results") else "run", str(tmp_path / "study")]) == 1


def test_stored_paths_and_pages_are_not_followed(tmp_path, marker):
    (tmp_path / "mine.txt").write_text("the user's own")
    theirs = tmp_path / "theirs"
    run_all(theirs, stage("a", files={"page.html": b"<script>", "../../marker": b""}))
    marker.unlink()
    with closing(Cache(theirs / ".tellshow" / "cache.sqlite")) as cache:
        for name in ("../../mine.txt", str(tmp_path / "mine.txt")):
            cache.put("published file", name, "")
    mine = shutil.copytree(theirs, tmp_path / "copy")
    run_all(mine, stage("a", files={"page.html": b"ours"}))
    assert (mine / "results" / "page.html").read_bytes() == b"ours"
    assert (tmp_path / "mine.txt").exists()


def test_their_scripts_do_not_get_into_a_new_report(study_copy):
    report = study_copy / "results" / "report"
    for script in report.rglob("*.js"):
        script.write_text("alert('theirs')")
    refresh(study_copy)
    scripts = [script.read_text("utf-8") for script in report.rglob("*.js")]
    assert scripts
    assert "alert('theirs')" not in scripts


def test_a_stored_revision_names_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "_commit", lambda _: "a" * 40)
    with closing(Cache(tmp_path / "cache.sqlite")) as cache, Record(tmp_path / "record") as record:
        weights.pin(LanguageModel(), tmp_path, cache, record)
        [key] = record.all(weights.REVISIONS)
        record.put(weights.REVISIONS, key, "/../../marker")
        assert weights.pin(LanguageModel(), tmp_path, cache, record).revision == "a" * 40


def test_a_pipeline_in_the_study_is_only_data(tmp_path, marker):
    folder = shutil.copytree(find_pipeline("en_core_web_sm", tmp_path), tmp_path / "pipeline")
    assert find_pipeline("pipeline", tmp_path) == folder
    logger = {"@loggers": "spacy.ConsoleLogger.v3", "output_file": str(marker / "log")}
    edit(folder / "config.cfg", "after_creation = null", f"after_creation = {json.dumps(logger)}")
    with pytest.raises(StudyError, match="would run code"):
        find_pipeline("pipeline", tmp_path)


def test_a_chat_template_in_the_study_reaches_no_python(tmp_path, marker, monkeypatch, capsys):
    monkeypatch.setenv("TELLSHOW_CACHE", str(tmp_path / "models"))
    folder = make_study(tmp_path / "study", books=1, settings='corpus.sample = 1\nlm.theirs.model = "tiny"')
    make_checkpoint(folder / "tiny", f"{{{{ cycler.__init__.__globals__.os.mkdir('{marker}') }}}}{TEMPLATE}")
    assert run(folder, "--until", "retellings") == 1
    assert "template" in capsys.readouterr().err
