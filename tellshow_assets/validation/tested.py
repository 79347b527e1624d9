"""The record of what has been tested, since a p-value means less the more was tried before it."""

from collections.abc import Mapping

from tellshow_assets.core.digests import digest
from tellshow_assets.core.record import Record

TESTED = "tested"


def note_test(record: Record, test: Mapping[str, object]) -> None:
    """The same test on the same data stands once, with its first date."""
    record.put(TESTED, digest(test), test)
