"""Tagged quotes: reading them, finding them in the books, and recoding their tags into themes."""
