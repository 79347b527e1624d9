"""Testing a concept's candidates (topics, word lists and outside features) against its annotations."""
