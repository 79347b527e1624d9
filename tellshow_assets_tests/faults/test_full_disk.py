"""A full disk, in the form of a limit on a file's size that begins at some point of the run."""

import resource

from tellshow_assets.core.cache import Cache
from tellshow_assets.defs import home
from tellshow_assets.pipeline import publishing
from tellshow_assets.warehouse.working import Working
from tellshow_assets_tests.faults.runs import in_child, published
from tellshow_assets_tests.studies import run, snapshot

# In the order of a run: the function in which the disk fills, and what the message then names.
POINTS = [
    (home, "_start", "dagster"),
    (Cache, "__init__", "cache.sqlite"),
    (Cache, "put", "cache.sqlite"),
    (Working, "store", "working.duckdb"),
    (publishing, "fill_anew", "draft"),
    (publishing, "fill_as_before", "tellshow.duckdb"),
    (publishing, "write_report", "report"),
]


def run_until_full(folder, point, stays_full):
    (owner, name, _), limits = POINTS[point], resource.getrlimit(resource.RLIMIT_FSIZE)
    function = getattr(owner, name)

    def filling(*arguments, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
        try:
            return function(*arguments, **options)
        finally:
            if not stays_full:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    setattr(owner, name, filling)
    return run(folder, "--until", "passages")


def test_a_full_disk_gets_a_message_and_harms_nothing(grown_study, undisturbed_tables):
    before = published(grown_study)
    for number, (_, name, named) in enumerate(POINTS):
        for stays_full in {False, name == "fill_anew"}:  # if it does, Dagster can't record the failure either
            status, said = in_child(run_until_full, grown_study, number, stays_full)
            message = said.splitlines()[-1].replace(str(grown_study), "")
            assert (status, "Traceback" in said, "disk's space" in message) == (1, False, True), said
            assert stays_full or named in message
            assert published(grown_study) == before
            assert not list((grown_study / "results").rglob(".*"))
    assert in_child(run, grown_study)[0] == 0
    assert snapshot(grown_study) == undisturbed_tables
