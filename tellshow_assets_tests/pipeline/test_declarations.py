"""A stage sees only what it declares, and only its own code outdates it."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import duckdb
import grimp
import pytest

from tellshow_assets.core.code import imported_modules
from tellshow_assets.core.folders import PACKAGE
from tellshow_assets.corpus.tables import BOOKS, PASSAGES
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.study import load_study
from tellshow_assets_tests.faults.runs import quickly
from tellshow_assets_tests.studies import make_study


@pytest.mark.parametrize(
    ("name", "change", "error", "named"),
    [
        ("changes", {"reads": [BOOKS]}, duckdb.CatalogException, "book_files"),
        ("passages", {"sources": [sources.SAMPLE]}, AttributeError, "passage_words"),
        ("books", {"sources": [sources.BOOKS, sources.ENCODING]}, KeyError, "metadata"),
    ],
)
def test_what_a_stage_does_not_declare_is_not_there(tmp_path, name, change, error, named):
    study = load_study(make_study(tmp_path, books=1))
    stages = study_graph(study).stages
    graph = Graph((stages | {name: replace(stages[name], **change)}).values())
    with quickly(), Run(study, graph, ["books", name]) as run, pytest.raises(error, match=named):
        run.refresh_all()


def test_a_stage_cannot_come_before_a_writer_of_what_it_reads(tmp_path):
    stages = study_graph(load_study(make_study(tmp_path, books=1))).stages
    with pytest.raises(ValueError, match="changes reads what passages writes"):
        Graph((stages | {"changes": replace(stages["changes"], reads=[PASSAGES])}).values())


def test_fingerprints_follow_every_import_that_a_parser_finds():
    imports = grimp.build_graph(PACKAGE.name, cache_dir=None)

    def path(module):
        return PACKAGE.parent / f"{module.replace('.', '/')}.py"

    for module in filter(lambda name: path(name).exists(), imports.modules):
        parsed = set(filter(type(PACKAGE).exists, map(path, imports.find_upstream_modules(module))))
        assert parsed <= imported_modules(path(module)), module


CODE_VERSIONS = """
import sys
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.study import load_study
print(*(f"{name} {version}" for name, version in study_graph(load_study(sys.argv[1])).code_versions.items()), sep="\\n")
"""


def test_an_upgrade_outdates_only_the_stages_whose_code_it_changes(tmp_path):
    study = make_study(tmp_path / "study", books=1, settings="")
    package = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name)

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}

    def versions():
        said = subprocess.check_output(
            [sys.executable, "-c", CODE_VERSIONS, study], env=environment, cwd=tmp_path, text=True
        )
        return set(said.splitlines())

    def outdated_by(*names):
        before = versions()
        for name in names:
            with (package / name).open("a") as file:
                file.write("\n")
        return {line.split()[0] for line in versions() - before}

    assert outdated_by("__init__.py", "commands/sql.py", "defs/ui.py", "report/static/app.js") == {"report"}
    changed = outdated_by("topics/methods/showtell.py")
    assert {"topics_showtell_laptop_theme", "scores"} < changed
    assert changed.isdisjoint({"books", "embeddings", "retellings_laptop_theme", "topics_lda"})
