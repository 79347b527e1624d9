"""What every other package may use: errors, fingerprints, the cache, and how settings and tables are declared."""
