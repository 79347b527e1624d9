"""What is known of each book: from the file itself, and from the user's tables, which win."""

from tellshow_assets.corpus.metadata.columns import EXPECTED_COLUMNS
from tellshow_assets.corpus.metadata.join import Joined, Metadata, join_metadata

__all__ = ["EXPECTED_COLUMNS", "Joined", "Metadata", "join_metadata"]
