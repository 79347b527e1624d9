"""Whatever a mirror sends as its catalogue."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tellshow_assets.corpus.gutenberg.catalogue import is_catalogue, search
from tellshow_assets.corpus.settings import GutenbergQuery

HEADER = "Text#,Type,Language,Authors,Subjects,Bookshelves"
PIECES = st.sampled_from(["\n11,Text,en,Weir", "\n", "\r", "\v", '"', ",", ";", "7", "²", "Text", "Weir", "\0"])


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(PIECES, max_size=12).map("".join))
@example("\v")
@example('\n5,Text,en,"' + "never closed " * 20_000)
@example("\n" + "9" * 5_000 + ",Text,en,Weir")
def test_a_catalogue_is_refused_or_gives_rising_numbers(tmp_path_factory, text):
    path, body = tmp_path_factory.getbasetemp() / "catalogue.csv", f"{HEADER}{text}\n".encode()
    path.write_bytes(body)
    numbers = search(path, GutenbergQuery(author="weir")) if is_catalogue(body) else []
    assert numbers == sorted(set(numbers))
