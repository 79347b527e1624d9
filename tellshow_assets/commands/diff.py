"""`tellshow diff`: what has changed in a study's results since they were frozen."""

from pathlib import Path

import duckdb

from tellshow_assets.archive import frozen
from tellshow_assets.archive.differences import TABLES, differences
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import FROZEN
from tellshow_assets.core.progress import plain
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.state import State
from tellshow_assets.pipeline.study import load_study
from tellshow_assets.results import connect
from tellshow_assets.warehouse.book_text import without_book_text


def diff(study: str | None, since: str | None) -> None:
    loaded = load_study(study)
    path = _find(loaded.folder / FROZEN, since)
    State(loaded, study_graph(loaded)).require_current()
    files = {name: f"{frozen.TABLES}/{name}.parquet" for name in TABLES}
    with frozen.opened(path, *files.values()) as (manifest, folder), connect(loaded.folder) as db:
        then = {name: duckdb.read_parquet(str(folder / file)).df() for name, file in files.items()}
        if not manifest["book_text"]:  # or what was left out of the archive would pass for a change
            without_book_text(db)
        found = differences(then, {name: db.table(name).df() for name in TABLES})
    when = f"{manifest['name']}, frozen on {manifest['frozen_at'][:10]}"
    parts = ["\n  ".join([heading, *lines]) for heading, lines in found.items()]
    nothing = f"No book, setting, topic, name, verdict or answer has changed since {when}."
    print(plain("\n\n".join([f"Since {when}:", *parts]) if parts else nothing))


def _find(folder: Path, since: str | None) -> Path:
    archives = {path.stem: path for path in sorted(folder.glob("*.zip"))}
    if since in archives or (since is None and len(archives) == 1):
        return archives[since or next(iter(archives))]
    if since and Path(since).expanduser().is_file():
        return Path(since).expanduser()
    if not archives:
        raise StudyError("The study has no frozen results. Make them with `tellshow freeze`, or name a .zip file.")
    raise StudyError(f"With --since, name one of {', '.join(archives)}, or a .zip file.")
