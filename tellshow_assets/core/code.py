"""Fingerprints of our own code, so that an upgrade computes again only what it could have changed."""

import inspect
import marshal
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tellshow_assets.core.digests import digest, file_digest
from tellshow_assets.core.folders import PACKAGE

# Parsing every module would take a third of a second at each start. A test holds this against a real parser.
_IMPORT = re.compile(r"^ *from tellshow_assets([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DATA = {".txt", ".csv", ".html", ".js", ".css"}


@cache
def code_digest(code: Callable[..., Any], without: Collection[str] = ()) -> str:
    """Of the file that has a function or class, and of all of our modules that it imports, directly or not.

    `without` names modules, by their paths in the package, that are neither counted nor followed.
    """
    path = Path(inspect.getfile(code)).resolve()
    if not path.is_file():  # as in a notebook
        return digest(marshal.dumps(getattr(code, "__code__", None)).hex())
    modules = imported_modules(path, without) if path.is_relative_to(PACKAGE) else {path}
    return digest([_module_digest(module) for module in sorted(modules)])


def imported_modules(start: Path, without: Collection[str] = ()) -> set[Path]:
    left_out = {PACKAGE / name for name in without}
    found, waiting = {start}, [start]
    while waiting:
        new = _imports(waiting.pop()) - found - left_out
        found |= new
        waiting += new
    return found


@cache
def _imports(module: Path) -> set[Path]:
    statements = _IMPORT.findall(module.read_text("utf-8"))
    return {path for package, names in statements for path in _files(package, re.findall(r"\w+", names))}


def _files(module: str, names: list[str]) -> Iterator[Path]:
    """What `from MODULE import NAMES` brings in. A package counts whole, since it may load its parts by name."""
    path = PACKAGE.joinpath(*module.split("."))
    if not path.is_dir():
        yield path.with_suffix(".py")
        return
    for name in names:
        if (path / f"{name}.py").exists():
            yield path / f"{name}.py"
        elif (path / name).is_dir():
            yield from (path / name).glob("*.py")
        elif path != PACKAGE:
            yield from path.glob("*.py")


@cache
def _module_digest(module: Path) -> str:
    """With the word lists, templates and scripts of its package."""
    data = _data_digest(module.parent) if module.is_relative_to(PACKAGE) else None
    return digest(file_digest(module), data)


@cache
def _data_digest(package: Path) -> str:
    paths = [*package.glob("*"), *package.glob("*/*")]
    own = (path for path in paths if path.parent == package or not (path.parent / "__init__.py").exists())
    return digest([file_digest(path) for path in sorted(own) if path.suffix in _DATA])
