"""The [lm.NAME] and [retell] sections of study.toml."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator, model_validator

from tellshow_assets.core.digests import digest
from tellshow_assets.core.section import Language, Name, Section, listed
from tellshow_assets.lm.prompts import BUILT_IN, SLOT, Prompt
from tellshow_assets.lm.registry import BACKENDS, IMPORT

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
OPENAI = "https://api.openai.com/v1"
SMALL = 2e9  # parameters

# The settings that only some backends have.
_BACKENDS_OF = {
    ("base_url", "api_key_env", "concurrency", "timeout", "retries"): ("openai",),
    ("input_price", "output_price", "spending_cap"): ("openai",),
    ("gpus", "context", "gpu_memory_utilization", "enforce_eager"): ("vllm",),
    ("ray_address",): ("local", "vllm"),
    ("file",): ("local", "import"),
}


class LanguageModel(Section):
    backend: str = Field(
        "local",
        description="local (this machine's processor), vllm (its GPUs), openai (a server), import, or your own.",
    )
    model: str = Field(
        DEFAULT_MODEL, min_length=1, description="A Hugging Face repository, a file or folder, or a server's model."
    )
    revision: str | None = Field(
        None,
        description="A repository's commit, branch or tag; unset, the study keeps the commit that it first used. "
        "For a server: any text, to be changed when the model behind the name changes.",
    )
    file: str | None = Field(
        None, description="local: which GGUF file of a repository (unset: its Q8_0). import: the table."
    )
    languages: Annotated[list[Language], BeforeValidator(listed)] | None = Field(
        None, description="The languages that it reads. Unset: English for SmolLM, and all for other models."
    )
    temperature: float | None = Field(None, ge=0, le=2, description="Unset: the model's own default.")
    top_p: float | None = Field(None, gt=0, le=1, description="Unset: the model's own default.")
    max_tokens: int | None = Field(None, ge=1, description="The most new tokens. Unset: the prompt's own limit.")
    seed: int = Field(0, description="Each passage's seed is drawn from this and the passage.")

    base_url: str = Field(OPENAI, description="openai: the server's address, usually ending in /v1.")
    api_key_env: str | None = Field(
        None,
        description="openai: the environment variable that holds the key. "
        "Unset: OPENAI_API_KEY for OpenAI, and no key for other servers.",
    )
    concurrency: int = Field(16, ge=1, le=1000, description="openai: requests in flight.")
    timeout: float = Field(300, gt=0, description="openai: seconds to wait for an answer.")
    retries: int = Field(5, ge=0, le=100, description="openai: further tries of a request within a run.")
    input_price: float | None = Field(None, ge=0, description="openai: the price of a million tokens read.")
    output_price: float | None = Field(None, ge=0, description="openai: the price of a million tokens written.")
    spending_cap: float | None = Field(
        None, ge=0, description="openai: the most that this study may spend on the model, over all its runs."
    )

    gpus: int | None = Field(None, ge=1, description="vllm: cards for each copy of the model. Unset: as it needs.")
    context: int = Field(4096, ge=256, description="vllm: the most tokens in a prompt and its answer.")
    gpu_memory_utilization: float = Field(0.9, gt=0, le=1, description="vllm: the share of a card to use.")
    enforce_eager: bool = Field(False, description="vllm: skip compiling, to start sooner and run slower.")
    ray_address: str | None = Field(None, description='local, vllm: a Ray cluster\'s head, as "host:6379".')

    @field_validator("backend")
    @classmethod
    def _is_registered(cls, name: str) -> str:
        if name not in (known := [*BACKENDS, IMPORT]):
            raise ValueError(f"{name!r} is not a backend. Use {', '.join(known)}, or add it with `register_engine`")
        return name

    @field_validator("base_url")
    @classmethod
    def _is_plain_address(cls, text: str) -> str:
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%-]*)?", text, re.ASCII) or urlsplit(text).port == 0:
            raise ValueError('it should be like "http://127.0.0.1:8000/v1", with no password or key in it')
        return text

    @field_validator("ray_address")
    @classmethod
    def _is_host_and_port(cls, text: str) -> str:
        if not re.fullmatch(r"[\w.:\[\]-]+:\d{1,5}", text, re.ASCII):
            raise ValueError('it should be the host and port of the cluster\'s head, like "127.0.0.1:6379"')
        return text

    @field_validator("api_key_env")
    @classmethod
    def _is_variable_name(cls, text: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", text):
            raise ValueError("it should be the name of an environment variable, and never the key itself")
        return text

    @model_validator(mode="after")
    def _suits_backend(self) -> Self:
        for names, backends in _BACKENDS_OF.items():
            for name in self.model_fields_set.intersection(names):
                if self.backend not in backends:
                    raise ValueError(f'`{name}` needs backend = "{backends[0]}"')
        needed = "file" if self.backend == IMPORT else "model"
        if not self.has_weights and needed not in self.model_fields_set:
            raise ValueError(f'backend = "{self.backend}" needs `{needed}`')
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both `input_price` and `output_price`")
        if self.spending_cap is not None and self.input_price is None:
            raise ValueError("`spending_cap` needs `input_price` and `output_price`")
        return self

    @property
    def has_weights(self) -> bool:
        """Whether we run the model from its files. Only then can we start its answers."""
        return self.backend in BACKENDS and BACKENDS[self.backend].has_weights

    @property
    def parameters(self) -> float | None:
        """The size that its name gives, if any."""
        size = re.search(r"(?<![\d.])(\d+(?:\.\d+)?)([mb])(?![a-z])", self.model.lower().rsplit("/", 1)[-1])
        return float(size[1]) * {"m": 1e6, "b": 1e9}[size[2]] if size else None

    @property
    def is_small(self) -> bool:
        return self.parameters < SMALL if self.parameters else self.backend == "local"

    @property
    def address(self) -> str | None:
        """Where the passages are sent, if anywhere."""
        return self.base_url if self.backend == "openai" else self.ray_address

    def reads(self, language: str) -> bool:
        if self.languages is not None:
            return language in self.languages
        return language == "en" or "smollm" not in self.model.lower().replace("smollm3", "")

    def cost(self, prompt_tokens: float, completion_tokens: float) -> float:
        return (prompt_tokens * (self.input_price or 0) + completion_tokens * (self.output_price or 0)) / 1e6


class Retell(Section):
    prompts: Annotated[list[str], BeforeValidator(listed)] | None = Field(
        None,
        min_length=1,
        description="summarize, describe, paraphrase, theme, the name of one of `templates`, or a template itself. "
        "Unset: theme for a model under 2 billion parameters, and summarize for others.",
    )
    templates: dict[Name, Prompt] = Field({}, description="Your own prompts by name: a template, or a table.")
    repeats: int = Field(1, ge=1, le=20, description="How often to run each prompt, each time with new seeds.")
    language: Language = Field("en", description="The language that retellings are written in.")
    max_failures: float = Field(
        0.5, ge=0, le=1, description="The share of unusable retellings above which a check fails the run."
    )

    @model_validator(mode="after")
    def _prompts_exist(self) -> Self:
        for entry in self.prompts or []:
            self.prompt(entry)
        return self

    def prompt(self, entry: str) -> tuple[str, Prompt]:
        """An entry of `prompts`, as a name and its wording."""
        known = BUILT_IN | self.templates
        if entry in known:
            return entry, known[entry]
        if SLOT.search(entry):
            prompt = Prompt.model_validate(entry)
            return f"custom_{digest(prompt.template)[:6]}", prompt
        raise ValueError(f"{entry!r} is not a prompt. Use {', '.join(known)}, or a template with {{passage}} in it")
