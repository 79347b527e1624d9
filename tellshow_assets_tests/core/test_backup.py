"""Whatever happens to one of the cache's two files, no costly entry is lost."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.errors import DamageError
from tellshow_assets.labels.sources.fetch import KIND as QUOTE_PAGE
from tellshow_assets.topics.lineage import SEEN

PAGE_SIZE = 4096
CACHE, BACKUP = FILES = "cache.sqlite", "cache.backup"
# Sizes on both sides of what fits a page, and of what fits a chain of pages.
ENTRIES = {f"key {n}": f"value {n} " * 30 for n in range(600)} | {
    f"long {size}": bytes(range(251)) * 200 + b"x" * size for size in range(0, 4400, 400)
}


def overwrite(path, start, length):
    with path.open("rb+") as file:
        file.seek(start)
        file.write(b"\xa5" * length)


def substitute(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


DAMAGE = {
    "header": lambda path: overwrite(path, 0, 3 * PAGE_SIZE),
    "truncated": lambda path: os.truncate(path, path.stat().st_size * 2 // 3),
    "page": lambda path: overwrite(path, path.read_bytes().index(b"value 300 ") // PAGE_SIZE * PAGE_SIZE, PAGE_SIZE),
    "value": lambda path: substitute(path, b"value 300 ", b"value 301 "),
    "key": lambda path: substitute(path, b"key 599", b"key 59a"),  # still in order, so SQLite just finds nothing
    "emptied": lambda path: os.truncate(path, 0),
    "deleted": lambda path: path.unlink(),
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    with closing(Cache(folder / CACHE)) as cache:
        for key, value in ENTRIES.items():
            cache.put("answer", key, "what it was before")
            cache.put("answer", key, value)
    return folder


@pytest.fixture
def folder(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "stores")


def recovered(folder):
    """As the command does it: once more after damage."""
    for _ in range(2):
        with suppress(DamageError), closing(Cache(folder / CACHE)) as cache:
            return {key: value for key in ENTRIES if (value := cache.get("answer", key)) is not None}
    raise AssertionError("It is still damaged.")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_either_file_loses_nothing(folder, damage, name):
    DAMAGE[damage](folder / name)
    assert recovered(folder) == ENTRIES


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["header", "truncated", "emptied", "deleted"])
def test_a_mended_cache_outlasts_the_loss_of_its_other_file(folder, damage, name):
    DAMAGE[damage](folder / name)
    recovered(folder)
    for path in [folder / (BACKUP if name == CACHE else CACHE), *folder.glob("*.damaged*")]:
        path.unlink()
    assert recovered(folder) == ENTRIES


def test_both_files_are_set_aside_and_give_what_the_other_lacks(folder):
    DAMAGE["value"](folder / CACHE)
    substitute(folder / BACKUP, b"value 400 ", b"value 401 ")
    with closing(Cache(folder / CACHE)) as cache:
        for key in ("key 300", "key 1"):  # it is of no use afterwards
            with pytest.raises(DamageError):
                cache.get("answer", key)
    assert {path.name for path in folder.iterdir()} == {f"{name}.damaged" for name in FILES}
    assert recovered(folder) == ENTRIES


def test_only_what_is_costly_comes_back_and_under_a_new_name(tmp_path):
    kinds = ["answer", "billed", "revision", "history", "key", "model lda", "topic label", SEEN, QUOTE_PAGE]
    with closing(Cache(tmp_path / CACHE)) as cache:
        name = cache.name
        for kind in (*kinds, "fit"):
            cache.put(kind, "a", kind)
    (tmp_path / CACHE).unlink()
    with closing(Cache(tmp_path / CACHE)) as cache:
        assert [cache.get(kind, "a") for kind in (*kinds, "fit")] == [*kinds, None]
        assert cache.name != name


@pytest.mark.parametrize("format", [1, 2])
def test_a_cache_from_before_backups_gets_one_when_it_is_opened(folder, format):
    (folder / BACKUP).unlink()
    with closing(sqlite3.connect(folder / CACHE)) as db:
        if format == 1:
            db.executescript("ALTER TABLE entries DROP COLUMN checksum; PRAGMA user_version = 1")
    Cache(folder / CACHE).close()
    DAMAGE["header"](folder / CACHE)
    assert recovered(folder) == ENTRIES


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(random=st.randoms(use_true_random=True), names=st.sampled_from([[CACHE], [BACKUP], FILES]))
def test_damage_to_every_page_never_gives_a_wrong_value(filled, tmp_path_factory, random, names):
    folder = shutil.copytree(filled, tmp_path_factory.mktemp("damaged") / "stores")
    for name in names:
        data = bytearray((folder / name).read_bytes())
        for page in range(PAGE_SIZE, len(data), PAGE_SIZE):
            data[page + random.randrange(random.choice([40, PAGE_SIZE]))] = random.randrange(256)
        (folder / name).write_bytes(data)
    found = recovered(folder)
    assert found == ENTRIES if len(names) == 1 else found.items() <= ENTRIES.items()
