"""The prompts. Summarize, describe and paraphrase follow Lucy et al., section 3.1, in our own words."""

import re
from typing import Any

from pydantic import Field, field_validator, model_validator

from tellshow_assets.core.section import Section

SLOT = re.compile(r"\{passage\}|\[passage\]", re.IGNORECASE)


class Prompt(Section):
    template: str = Field(description="The user message, with {passage} or [PASSAGE] where the passage goes.")
    system: str = Field("You are a careful reader. Do what the message asks.", description="The system message.")
    start: str = Field("", description="Words to start the model's answer with.")
    max_tokens: int = Field(1024, ge=1, description="The most new tokens.")

    @model_validator(mode="before")
    @classmethod
    def _from_template(cls, given: Any) -> Any:
        return {"template": given} if isinstance(given, str) else given

    @field_validator("template")
    @classmethod
    def _needs_slot(cls, template: str) -> str:
        if not SLOT.search(template):
            raise ValueError("it needs {passage} where the passage goes")
        return SLOT.sub("{passage}", template)

    def fill(self, passage: str) -> str:
        # "<|" opens the tokens that end a turn in a chat, which a book must not be able to write.
        return self.template.replace("{passage}", passage.replace("<|", "< |"))

    def in_language(self, name: str) -> Prompt:
        return self.model_copy(update={"template": f"{self.template}\n\nWrite your answer in {name}."})

    def without_start(self) -> Prompt:
        """For a model whose answer we can't start. It gets full room, since it may reason before it answers."""
        if not self.start:
            return self
        return Prompt(template=f"{self.template} Answer in one or two sentences.", system=self.system)


def _retell(verb: str) -> Prompt:
    return Prompt(
        template=f"A scholar of literature is studying what happens in stories. For that reader, {verb} the "
        "excerpt below in a single paragraph. Keep to the excerpt itself, and name neither the book nor its "
        "author.\n\nExcerpt:\n{passage}"
    )


def _ask(question: str, start: str, max_tokens: int) -> Prompt:
    """A small model tends to copy what it is asked to summarize. Asked last, and with its answer begun, it tells."""
    return Prompt(template=f"Passage:\n{{passage}}\n\n{question}", start=start, max_tokens=max_tokens)


# Too slight alone, but `showtell` gains from pooling them with `theme`.
WITH_THEME = {
    "idea": _ask(
        "What general idea about life does this passage express? Use no names.",
        "The passage expresses the idea that",
        32,
    ),
    "subject": _ask(
        "Which one broad subject is this passage most concerned with? Use no names.",
        "The broad subject of the passage is",
        16,
    ),
    "stakes": _ask(
        "What emotions and values are at stake in this passage? Use no names.", "At stake in the passage are", 20
    ),
}
BUILT_IN = {
    "summarize": _retell("summarize"),
    "describe": _retell("describe"),
    "paraphrase": _retell("paraphrase"),
    # The three lenses are Schröter and Du's theme, sujet and fabula.
    "theme": _ask(
        "What abstract themes does this passage explore? Say it in plain prose, and use no names.",
        "The passage explores the themes of",
        40,
    ),
    "setting": _ask(
        "In what kind of place and surroundings is this passage set? Say it in plain prose, and name no characters.",
        "The passage is set in",
        32,
    ),
    "plot": _ask(
        "What kind of event happens in this passage? Say it in general terms, and use no names.",
        "The main event of the passage is that someone",
        32,
    ),
    **WITH_THEME,
}
