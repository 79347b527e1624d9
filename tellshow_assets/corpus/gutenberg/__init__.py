"""Books from a mirror of Project Gutenberg, by number or by a query of its catalogue."""

from tellshow_assets.corpus.gutenberg.catalogue import Query
from tellshow_assets.corpus.gutenberg.classics import CLASSICS
from tellshow_assets.corpus.gutenberg.fetch import Fetched, fetch_books
from tellshow_assets.corpus.gutenberg.mirror import DEFAULT_MIRROR

__all__ = ["CLASSICS", "DEFAULT_MIRROR", "Fetched", "Query", "fetch_books"]
