"""index.html and its folders. Each is named for its content, so a page can never load another run's data."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from tellshow_assets.core.digests import digest, place_digest
from tellshow_assets.core.folders import files_under, set_aside

PAGE, FOLDER = "index.html", "index_files"
GENERATOR = '<meta name="generator" content="tellshow">'
_SEAL = "\n<!-- tellshow "  # and a fingerprint of all before it, which shows whether someone has edited the page
_OURS = re.compile(r"[a-z]+-[0-9a-f]{16}(\.draft)?")
File = tuple[str, str]  # its name and its text
Rows = list[dict[str, Any]]


class Files:
    def __init__(self, report: Path) -> None:
        self._root = report / FOLDER
        self._used: set[str] = set()
        report.mkdir(parents=True, exist_ok=True)
        self._place = place_digest(report)  # so that no script that came with someone else's study is used again

    def add(self, kind: str, identity: object, make: Callable[[], Iterable[File]]) -> str:
        """The address of a folder of files, which are only made if the last report had others."""
        folder = self._root / f"{kind}-{digest(identity, self._place)[:16]}"
        if not folder.is_dir():
            draft = folder.with_suffix(".draft")
            draft.mkdir(parents=True, exist_ok=True)
            for name, text in make():
                (draft / name).write_text(text, encoding="utf-8-sig")  # the mark overrules a web server's guess
            draft.rename(folder)
        self._used.add(folder.name)
        return f"{FOLDER}/{folder.name}"

    def remove_others(self) -> None:
        for folder in self._root.iterdir():
            if _OURS.fullmatch(folder.name) and folder.name not in self._used:
                _remove(folder)

    def put_page(self, page: str) -> None:
        path = self._root.with_name(PAGE)
        draft = path.with_name(f".{PAGE}.draft")
        draft.write_text(_sealed(page), encoding="utf-8", newline="")
        if path.exists() and not is_our_page(path):
            set_aside(path)
        draft.replace(path)


def is_our_page(path: Path) -> bool:
    """Whether it is a report's page as we wrote it. Those of earlier versions have no seal to tell by."""
    text = path.read_text(encoding="utf-8", errors="replace")
    page, seal, _ = text.rpartition(_SEAL)
    return text == _sealed(page) if seal else GENERATOR in text


def _sealed(page: str) -> str:
    page = re.sub(r"\r\n?", "\n", page)  # as it will be read
    return f"{page}{_SEAL}{digest(page)} -->\n"


def _remove(folder: Path) -> None:
    """Someone's own files in it move up, beside the page."""
    for path in files_under(folder).values():
        if path.suffix != ".js" and path.name not in ("report.css", "NOTICE.txt"):
            set_aside(path, folder.parents[1])
    shutil.rmtree(folder.replace(folder.with_suffix(".draft")))  # so that no half of it is used again


def data_file(name: str, data: object) -> File:
    """A script, since a page that is opened as a file may not fetch. static/data.js loads it."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    quoted = text.replace("\\", "\\\\").replace("'", "\\'")  # a browser parses JSON faster than a script
    return f"{name}.js", f"document.currentScript.data = JSON.parse('{quoted}');\n"


def records(frame: pd.DataFrame) -> Rows:
    return json.loads(frame.to_json(orient="records", double_precision=6))


def columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """For long tables, whose records would be slow to load."""
    return {name: json.loads(cells.to_json(orient="values", double_precision=6)) for name, cells in frame.items()}
