"""A study that has been moved, and one that can't be written to."""

import ctypes
import os

import pytest

from tellshow_assets.commands.cli import main
from tellshow_assets.defs import home
from tellshow_assets_tests.faults.runs import in_child, published, quickly
from tellshow_assets_tests.studies import query, run, snapshot


def test_a_moved_study_retells_nothing(study_copy, study_server, tmp_path, tmp_path_factory, monkeypatch, capsys):
    shared = tmp_path_factory.mktemp("shared")
    monkeypatch.setattr(home, "shared_cache", lambda: shared)
    before = snapshot(study_copy), query(study_copy, "FROM changes")
    moved = study_copy.rename(tmp_path / "Whose Body?")
    assert run(moved) == 1
    assert "question mark" in capsys.readouterr().err
    moved = moved.rename(tmp_path / "Études de Zoe\u0308 [100%] #1 my%20corpus")
    assert snapshot(moved) == before[0]
    with quickly():
        assert run(moved) == 0
    assert (snapshot(moved), query(moved, "FROM changes")) == before
    assert published(moved)
    assert study_server.requests == []
    assert list(tmp_path.iterdir()) == [moved]


def without_privileges(*arguments):
    """Root stays the files' owner, but gives up the capabilities by which it ignores their modes."""
    if os.geteuid() == 0:
        version_3_of_this_process, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3_of_this_process, none) == 0
    return main(list(map(str, arguments)))


def set_writable(folder, mode):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222 | mode)


@pytest.mark.slow
def test_a_study_that_is_not_writable_can_be_read(grown_study, undisturbed_tables):
    before = published(grown_study)
    for locked in (grown_study, grown_study / "results"):
        set_writable(locked, 0)
        status, said = in_child(without_privileges, "run", grown_study, "--until", "passages")
        read = in_child(without_privileges, "sql", grown_study, "SELECT count(*) AS n FROM books", "--format", "csv")
        set_writable(locked, 0o200)
        assert (status, "Traceback" in said, "permissions" in said) == (1, False, True), said
        assert read == (0, "n\n3\n")
        assert published(grown_study) == before
    assert in_child(without_privileges, "run", grown_study)[0] == 0
    assert snapshot(grown_study) == undisturbed_tables
