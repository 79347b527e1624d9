"""What stages read of the user's, and how its version is found."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tellshow_assets.core.digests import content_digest, digest
from tellshow_assets.pipeline.study import Study


@dataclass(frozen=True)
class Source:
    """Something of the user's that stages read: settings, files or both."""

    name: str  # as the user knows it
    settings: tuple[str, ...] = ()  # such as "topics.k", or "concept.yes" for that of every concept
    files: Callable[[Study], Mapping[str, Path]] = field(
        default=lambda study: {}, compare=False
    )  # by name in the study
    value: Callable[[Study], object] = field(default=lambda study: None, compare=False)  # what else it stands for
    is_file: bool = False  # or else it is a part of study.toml

    @classmethod
    def setting(cls, path: str) -> Source:
        return cls(path, (path,))

    def __str__(self) -> str:
        return self.name if self.is_file else f"{self.name} in study.toml"

    def version(self, study: Study, files: Mapping[str, Path]) -> str:
        """By content, so that a study that is copied or touched stays up to date."""
        contents = {name: content_digest(path) for name, path in files.items()}
        return digest(repr(only(study.settings, self.settings)), contents, self.value(study))


def only(section: Any, paths: Collection[str]) -> Any:
    """A copy of some settings that lacks all but these."""
    if isinstance(section, list):
        return [only(each, paths) for each in section]
    copy: BaseModel = section.model_copy()
    for name in vars(section):
        inner = [path.partition(".")[2] for path in paths if path.partition(".")[0] == name]
        if not inner:
            del vars(copy)[name]
        elif all(inner):
            vars(copy)[name] = only(getattr(section, name), inner)
    return copy
