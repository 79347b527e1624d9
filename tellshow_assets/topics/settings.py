"""The [vocabulary], [lda] and [topics] sections of study.toml."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tellshow_assets.core.section import Language, Section, listed
from tellshow_assets.topics.wordlists import word_list


class Vocabulary(Section):
    preset: Literal["paper"] | None = Field(
        None, description='"paper" gives the filters of Lucy et al. A setting beside it still wins.'
    )
    pipeline: str = Field("en_core_web_sm", description="The spaCy pipeline for English: a name or a folder.")
    pipelines: dict[Language, str] = Field(
        {}, description="The same for other languages, by code. German has de_core_news_sm unless set."
    )
    names: Literal["book", "passage", "keep"] = Field(
        "book",
        description='"book" pools names by book; "passage" removes only the persons tagged in each text; '
        '"keep" removes none.',
    )
    keep: Annotated[list[str], BeforeValidator(listed)] = Field(
        [],
        description="Words that are never removed as names or stop words, beside God, Christ and their like.",
    )
    keep_places: bool = Field(False, description="Keep place names, which carry a story's setting.")
    standard_stop_words: bool = Field(True, description="Remove function words and the model's boilerplate.")
    stop_words: Annotated[list[str], BeforeValidator(listed)] = Field([], description="More words to remove.")
    min_length: int = Field(3, ge=1, description="Remove words with fewer letters.")
    min_documents: int | None = Field(
        None, ge=1, description="Remove words that fewer texts have. Unset: 2 to 5, by the number of texts."
    )
    max_share: float = Field(1.0, gt=0, le=1, description="Remove words that a greater share of texts have.")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("preset") != "paper":
            return given
        paper = {"pipeline": "en_core_web_trf", "names": "passage", "standard_stop_words": False}
        return paper | {"min_length": 3, "min_documents": 5, "max_share": 0.25} | given

    @property
    def kept(self) -> frozenset[str]:
        """The words that are never taken for names."""
        return word_list("keep") | {word for entry in self.keep for word in entry.lower().split()}

    def pipeline_for(self, language: str) -> str | None:
        return ({"en": self.pipeline, "de": "de_core_news_sm"} | self.pipelines).get(language)


class Lda(Section):
    preset: Literal["schroeter_du"] | None = Field(
        None, description='"schroeter_du" turns on lemmas, chunks of 1,000 words and optimised priors.'
    )
    lemmas: bool = Field(False, description="Model the lemmas of nouns, verbs, adjectives and adverbs only.")
    chunk_words: int | None = Field(
        None, ge=20, description="Model runs of passages of about this many words. They inherit its topics."
    )
    optimize_priors: bool = Field(False, description="Learn each topic's prior, instead of a fixed 5/k.")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("preset") != "schroeter_du":
            return given
        return {"lemmas": True, "chunk_words": 1000, "optimize_priors": True} | given


class Showtell(Section):
    model: str = Field(
        "Xenova/all-MiniLM-L6-v2",
        description="A mean-pooled sentence embedding model in ONNX: a Hugging Face repository or a folder.",
    )
    languages: Annotated[list[Language], BeforeValidator(listed)] | None = Field(
        None, description="The languages that it reads. Unset: all if its name has `multilingual` in it, else English."
    )

    def reads(self, language: str) -> bool:
        if self.languages is not None:
            return language in self.languages
        return language == "en" or "multilingual" in self.model.lower()


class Topics(Section):
    methods: Annotated[list[str], BeforeValidator(listed)] = Field(
        ["showtell", "retell", "lda"],
        min_length=1,
        description="showtell, retell, lda, topicgpt or your own. The first leads.",
    )
    k: Annotated[list[Annotated[int, Field(ge=2, le=2000)] | Literal["topicgpt"]], BeforeValidator(listed)] | None = (
        Field(
            None,
            min_length=1,
            description='The numbers of topics. Unset: √(texts / 2), between 3 and 50. Or "topicgpt", for its own k.',
        )
    )
    seeds: int = Field(3, ge=1, le=100, description="How many models to fit for each k, with seeds from 1.")
    iterations: int = Field(1000, ge=1, description="Rounds of Gibbs sampling.")
    seed_words: dict[str, Annotated[list[str], BeforeValidator(listed), Field(min_length=1)]] = Field(
        {}, description='Topics to start from your own words, by label: { Grief = ["grief", "mourning"] }.'
    )
    place_only: Annotated[list[str], BeforeValidator(listed)] = Field(
        [], description='Files, such as "new/*", that are placed in the models without changing them.'
    )

    @model_validator(mode="after")
    def _k_has_a_source(self) -> Self:
        if "topicgpt" in (self.k or []) and "topicgpt" not in self.methods:
            raise ValueError('k = "topicgpt" needs "topicgpt" among the methods')
        if any(isinstance(k, int) and k < len(self.seed_words) for k in self.k or []):
            raise ValueError(f"`k` must be at least {len(self.seed_words)}, the number of topics with seed words")
        return self
