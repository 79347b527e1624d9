"""The one batch interface that every language model sits behind."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, Protocol

from tellshow_assets.core.errors import StudyError

NO_SYSTEM_ROLE = "The system message was dropped, since the model has no such role."

# An "error" may pass by itself, so it is never stored.
Finish = Literal["stop", "length", "refused", "too_long", "prompt_cut", "error"]
Render = Callable[[list[dict[str, str]]], str]  # a model's chat template


@dataclass(frozen=True)
class Request:
    key: str
    system: str
    user: str
    start: str
    max_tokens: int
    seed: int
    temperature: float | None = None  # None: the model's own default
    top_p: float | None = None

    def messages(self, *, system: bool = True) -> list[dict[str, str]]:
        user = [{"role": "user", "content": self.user}]
        return [{"role": "system", "content": self.system}, *user] if system and self.system else user

    def sampling(self) -> dict[str, float]:
        """The sampling settings that this request sets."""
        chosen = {"temperature": self.temperature, "top_p": self.top_p}
        return {"max_tokens": self.max_tokens, "seed": self.seed} | {
            name: value for name, value in chosen.items() if value is not None
        }


@dataclass(frozen=True)
class Answer:
    key: str
    finish_reason: Finish
    text: str = ""  # with the request's start
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    sampling: dict[str, float] = field(default_factory=dict)
    revision: str | None = None  # as a server reports it
    note: str | None = None


class EngineDiedError(Exception):
    """An engine's own process is gone, so its worker must be started again."""


class Engine(Protocol):
    @property
    def slots(self) -> int:
        """How many requests it should have in hand at once."""

    def exchange(self, requests: list[Request]) -> list[Answer]:
        """Take more requests, work for a moment, and give the answers that are ready, if any."""

    def close(self) -> None: ...


def generate(engine: Engine, requests: Iterable[Request]) -> Iterator[Answer]:
    """Yield each answer as it finishes. Its slot is refilled at once, so the engine never runs dry."""
    waiting, in_hand = iter(requests), 0
    while (more := list(islice(waiting, max(engine.slots - in_hand, 0)))) or in_hand:
        answers = engine.exchange(more)
        in_hand += len(more) - len(answers)
        yield from answers


def chat_text(request: Request, render: Render, *, has_system_role: bool) -> tuple[str, str | None]:
    """The text that a model's chat template makes of a request, and a note if that took a change."""
    try:
        text = render(request.messages(system=has_system_role))
    except Exception as error:  # a template raises what it likes
        raise StudyError("The model's chat template can't be applied. Try another version of the model.") from error
    if text.rstrip().endswith("<think>"):  # reasoning that met the token limit would pass for an answer
        text += "\n</think>\n\n"
    return text + request.start, NO_SYSTEM_ROLE if request.system and not has_system_role else None


def takes_system_role(render: Render) -> bool:
    """A template without one raises, or leaves the message out, or OpenVINO joins it to the user's."""
    try:
        text = render([{"role": "system", "content": "First."}, {"role": "user", "content": "Second."}])
    except Exception:  # a template raises what it likes; any other fault recurs with the first request
        return False
    return "First." in text and text != render([{"role": "user", "content": "First.\nSecond."}])
