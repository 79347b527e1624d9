"""Frozen results: the archive that can be cited, and what has changed since."""
