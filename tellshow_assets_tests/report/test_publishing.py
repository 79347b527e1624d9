"""Every publication leaves the report of that database."""

import shutil
from unittest.mock import patch

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.folders import PARTIAL
from tellshow_assets.defs import assets
from tellshow_assets.pipeline import run as stages
from tellshow_assets.report import write
from tellshow_assets_tests.defs.test_rules import materialize
from tellshow_assets_tests.studies import query, run


def written(folder):
    return " ".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def test_the_report_follows_the_database(study_copy, monkeypatch):
    folder = study_copy / "results" / "report"
    (folder / "CNAME").write_text("the user's own")
    book, title = query(study_copy, "SELECT file, title FROM books")[0]
    assert title in written(folder)
    (study_copy / "books" / book).unlink()
    page = (folder / "index.html").read_bytes()

    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(write.texts.Index, "files", full_disk)
        assert run(study_copy, "--until", "passages") == 1
    assert (folder / "index.html").read_bytes() == page
    assert query(study_copy, "SELECT count(*) FROM books") == [(3,)]
    assert not (study_copy / PARTIAL).exists()

    assert materialize(study_copy, "books", "passages").success
    assert title in written(folder)
    assert "they are the last whole ones" in (folder / "index.html").read_text("utf-8")
    with patch.object(stages, "find_faults", lambda *_: []), patch.object(assets, "key_chart", lambda *_: ""):
        assert run(study_copy) == 0
    assert title not in written(folder)
    assert "notice outdated" not in (folder / "index.html").read_text("utf-8")
    assert (folder / "CNAME").exists()
    assert not list(folder.rglob("*.draft"))

    before = file_stamps(sorted(folder.rglob("*")))
    [event] = materialize(study_copy, "report").asset_materializations_for_node("report")
    assert event.metadata["path"].value == str(folder / "index.html")
    assert file_stamps(sorted(folder.rglob("*"))) == before

    shutil.rmtree(folder / "index_files")
    assert materialize(study_copy, "books", "report").success
    assert [stamp[0] for stamp in file_stamps(sorted(folder.rglob("*")))] == [stamp[0] for stamp in before]
