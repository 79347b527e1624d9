"""Finding a model's files, on disk or on Hugging Face, and pinning their revision."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import digest, file_digest, file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log
from tellshow_assets.core.record import Record
from tellshow_assets.lm.settings import LanguageModel

SMALL_FILES = ["*.json", "*.jinja", "*.txt", "tokenizer.model"]
CHECKPOINT_FILES = [*SMALL_FILES, "model*.safetensors"]
REVISIONS = "revisions"  # in the record
_COMMIT, _FINGERPRINT = re.compile(r"[0-9a-f]{40}"), re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Weights:
    """A model at one revision: all that a worker on another machine needs to find it."""

    source: Path | str  # a path, or a repository
    revision: str

    def fetch(self, patterns: list[str]) -> Path:
        """Where the files are. Only the first call for a repository goes to the network."""
        if isinstance(self.source, Path):
            if not self.source.exists():
                raise StudyError(f"The model {self.source} is not on this computer. Put it there, or name another.")
            return self.source
        from huggingface_hub import get_cached_repo_tree, snapshot_download
        from huggingface_hub.errors import CachedRepoTreeNotFoundError

        wanted = {"repo_id": self.source, "revision": self.revision, "allow_patterns": patterns}
        with suppress(FileNotFoundError, CachedRepoTreeNotFoundError):
            # Without the list of its files, a folder that another program half fetched would pass for whole.
            get_cached_repo_tree(self.source, revision=self.revision)
            return Path(snapshot_download(**wanted, local_files_only=True))  # type: ignore[call-overload]
        _announce(self.source)
        with _plain_errors(self.source):
            return Path(snapshot_download(**wanted))  # type: ignore[call-overload]


@cache
def _announce(repository: str) -> None:
    """Once, though its files are fetched in several steps."""
    log.info(f"Downloading {repository}, which is kept for later runs")


def model_files(lm: LanguageModel, folder: Path) -> list[Path]:
    """The files of a model that is on disk, or none if `model` names a repository."""
    path = _path(lm, folder)
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    return [path] if path.exists() else []


def _path(lm: LanguageModel, folder: Path) -> Path:
    return folder / Path(lm.model).expanduser()


def pin(lm: LanguageModel, folder: Path, cache: Cache, record: Record) -> Weights:
    """A study keeps the revision that it first used, so that an upload by the makers retells nothing."""
    key, files = digest(lm.model, lm.revision), model_files(lm, folder)
    revision = str(record.get(REVISIONS, key))  # it becomes a folder's name, and may be from someone else
    if files:
        revision = _fingerprint(files, cache)
    elif not (_COMMIT.fullmatch(revision) or _FINGERPRINT.fullmatch(revision)):
        revision = _commit(lm)
    record.put(REVISIONS, key, revision)
    # A model on disk need not be on every computer, since its stored answers are found by its fingerprint.
    return Weights(_path(lm, folder) if _FINGERPRINT.fullmatch(revision) else lm.model, revision)


def _fingerprint(files: list[Path], cache: Cache) -> str:
    key = digest(file_stamps(files))
    if not _FINGERPRINT.fullmatch(str(cache.get("revision", key))):
        cache.put("revision", key, digest([file_digest(file) for file in files]))
    return cache.get("revision", key)


def _commit(lm: LanguageModel) -> str:
    from huggingface_hub import HfApi

    if lm.model.count("/") != 1 or lm.model.endswith(".gguf") or lm.model.startswith((".", "/", "~")):
        raise StudyError(f"The model {lm.model!r} is no file or folder, and no repository such as owner/name.")
    with _plain_errors(lm.model):
        with suppress(Exception):  # not downloaded yet; any other fault recurs below
            return HfApi().resolve_revision(lm.model, revision=lm.revision, local_files_only=True).resolved
        return HfApi().resolve_revision(lm.model, revision=lm.revision).resolved


@contextmanager
def _plain_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client raises its own errors, its transport's and the disk's
        raise StudyError(
            f"{repository} can't be fetched from Hugging Face: {str(error).strip().splitlines()[0]} "
            "Check the model's name in study.toml, your connection and the disk's space. "
            "A gated model also needs `hf auth login`."
        ) from error
