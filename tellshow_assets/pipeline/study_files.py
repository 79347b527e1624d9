"""Finding each kind of input among a study's files."""

from collections.abc import Callable, Iterable
from pathlib import Path

from tellshow_assets import sheets
from tellshow_assets.core.digests import content_digest
from tellshow_assets.core.folders import files_under, printable
from tellshow_assets.core.record import record_files
from tellshow_assets.corpus.shelf import book_files, metadata_files
from tellshow_assets.pipeline.own_output import own_output
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.user_labels import label_files
from tellshow_assets.warehouse.output_files import recognise

Files = dict[str, Path]
_KEYS = ("rating_key", "drawn_passages")
_NO_ANNOTATIONS = ("readme", "license", "codebook", *_KEYS)


def _books(study: Study) -> Files:
    return book_files(study.folder, [*_metadata(study).values(), *study.named_files])


def _metadata(study: Study) -> Files:
    return _by_name(study, metadata_files(study.folder, study.settings.corpus.metadata))


def _labels(study: Study) -> Files:
    files = files_under(study.folder / "labels").items()
    return {f"labels/{name}": path for name, path in files if path.stem.lower() != "readme"}


def _annotations(study: Study) -> Files:
    """The tables of annotations and ratings, by their paths under annotations/."""
    files, named = files_under(study.folder / "annotations").items(), study.named_files
    return {name: path for name, path in files if path not in named and not _is_no_annotation(name, path)}


def _is_no_annotation(name: str, path: Path) -> bool:
    """A key or codebook in a copy of the results goes the way of the rest."""
    return path.stem.lower() in _NO_ANNOTATIONS and not _is_stray(name, path)


def _is_stray(name: str, path: Path) -> bool:
    """The exported table of a key's name has other columns than the key."""
    output = recognise(path)
    return output is not None and not output.has_more_columns and ("/" in name or output.table in _KEYS)


def key_file(stem: str) -> Callable[[Study], Files]:
    find = _tables_called(stem, "annotations")
    return lambda study: {name: path for name, path in find(study).items() if not _is_stray(path.name, path)}


def brought_in(study: Study) -> Files:
    """The record's files that runs in another copy of the study wrote. This copy's own outdate nothing."""
    own = record_files(study.private / study.record.name)
    return {name: path for name, path in record_files(study.record).items() if name not in own}


def _tables_called(stem: str, *folders: str) -> Callable[[Study], Files]:
    def find(study: Study) -> Files:
        paths = (path for folder in folders for path in sorted((study.folder / folder).glob("*")))
        return _by_name(study, (p for p in paths if p.stem.lower() == stem and p.suffix.lower() in sheets.SUFFIXES))

    return find


def _by_name(study: Study, paths: Iterable[Path]) -> Files:
    return {str(path).removeprefix(str(study.folder)).lstrip("/\\"): path for path in paths}


_FINDERS: dict[str, Callable[[Study], Files]] = {
    "books": _books,
    "metadata": _metadata,
    "labels": _labels,
    "themes": _tables_called("themes", "."),
    "topic labels": lambda study: _by_name(study, label_files(study.folder)),
    "annotations": _annotations,
    "codebook": _tables_called("codebook", ".", "annotations"),
}


def _sorted_out(study: Study, kind: str) -> tuple[Files, Files]:
    """The files to read, and those that are our own output. One that study.toml names is read in any case."""
    files = _FINDERS[kind](study)
    ours = own_output(study.folder, kind, files)
    skipped = {name: files[name] for name in ours if files[name] not in study.named_files}
    return {name: path for name, path in files.items() if name not in skipped}, skipped


def theirs(kind: str) -> Callable[[Study], Files]:
    return lambda study: _sorted_out(study, kind)[0]


def passed_over(study: Study) -> Files:
    """Our own output where input is looked for, by its path in the study."""
    paths = (path for kind in _FINDERS for path in _sorted_out(study, kind)[1].values())
    return {printable(path.relative_to(study.folder).as_posix()): path for path in paths}


def tables_read(study: Study) -> set[str]:
    """The fingerprints of the tables that look like our own output, and are read all the same."""
    paths = (path for kind in _FINDERS for path in _sorted_out(study, kind)[0].values())
    return {content_digest(path) for path in paths if recognise(path)}
