"""The files that make up a study: the user's own, and the record."""

import os
from pathlib import Path

from tellshow_assets.core.folders import EXPORTS, SETTINGS, printable
from tellshow_assets.core.record import record_files
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.study import Study


def belongings(study: Study) -> dict[str, Path]:
    """By their paths in its folder. One that lies outside has its whole path."""
    graph = study_graph(study)
    paths = [path for source in graph.sources(graph.stages) for path in source.files(study).values()]
    paths += [study.folder / SETTINGS, *record_files(study.record).values()]
    paths += (study.folder / EXPORTS).glob("*.txt")
    return {name_in(study, path): path for path in sorted(paths) if path.is_file()}


def name_in(study: Study, path: Path) -> str:
    plain = Path(os.path.normpath(path))  # not resolved, since books/ may be a link
    return printable((plain.relative_to(study.folder) if plain.is_relative_to(study.folder) else plain).as_posix())
