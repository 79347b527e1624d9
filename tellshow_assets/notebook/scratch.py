"""A study that lasts for one call. Only what is costly outlasts it, in the user's cache folder."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.downloads import shared_cache
from tellshow_assets.core.folders import RECORD
from tellshow_assets.core.progress import showing_progress
from tellshow_assets.core.record import Record
from tellshow_assets.lm.answers import ANSWERS, FAILURES, GIVEN_UP, SPENDING
from tellshow_assets.pipeline.study import Study, checked_settings

# Not the earlier models, which would number one corpus's topics after another's.
_LASTING = {"seconds", "embedding", "tags", "book names", ANSWERS, FAILURES, GIVEN_UP, SPENDING}


class ScratchCache(Cache):
    def __init__(self, path: Path) -> None:
        self._lasting = Cache(shared_cache() / "fit" / "cache.sqlite")
        super().__init__(path)

    def get(self, kind: str, key: str) -> Any:
        return self._lasting.get(kind, key) if kind in _LASTING else super().get(kind, key)

    def put(self, kind: str, key: str, value: object) -> None:
        if kind in _LASTING:
            self._lasting.put(kind, key, value)
        else:
            super().put(kind, key, value)

    def keys(self, kind: str) -> set[str]:
        return self._lasting.keys(kind) if kind in _LASTING else super().keys(kind)

    def close(self) -> None:
        self._lasting.close()
        super().close()


class ScratchRecord(Record):
    def folders(self, kind: str) -> list[Path]:
        return [shared_cache() / "fit" / RECORD / kind] if kind in _LASTING else super().folders(kind)


@contextmanager
def scratch_study(settings: Mapping[str, Any], *, progress: bool) -> Iterator[tuple[Study, tuple[Cache, Record]]]:
    """Paths in its settings are relative to the current folder, in which nothing is written."""
    checked = checked_settings(dict(settings), "The call of `fit`")
    with tempfile.TemporaryDirectory() as private, showing_progress() if progress else nullcontext():
        study = Study(Path.cwd(), checked, Path(private), Path(private, RECORD))
        with closing(ScratchCache(study.cache)) as cache, ScratchRecord(study.record) as record:
            yield study, (cache, record)
