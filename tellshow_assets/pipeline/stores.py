"""Opening a study's cache and record."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.record import Record
from tellshow_assets.pipeline.study import Study
from tellshow_assets.pipeline.upgrade import upgrade
from tellshow_assets.warehouse.foreign import refuse_links


@contextmanager
def open_stores(study: Study) -> Iterator[tuple[Cache, Record]]:
    """For whoever holds the study's lock."""
    refuse_links(study.record)
    if not (ignored := study.private / ".gitignore").exists():
        ignored.write_text("*\n")
    upgrade(study)
    with study.open_record() as record, closing(Cache(study.cache)) as cache:
        record.restore()
        yield cache, record
