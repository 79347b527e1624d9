"""The folder, shared by all of a user's studies, where fetched and converted models are kept."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def shared_cache() -> Path:
    folder = Path(os.environ.get("TELLSHOW_CACHE") or user_cache_path("tellshow"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def make_once(name: str, fill: Callable[[Path], None]) -> Path:
    """The shared folder of this name. It appears only once `fill` has finished, so it is never half made."""
    folder, partial = shared_cache() / name, shared_cache() / f"{name}.partial"
    with FileLock(shared_cache() / f"{name}.lock"):
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(folder)
            finally:  # it may be what filled the disk
                shutil.rmtree(partial, ignore_errors=True)
    return folder
