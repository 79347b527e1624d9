"""Writing results to files for other programs."""
