"""Books from a mirror of Project Gutenberg, by number or by a query of its catalogue."""

from tellshow_assets.corpus.gutenberg.classics import CLASSICS
from tellshow_assets.corpus.gutenberg.fetch import Fetched, fetch_books

__all__ = ["CLASSICS", "Fetched", "fetch_books"]
