"""A study, its stages, and the run that brings them up to date. Nothing here knows Dagster."""
