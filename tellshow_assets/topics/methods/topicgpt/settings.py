"""The [topicgpt] section of study.toml."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tellshow_assets.core.section import Section, listed
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.topics.methods.topicgpt.parse import MAX_WORDS, parse


def _label(text: str) -> str:
    if parse(text).labels != [text]:
        raise ValueError(f"{text!r} should be a label of up to {MAX_WORDS} words, with no punctuation but & / - and '")
    return text


def _shows_pool(prompt: Prompt) -> Prompt:
    if "{topics}" not in prompt.template:
        raise ValueError("it needs {topics} where the pool of topics goes")
    return prompt


Labels = Annotated[list[Annotated[str, AfterValidator(_label)]], BeforeValidator(listed)]
PoolPrompt = Annotated[Prompt, AfterValidator(_shows_pool)]


class Example(Section):
    passage: str = Field(min_length=1, description="A short text.")
    topics: Labels = Field(min_length=1, description="Its topics, the most prominent first.")


class TopicGpt(Section):
    sample: int = Field(200, ge=0, description="How many passages the pool of topics is grown over.")
    several: bool = Field(False, description="Let a passage suggest several topics for the pool, instead of one.")
    topics: Labels = Field([], description="Topics to start the pool with. They always stay in it.")
    max_topics: int = Field(
        100, ge=2, le=1000, description="The size of the pool. Beyond it, the least often suggested topics drop out."
    )
    examples: list[Example] = Field([], description="Worked examples, each a table of `passage` and `topics`.")
    suggest_prompt: PoolPrompt | None = Field(
        None, description="Your own prompt for growing the pool, with {topics}, {passage} and perhaps {examples}."
    )
    assign_prompt: PoolPrompt | None = Field(None, description="Your own prompt for assigning topics, likewise.")

    @model_validator(mode="after")
    def _has_a_pool(self) -> Self:
        if not (self.sample or self.topics):
            raise ValueError("with `sample = 0` nothing is suggested, so list the pool in `topics`")
        if len(self.topics) > self.max_topics:
            raise ValueError("there are more `topics` than `max_topics` allows. Raise it")
        for prompt in (self.suggest_prompt, self.assign_prompt):
            if self.examples and prompt and "{examples}" not in prompt.template:
                raise ValueError("your own prompt needs {examples} where the `examples` go")
        return self
