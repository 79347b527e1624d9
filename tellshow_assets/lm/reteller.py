"""Asking one language model: nothing is asked twice, and every answer is stored as it comes."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.progress import log, track
from tellshow_assets.core.record import Record
from tellshow_assets.lm.answers import ANSWERS, FAILURES, Bill, as_stored, from_stored
from tellshow_assets.lm.backends import open_engine
from tellshow_assets.lm.engine import Answer, Engine, Request, generate
from tellshow_assets.lm.gpus import Card
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.quality import without_reasoning
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import Weights, pin

TIMED_FROM = 16  # answers; fewer say little about the rate
FAILURES_IN_A_ROW = 20  # each after all its retries: the server is down, and the rest would fail too


class Reteller(ExitStack):
    """The model loads at the first request that the record can't answer, and stays until this is closed."""

    def __init__(
        self, lm: LanguageModel, folder: Path, cache: Cache, record: Record, cards: Sequence[Card] = ()
    ) -> None:
        super().__init__()
        self.lm, self._folder, self._cards = lm, folder, list(cards)
        self._cache, self._record = cache, record

    @cached_property
    def weights(self) -> Weights | None:
        return pin(self.lm, self._folder, self._cache, self._record) if self.lm.has_weights else None

    @cached_property
    def _identity(self) -> str:
        """What the answers depend on. A model may move to another folder, address or cluster and keep them."""
        if self.weights:
            return digest(self.lm.backend, self.weights.revision, self.lm.file)
        return digest(self.lm.backend, self.lm.model, self.lm.revision)

    @cached_property
    def _engine(self) -> Engine:
        log.info(f"Starting {self.lm.model}")
        return self.enter_context(open_engine(self.lm, self.weights, self._cards))

    def request(self, prompt: Prompt, passage: str, repeat: int = 1) -> Request:
        # Every stored retelling is found by this key. A change to it makes users pay for them all again.
        lm = self.lm
        asked = (prompt.system, prompt.fill(passage), prompt.start, lm.max_tokens or prompt.max_tokens)
        seed = int(digest(lm.seed, repeat, passage), 16) % 2**31
        key = digest(self._identity, *asked, seed, lm.temperature, lm.top_p)
        return Request(key, *asked, seed, lm.temperature, lm.top_p)

    def stored(self, request: Request) -> Answer | None:
        stored = self._record.get(ANSWERS, request.key)
        answer = from_stored(stored, request) if stored else None
        if answer and answer.finish_reason == "too_long" and self.lm.backend == "vllm":
            return None if (answer.prompt_tokens or 0) < self.lm.context else answer  # `context` has been raised
        return answer

    def answer(self, requests: Sequence[Request], label: str) -> dict[str, Answer]:
        """An answer for every request, by key."""
        answers = {request.key: stored for request in requests if (stored := self.stored(request))}
        new = {request.key: request for request in requests if request.key not in answers}
        if not new:
            return answers
        engine, started = self._engine, time.monotonic()
        log.info(f"{label}: {len(new):,} new, {len(answers):,} kept from earlier runs")
        # What failed before goes last, and its failing again is no sign that the server is down.
        failed_before, failures = set(self._record.all(FAILURES)), 0
        waiting = deque(sorted(new.values(), key=lambda request: request.key in failed_before))
        for answer in track(self._within_cap(engine, waiting), len(new), label):
            answers[answer.key] = answer
            self._store(answer, new[answer.key], is_retry=answer.key in failed_before)
            failures = failures + (answer.key not in failed_before) if answer.finish_reason == "error" else 0
            if failures == FAILURES_IN_A_ROW:
                raise StudyError(
                    f"{self.lm.address or self.lm.model} failed {failures} requests in a row: {answer.note} "
                    "Check that it is running, and its settings in study.toml. The next run goes on from here."
                )
        if len(new) >= TIMED_FROM:
            for key in {self._rate_key(request) for request in new.values()}:
                self._cache.put("seconds", key, (time.monotonic() - started) / len(new))
        return answers

    def _store(self, answer: Answer, request: Request, is_retry: bool) -> None:
        """A server's empty answer may be a slip, so it gets a second try. A third would only cost money."""
        is_empty = answer.finish_reason in {"stop", "length"} and not without_reasoning(answer.text)
        if answer.finish_reason == "error" or (is_empty and self.lm.backend == "openai" and not is_retry):
            self._record.put(FAILURES, answer.key, True)
        else:
            self._record.put(ANSWERS, answer.key, as_stored(answer, request))

    def seconds_each(self, request: Request) -> float | None:
        """The time that requests like this one took at the last run."""
        return self._cache.get("seconds", self._rate_key(request))

    def _rate_key(self, request: Request) -> str:
        return digest(self._identity, request.max_tokens)

    @property
    def spent(self) -> float:
        """What the study has spent on this model, in the currency of its prices."""
        return self.lm.cost(self._bill.read, self._bill.written)

    @cached_property
    def _bill(self) -> Bill:
        return Bill(self._identity, self._record)

    def _within_cap(self, engine: Engine, waiting: deque[Request]) -> Iterator[Answer]:
        """Send only what the cap would still cover if every answer in flight were as long as it may be."""
        reserved: dict[str, tuple[int, int]] = {}

        def affordable() -> Iterator[Request]:
            while waiting and self._covers([*reserved.values(), _most_tokens(waiting[0])]):
                reserved[waiting[0].key] = _most_tokens(waiting[0])
                yield waiting.popleft()

        while waiting:
            if not self._covers([_most_tokens(waiting[0])]):
                raise StudyError(
                    f"{self.lm.model} has cost this study {self.spent:.4g}, and another passage could pass its "
                    f"`spending_cap` of {self.lm.spending_cap:g}. {len(waiting):,} passages are left. "
                    "Every retelling so far is kept: raise the cap and run again."
                )
            for answer in generate(engine, affordable()):
                self._charge(answer, reserved.pop(answer.key))
                yield answer

    def _covers(self, tokens: list[tuple[int, int]]) -> bool:
        cap = self.lm.spending_cap
        return cap is None or self.spent + sum(self.lm.cost(*pair) for pair in tokens) <= cap

    def _charge(self, answer: Answer, most: tuple[int, int]) -> None:
        if self.lm.backend == "openai" and (answer.prompt_tokens or answer.text):
            # A server that reports no counts is taken to have used all that it could.
            used = (answer.prompt_tokens, answer.completion_tokens or 0) if answer.prompt_tokens else most
            self._bill.add(*used)


def _most_tokens(request: Request) -> tuple[int, int]:
    """Prose takes about four bytes a token, so two is a safe bound."""
    return len((request.system + request.user).encode()) // 2, request.max_tokens
