"""The engine around a user's function, which takes a batch of requests and gives their texts."""

from collections.abc import Callable, Iterable

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.engine import Answer, Request
from tellshow_assets.lm.settings import LanguageModel

Complete = Callable[[list[Request]], Iterable[str]]


class BatchEngine:
    def __init__(self, open: Callable[[LanguageModel], Complete], batch_size: int, lm: LanguageModel) -> None:
        self.slots, self._name, self._complete = batch_size, lm.backend, open(lm)

    def exchange(self, requests: list[Request]) -> list[Answer]:
        texts = list(self._complete(requests))
        if len(texts) != len(requests) or not all(isinstance(text, str) for text in texts):
            raise StudyError(f"The engine {self._name!r} must give one string for each request, in their order.")
        return [
            Answer(request.key, "stop", text, sampling=request.sampling())
            for request, text in zip(requests, texts, strict=True)
        ]

    def close(self) -> None:
        if hasattr(self._complete, "close"):
            self._complete.close()
