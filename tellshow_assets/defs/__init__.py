"""The only package that declares Dagster assets, checks, resources, jobs and schedules."""
