"""The passages that Lucy et al. (2025) released, which are known only by their ends and their length."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tellshow_assets.core.decoding import load_json
from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.files import decode, load
from tellshow_assets.labels.quote import Quote, tidy, tidy_tags
from tellshow_assets.sheets import Problem

_LENGTH = re.compile(r"[1-9][0-9]{0,5}(?:\.0)?")
_SHAPE = "passage_start and passage_end as text, passage_len as a number, and tags or themes by source"


def read_released(path: Path, name: str, encoding: str | None = None) -> tuple[list[Quote], list[Problem]]:
    """One quote for each passage and source."""
    try:
        passages = load_json(decode(load(path), encoding))
    except ValueError as error:
        raise UnreadableError(f"This isn't valid JSON ({error}). With one quote a line, name it .jsonl.") from error
    if not (isinstance(passages, dict) and any(isinstance(each, dict) for each in passages.values())):
        raise UnreadableError(f"A .json file must be keyed by passage id, each with {_SHAPE}. Save quotes as a table.")
    quotes, problems = [], []
    for key, passage in passages.items():
        found = list(_quotes(passage, name)) if _is_passage(passage) else []
        quotes += found
        if not found:
            problems.append(Problem(name, None, f"Passage {key} needs {_SHAPE}."))
    return quotes, problems


def _is_passage(passage: Any) -> bool:
    return (
        isinstance(passage, dict)
        and all(isinstance(end := passage.get(key), str) and end.strip() for key in ("passage_start", "passage_end"))
        and bool(_LENGTH.fullmatch(str(passage.get("passage_len"))))
        and all(isinstance(passage.get(key) or {}, dict) for key in ("tags", "themes"))
    )


def _quotes(passage: dict[str, Any], name: str) -> Iterator[Quote]:
    tags, themes = passage.get("tags") or {}, passage.get("themes") or {}
    opening, closing = tidy(passage["passage_start"]), tidy(passage["passage_end"])
    for source in tags | themes:
        own_tags, own_themes = _listed(tags.get(source)), _listed(themes.get(source))
        if own_tags or own_themes:
            length = int(float(passage["passage_len"]))
            yield Quote(opening, None, None, own_tags, source.lower(), name, None, closing, length, own_themes)


def _listed(given: object) -> tuple[str, ...]:
    return tidy_tags(str(each) for each in (given if isinstance(given, list | dict) else [given]) if each)
