"""A study: its folder, and its validated study.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from tellshow_assets.errors import StudyError
from tellshow_assets.folders import RESULTS, study_folder
from tellshow_assets.settings import Settings


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings

    @property
    def private(self) -> Path:
        return self.folder / ".tellshow"

    @property
    def results(self) -> Path:
        return self.folder / RESULTS

    @property
    def named_files(self) -> list[Path]:
        """The tables that study.toml names, which are no books even if they lie among them."""
        imported = [lm.file for lm in self.settings.lm.values() if lm.backend == "import" and lm.file]
        return [self.folder / name for name in [*imported, *(self.settings.corpus.metadata or [])]]


def load_study(named: str | Path | None = None) -> Study:
    folder = study_folder(named)
    if not folder.is_dir():
        raise StudyError(f"{folder} is not a folder. Name a study's folder, or start one with `tellshow init`.")
    path = folder / "study.toml"
    return Study(folder, _read_settings(path) if path.exists() else Settings())


def _read_settings(path: Path) -> Settings:
    from charset_normalizer import from_bytes

    text = str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise StudyError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in name = "text", '
            "and a path needs forward slashes."
        ) from error
    except ValidationError as error:
        raise StudyError(f"{path} has a mistake. {_explain(error)}") from error


def _explain(error: ValidationError) -> str:
    mistakes: dict[str, list[str]] = {}
    for mistake in error.errors():
        # A setting that takes several types is reported once for each, under the type's name.
        path = [str(part) for part in mistake["loc"] if isinstance(part, str) and not _is_type(part)]
        message = mistake["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        given = "" if mistake["type"] in {"value_error", "missing"} else f" = {mistake['input']!r}"
        mistakes.setdefault(".".join(path) + given, []).append(message)
    lines = (f"{place}{': ' if place else ''}{', or '.join(messages)}" for place, messages in mistakes.items())
    return " ".join(line if line.endswith("?") else f"{line}." for line in lines)


def _is_type(part: str) -> bool:
    return "[" in part or part.startswith("constrained-")
