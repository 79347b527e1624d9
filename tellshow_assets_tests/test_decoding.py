import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellshow_assets.core.decoding import decode


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab ;,\n−é€«ßλ✓"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_read_exactly_however_short_or_odd(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(("text", "code_page"), [("id;é\n1;“ß”\n", None), ("Война и мир", "cp1251")])
def test_other_bytes_are_read_in_the_code_page(text, code_page):
    assert decode(text.encode(code_page or "cp1252"), code_page) == text
    assert decode(text.encode(), code_page) == text
