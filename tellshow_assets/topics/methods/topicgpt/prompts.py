"""The two prompts. All that passages share comes first, so that an engine reads it only once."""

from collections.abc import Sequence

from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.topics.methods.topicgpt.settings import Example, TopicGpt

_SUGGEST = (
    "We are collecting the broad themes of works of literature. A topic is an abstract idea in one to three words, "
    "and never a name.\n\nTopics so far:\n{topics}\n\n{examples}Passage:\n{passage}\n\n"
)
SUGGEST_ONE = Prompt(
    template=f"{_SUGGEST}What is the main theme of this passage? Use a topic from the list if one fits, or else "
    "name a new one. Write only that one topic.",
    start="In one word, the main theme is",
    max_tokens=10,
)
SUGGEST_SEVERAL = Prompt(
    template=f"{_SUGGEST}What are the themes of this passage? Use topics from the list where they fit, or else name "
    "new ones. Write only the topics, one a line.",
    start="In one word each, the main themes are",
    max_tokens=24,
)
ASSIGN = Prompt(
    template="These are the topics of a collection of literature:\n{topics}\n\n{examples}Passage:\n{passage}\n\n"
    "Which topics from the list does this passage explore? Copy up to three of them, the most prominent first, "
    "one a line, and write nothing else.",
    start="1.",
    max_tokens=24,
)
# Given a list to write, a small model strays from the pool or copies its start. It can pick one topic.
ASSIGN_ONE = ASSIGN.model_copy(update={"start": SUGGEST_ONE.start, "max_tokens": 16})


def suggest_prompt(settings: TopicGpt, pool: Sequence[str]) -> Prompt:
    prompt = settings.suggest_prompt or (SUGGEST_SEVERAL if settings.several else SUGGEST_ONE)
    return _filled(prompt, pool, settings.examples, None if settings.several else 1)


def assign_prompt(settings: TopicGpt, pool: Sequence[str], *, small: bool = False) -> Prompt:
    return _filled(settings.assign_prompt or (ASSIGN_ONE if small else ASSIGN), pool, settings.examples, None)


def _filled(prompt: Prompt, pool: Sequence[str], examples: Sequence[Example], most: int | None) -> Prompt:
    shown = "".join(
        f"Example:\n{each.passage}\nAnswer:\n" + "\n".join(each.topics[:most]) + "\n\n" for each in examples
    )
    template = prompt.template.replace("{topics}", "\n".join(pool) or "(none yet)").replace("{examples}", shown)
    return prompt.model_copy(update={"template": template})
