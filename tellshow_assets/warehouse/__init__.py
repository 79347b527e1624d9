"""The tables, the working database, the cache, the checks and the published file."""
