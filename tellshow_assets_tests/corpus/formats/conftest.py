import pytest

from tellshow_assets.corpus.formats import read_book


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text or bytes under a suffix, and read the file as a book."""
    folder = tmp_path_factory.mktemp("books")

    def save_and_read(content, suffix=".txt", **options):
        path = folder / f"book{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_book(path, **options)

    return save_and_read
