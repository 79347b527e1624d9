# For `dagster dev` in this folder. `tellshow ui` keeps its own settings in the study.
telemetry:
  enabled: false
nux:
  enabled: false
