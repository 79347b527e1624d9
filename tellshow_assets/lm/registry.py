"""The engines by their name in study.toml. It is apart from backends.py, since the settings are checked against it."""

from collections.abc import Callable
from dataclasses import dataclass

from tellshow_assets.lm.engine import Engine


@dataclass(frozen=True)
class Backend:
    # Ours are named rather than imported, so that a run with nothing to retell loads none.
    engine: str | Callable[..., Engine]
    has_weights: bool = False  # which we pin, fetch and hand to the engine


BACKENDS = {
    "local": Backend("tellshow_assets.lm.local:LocalEngine", has_weights=True),
    "vllm": Backend("tellshow_assets.lm.vllm:VllmEngine", has_weights=True),
    "openai": Backend("tellshow_assets.lm.server:ServerEngine"),
}
IMPORT = "import"  # a table of retellings, which needs no engine
BUILT_IN_BACKENDS = frozenset([*BACKENDS, IMPORT])
