from contextlib import closing

import pytest

from tellshow_assets.core import cache
from tellshow_assets.core.cache import Cache


@pytest.mark.parametrize("length", [9, 10, 11, 20, 35])
def test_a_value_too_long_for_sqlite_is_kept_in_parts_and_removed_whole(tmp_path, monkeypatch, length):
    monkeypatch.setattr(cache, "PART_BYTES", 10)
    with closing(Cache(tmp_path / "cache")) as stored:
        stored.put("fit", "a", b"x" * 47)
        stored.put("fit", "a", bytes(range(length)))
        assert (stored.get("fit", "a"), stored.keys("fit")) == (bytes(range(length)), {"a"})
        stored.keep_only("fit", [])
        assert stored._execute("SELECT kind FROM entries") == [("cache",)]


def test_values_put_together_are_kept_all_or_not_at_all(tmp_path):
    with closing(Cache(tmp_path / "cache")) as stored:
        with pytest.raises(TypeError):
            stored.put_all("tags", {"a": [1], "b": object()})
        stored.put_all("tags", {"c": [2], "d": b"3"})
    with closing(Cache(tmp_path / "cache")) as stored:
        assert {key: stored.get("tags", key) for key in stored.keys("tags")} == {"c": [2], "d": b"3"}
