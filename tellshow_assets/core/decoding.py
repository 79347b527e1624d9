"""Turning a file's bytes into text, and JSON text into data."""

import json
import math
from typing import Any


def decode(raw: bytes, code_page: str | None = None) -> str | None:
    """Unicode if it is that, else the code page, else None."""
    from charset_normalizer import from_bytes

    # A short table of symbols looks like noise, but valid UTF-8 is never chance, so it wins however it looks.
    allowed = ["utf_8", "utf_16", code_page or "cp1252"]
    readings = from_bytes(raw, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return None if best is None else str(best)


def load_json(text: str) -> Any:
    """What the text says, or ValueError, as also for what could never be stored, such as half of an escaped emoji."""
    try:
        value = json.loads(text, strict=False)
        json.dumps(value, ensure_ascii=False).encode()
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    return value
