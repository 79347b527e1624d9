"""tellshow from Python: fitting a model without a study, and a study's results as data frames."""
