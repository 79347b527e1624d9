"""Finding each quote in its book, and the passage that leads up to it."""
