"""Find the themes in a collection of books, and see how far each can be trusted."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Libraries read these when they are imported, and worker processes inherit them. Dagster's switch is in
# defs/home.py and OpenVINO's in lm/runtime.py.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
    VLLM_NO_USAGE_STATS="1",
)

# Each is imported on first use, since every command imports this package.
_MODULES = {
    "fit": "notebook.model",
    "load": "notebook.model",
    "TopicTransformer": "notebook.transformer",
    "open_study": "notebook.results",
    "StudyError": "core.errors",
    "Fit": "topics.result",
    "Material": "topics.method",
    "Method": "topics.method",
    "register_method": "topics.registry",
    "register_format": "corpus.formats",
    "register_engine": "lm.backends",
}
__all__ = [*_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
