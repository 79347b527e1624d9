"""The topic methods, by their names in study.toml."""

import re

from tellshow_assets.topics.method import Method
from tellshow_assets.topics.methods.lda import LDA, RETELL
from tellshow_assets.topics.methods.showtell import SHOWTELL
from tellshow_assets.topics.methods.topicgpt.method import TOPICGPT

METHODS = {
    "showtell": SHOWTELL,
    "retell": RETELL,
    "lda": LDA,
    "topicgpt": TOPICGPT,
}
_OURS = frozenset(METHODS)


def register_method(name: str, method: Method) -> None:
    """From now on, `fit` and the `methods` of study.toml take this name."""
    if name in _OURS or not re.fullmatch(r"[a-z][a-z0-9]*", name):
        raise ValueError(f"A method needs a name of its own, of small letters and digits, and {name!r} is none.")
    METHODS[name] = method
