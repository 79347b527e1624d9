"""`tellshow merge`: bring in what was done in another copy of a study. No file of either is replaced."""

import shlex
import shutil
from pathlib import Path

from tellshow_assets.core.digests import file_digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import FROZEN, RECORD
from tellshow_assets.core.progress import plain
from tellshow_assets.pipeline.belongings import belongings, name_in
from tellshow_assets.pipeline.catalogue import study_graph
from tellshow_assets.pipeline.run import Run
from tellshow_assets.pipeline.study import Study, load_study
from tellshow_assets.sheets import read_sheet
from tellshow_assets.topics.user_labels import label_files
from tellshow_assets.validation.annotations.codings import ANNOTATORS, HEADER


def merge(study: str | None, other: str) -> None:
    ours, theirs = load_study(study), load_study(other)
    if ours.folder == theirs.folder:
        raise StudyError(f"{ours.folder} is the study itself. With --from, name the other copy's folder.")
    if theirs.cache.exists():
        Run(theirs, study_graph(theirs), []).close()  # so that all that it has is in its record
    with Run(ours, study_graph(ours), []):
        have = {(name.partition("/")[0], file_digest(path)) for name, path in _files(ours).items()}
        added, differing = [], []
        for name, path in _files(theirs).items():
            if not _is_at_hand(name, path, ours, have):
                target = _place(ours.folder / name, path, theirs)
                if target:
                    _copy(path, target)
                    added.append(name_in(ours, target))
                else:
                    differing.append(name)
    recorded = sum(name.startswith(f"{RECORD}/") for name in added)
    lines = [f"Brought in {recorded:,} files of the record."]
    lines += [f"Added {name}" for name in added if not name.startswith(f"{RECORD}/")]
    lines += [f"{name} differs in the two copies. Compare them, and carry over what you want." for name in differing]
    print(plain("\n".join([*lines, f"Next: tellshow run {shlex.quote(study or str(ours.folder))}"])))


def _files(study: Study) -> dict[str, Path]:
    frozen = {name_in(study, path): path for path in (study.folder / FROZEN).glob("*.zip")}
    return {name: path for name, path in (belongings(study) | frozen).items() if not Path(name).is_absolute()}


def _is_at_hand(name: str, path: Path, study: Study, have: set[tuple[str, str]]) -> bool:
    """A book may have been renamed. Two annotators' files may be alike, so those count only by their names."""
    top, content = name.partition("/")[0], file_digest(path)
    if top == "annotations":
        return any(path.is_file() and file_digest(path) == content for path in _names(study.folder / name, content))
    return (top, content) in have or _names(study.folder / name, content)[1].exists()


def _names(target: Path, content: str) -> list[Path]:
    return [target, target.with_stem(f"{target.stem} (copy {content[:6]})")]


def _place(target: Path, path: Path, theirs: Study) -> Path | None:
    """Its own name if that is free, or a second one if the two files can both be read."""
    if not target.exists():
        return target
    top = name_in(theirs, path).partition("/")[0]
    # Without a column for the annotator the file's name stands for one, and a second name would make a second person.
    is_signed = top == "annotations" and read_sheet(path, expect=HEADER).column(*ANNOTATORS)
    if is_signed or top in (RECORD, FROZEN) or path in label_files(theirs.folder):
        return _names(target, file_digest(path))[1]
    return None


def _copy(path: Path, target: Path) -> None:
    """Whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    shutil.copyfile(path, draft)
    draft.replace(target)
