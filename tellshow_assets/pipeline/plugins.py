"""Users' own Python files, which add methods, formats, engines or assets. None is ever loaded unless it is named."""

import os
from collections.abc import Sequence
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from tellshow_assets.core.errors import StudyError

VARIABLE = "TELLSHOW_WITH"  # so that Dagster's processes load them too


def load_plugins(named: Sequence[str] | None = None) -> list[ModuleType]:
    """These files, or else those that the environment names."""
    if named:
        os.environ[VARIABLE] = os.pathsep.join(str(Path(name).expanduser().resolve()) for name in named)
    return [_load(name) for name in os.environ.get(VARIABLE, "").split(os.pathsep) if name]


@cache
def _load(path: str) -> ModuleType:
    if not Path(path).is_file():
        raise StudyError(f"{path} is not a file. After --with, name a Python file of your own.")
    module = ModuleType(Path(path).stem)
    module.__file__ = path
    SourceFileLoader(module.__name__, path).exec_module(module)
    return module
