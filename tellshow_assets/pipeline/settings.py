"""What study.toml may say. Each package declares its own sections, whose descriptions become docs/settings.md."""

from typing import Self
from zoneinfo import available_timezones

from pydantic import Field, field_validator, model_validator

from tellshow_assets.core.section import Name, Section
from tellshow_assets.corpus.settings import Corpus
from tellshow_assets.labels.settings import Labels
from tellshow_assets.lm.settings import LanguageModel, Retell
from tellshow_assets.report.settings import Report
from tellshow_assets.topics.methods.topicgpt.settings import TopicGpt
from tellshow_assets.topics.registry import METHODS
from tellshow_assets.topics.settings import Lda, Showtell, Topics, Vocabulary
from tellshow_assets.trends.settings import Questions
from tellshow_assets.validation.settings import Concept, Validation


class Refresh(Section):
    cron: str | None = Field(None, description='When to refresh the study, as a cron line: "0 3 * * *" is 3 a.m.')
    timezone: str | None = Field(None, description='Such as "Europe/Berlin". Unset: this machine\'s.')
    watch: bool = Field(False, description="Also refresh whenever the study's files change.")

    @field_validator("timezone")
    @classmethod
    def _is_timezone(cls, name: str) -> str:
        if name not in available_timezones():
            raise ValueError(f'{name!r} is not a time zone, such as "Europe/Berlin"')
        return name


class Settings(Section):
    corpus: Corpus = Field(default_factory=Corpus)
    lm: dict[Name, LanguageModel] = Field({})
    labels: Labels = Field(default_factory=Labels)
    retell: Retell = Field(default_factory=Retell)
    vocabulary: Vocabulary = Field(default_factory=Vocabulary)
    lda: Lda = Field(default_factory=Lda)
    topics: Topics = Field(default_factory=Topics)
    showtell: Showtell = Field(default_factory=Showtell)
    topicgpt: TopicGpt = Field(default_factory=TopicGpt)
    validation: Validation = Field(default_factory=Validation)
    concept: list[Concept] = Field([])
    question: Questions = Field([])
    report: Report = Field(default_factory=Report)
    refresh: Refresh = Field(default_factory=Refresh)

    @model_validator(mode="after")
    def _methods_exist(self) -> Self:
        if unknown := [name for name in self.topics.methods if name not in METHODS]:
            known = ", ".join(METHODS)
            raise ValueError(f"topics.methods: {unknown[0]!r} is no method. Use {known}, or add your own with --with")
        return self

    @model_validator(mode="after")
    def _servers_are_told_apart(self) -> Self:
        addresses: dict[tuple[str, str | None], str] = {}
        for name, lm in self.lm.items():
            if lm.backend == "openai" and addresses.setdefault((lm.model, lm.revision), lm.base_url) != lm.base_url:
                raise ValueError(
                    f"[lm.{name}] names the same model as another server, so they would share their retellings. "
                    "Give each its own `revision`"
                )
        return self
