"""Find the themes in a collection of books, and see how far each can be trusted."""

import os

# Libraries read these when they are imported, and worker processes inherit them. Dagster's switch is in
# defs/home.py and OpenVINO's in lm/runtime.py.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
    VLLM_NO_USAGE_STATS="1",
)
