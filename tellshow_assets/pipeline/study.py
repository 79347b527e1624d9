"""A study: its folder, and its validated study.toml."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tellshow_assets.core.decoding import decode
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.folders import PRIVATE, RECORD, RESULTS, SETTINGS, study_folder
from tellshow_assets.core.record import Record
from tellshow_assets.lm.backends import model_for_this_machine
from tellshow_assets.lm.grid import grid
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.topics.registry import METHODS

DEFAULT_MODEL = ("choices", "language model")  # its kind and key in the record


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    private: Path  # the folder of its stores
    record: Path

    @property
    def cache(self) -> Path:
        return self.private / "cache.sqlite"

    @property
    def results(self) -> Path:
        return self.folder / RESULTS

    def open_record(self) -> Record:
        return Record(self.record, self.private / RECORD)

    @cached_property
    def language_models(self) -> dict[str, LanguageModel]:
        """Those that it names, or else the one that it has used so far, or else one for this machine."""
        return self.settings.lm or self._model_used or model_for_this_machine()[0]

    @cached_property
    def _model_used(self) -> dict[str, LanguageModel]:
        with Record(self.record) as record:  # without its backup, so that reading writes nothing
            used = record.get(*DEFAULT_MODEL) or {}
        return {name: LanguageModel(backend=lm["backend"], model=lm["model"]) for name, lm in used.items()}

    @cached_property
    def cells(self) -> list[Retelling]:
        """Every language model with every prompt and repeat, if a method reads retellings."""
        retells = any(METHODS[name].is_retold for name in self.settings.topics.methods)
        return grid(self.language_models, self.settings.retell) if retells else []

    @property
    def advice(self) -> str | None:
        """On the model that was chosen for this machine."""
        return model_for_this_machine()[1] if self.cells and not (self.settings.lm or self._model_used) else None

    @property
    def named_files(self) -> list[Path]:
        """The files that study.toml names, which are no books even if they lie among them."""
        imported = [lm.file for lm in self.settings.lm.values() if lm.backend == "import" and lm.file]
        features = [name for concept in self.settings.concept for name in concept.files]
        return [self.folder / name for name in [*imported, *features, *(self.settings.corpus.metadata or [])]]


def load_study(named: str | Path | None = None) -> Study:
    folder = study_folder(named)
    path = folder / SETTINGS
    return Study(folder, _read_settings(path) if path.exists() else Settings(), folder / PRIVATE, folder / RECORD)


def _read_settings(path: Path) -> Settings:
    decoded = decode(path.read_bytes())
    if decoded is None:
        raise StudyError(f"{path} is not text. Save it as plain text, in UTF-8.")
    try:
        return checked_settings(tomllib.loads(decoded), str(path))
    except tomllib.TOMLDecodeError as error:
        raise StudyError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in name = "text", a path needs '
            "forward slashes, and each [section] may appear only once."
        ) from error


def checked_settings(given: dict[str, Any], origin: str) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise StudyError(f"{origin} has a mistake. {_explain(error)}") from error


def _explain(error: ValidationError) -> str:
    mistakes: dict[str, list[str]] = {}
    for mistake in error.errors():
        # A setting that takes several types is reported once for each, under the type's name.
        path = [part for part in mistake["loc"] if isinstance(part, str) and not _is_type(part)]
        given = "" if mistake["type"] in {"value_error", "missing", "unknown_setting"} else f" = {mistake['input']!r}"
        mistakes.setdefault(".".join(path) + given, []).append(_message(mistake, path))
    lines = (f"{place}{': ' if place else ''}{', or '.join(messages)}" for place, messages in mistakes.items())
    return " ".join(line if line.endswith(("?", ".")) else f"{line}." for line in lines)


def _message(mistake: ErrorDetails, path: list[str]) -> str:
    """In the terms of study.toml, where pydantic's would be those of Python."""
    match mistake["type"]:
        case "unknown_setting" if homes := _sections_with(key := mistake["ctx"]["key"]):
            return f"`{key}` belongs under {' or '.join(homes)}"
        case "model_type" | "dict_type":
            return f"it should be a section, headed [{'lm.NAME' if path[0] == 'lm' else '.'.join(path)}]"
        case "list_type" if isinstance(mistake["input"], dict):
            return f"head each of these [[{'.'.join(path)}]], in double brackets"
        case "int_type" | "int_parsing" | "int_from_float":
            return "it should be a whole number, with no quotes or separators"
    return mistake["msg"].removeprefix("Value error, ").replace("Input should", "it should")


def _sections_with(key: str) -> list[str]:
    sections = {name: field.annotation for name, field in Settings.model_fields.items()} | {"lm.NAME": LanguageModel}
    return [f"[{name}]" for name, section in sections.items() if key in getattr(section, "model_fields", ())]


def _is_type(part: str) -> bool:
    return "[" in part or part.startswith("constrained-")
