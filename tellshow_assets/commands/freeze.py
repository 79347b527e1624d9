"""`tellshow freeze`: a study's results under a name, as an archive that can be cited."""

import platform
import re
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets import __version__
from tellshow_assets.archive.frozen import checksum, write_archive
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import FROZEN
from tellshow_assets.core.progress import plain
from tellshow_assets.pipeline.belongings import belongings, name_in
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.study import Study, load_study
from tellshow_assets.results import connect
from tellshow_assets.warehouse.foreign import refuse_links

_NAME = re.compile(r"\w[\w .,()-]{0,99}")  # what every system takes as a file's name


def freeze(study: str | None, name: str, with_book_text: bool) -> None:
    loaded = load_study(study)
    if not _NAME.fullmatch(name):
        raise StudyError(f"{name!r} can't name a file. Use letters, digits, spaces and hyphens, as in `article-2027`.")
    path = loaded.folder / FROZEN / f"{name.removesuffix('.zip')}.zip"
    if path.exists():
        raise StudyError(f"{path} is there already, and may have been cited. Choose another name.")
    if with_book_text and not loaded.settings.report.book_text:
        raise StudyError("study.toml says `book_text = false`. Remove that, or freeze without --with-book-text.")
    refuse_links(path.parent)
    with Run(loaded, study_graph(loaded), []) as run:
        run.state.require_current()
        files = belongings(loaded)
        outside = [name for name in files if Path(name).is_absolute()]
        path.parent.mkdir(exist_ok=True)
        with connect(loaded.folder) as db:
            manifest = _manifest(loaded, path.stem, db) | {"book_text": with_book_text}
            write_archive(path, manifest, {name: files[name] for name in files if name not in outside}, db)
        unsettled = [name for name in run.state.due() if name != "gutenberg"]
    text = "with the books' text" if with_book_text else "without the books' text"
    lines = [f"Wrote {path} ({path.stat().st_size / 1e6:,.1f} MB), {text}."]
    lines += [f"It lacks {name}, which lies outside the study." for name in outside]
    lines += [f"Whoever runs it again will ask a server for part of {name}." for name in unsettled]
    print(plain("\n".join([*lines, f"SHA-256: {checksum(path)}"])))


def _manifest(study: Study, name: str, db: DuckDBPyConnection) -> dict[str, Any]:
    read = [file for (file,) in db.sql("SELECT file FROM book_files").fetchall()]
    read += [file.rpartition("/")[0] for file in read]  # a table of passages has several books
    books = [
        {"file": name_in(study, path), "sha256": checksum(path), "is_needed": file in read}
        for file, path in sources.BOOKS.files(study).items()
    ]
    fetched = {file: checksum(path) for file in read if (path := study.private / "gutenberg" / file).is_file()}
    libraries = {each.name: each.version for each in sorted(metadata.distributions(), key=lambda each: each.name)}
    return {
        "name": name,
        "frozen_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"tellshow": __version__, "python": platform.python_version(), "libraries": libraries},
        "system": f"{platform.system()} {platform.machine()}",
        "books": books,
        "fetched_from_gutenberg": fetched,
    }
