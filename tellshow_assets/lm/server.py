"""The engine for any OpenAI-compatible server, through the official client."""

import os
import re
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import openai
from anyio.from_thread import start_blocking_portal

from tellshow_assets.errors import StudyError
from tellshow_assets.lm.approval import is_loopback, require_approval
from tellshow_assets.lm.engine import NO_SYSTEM_ROLE, Answer, Finish, Request
from tellshow_assets.lm.settings import OPENAI, LanguageModel

FAILURES_IN_A_ROW = 20  # each after all its retries: the server is down, and the rest would fail too
_FILTERED = re.compile(r"content.?(filter|policy|management)|invalid_prompt|moderation|flagged", re.IGNORECASE)
_TOO_LONG = re.compile(r"context.?(length|size|window)|maximum (model )?length|too (long|many tokens)", re.IGNORECASE)
_NO_SYSTEM = re.compile(r"system.{0,30}(not supported|unsupported)|(support|role).{0,30}system", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|invalid model|model.{0,80}(not found|not exist)", re.IGNORECASE)
_SPENT = "insufficient_quota"


class ServerEngine:
    def __init__(self, lm: LanguageModel) -> None:
        require_approval(lm.base_url)
        self.slots, self._lm, self._key = lm.concurrency, lm, _key(lm)
        self._client = openai.AsyncOpenAI(
            base_url=lm.base_url,
            api_key=self._key or "none",
            timeout=lm.timeout,
            max_retries=lm.retries,
            http_client=openai.DefaultAsyncHttpxClient(
                # Neither a redirect nor a proxy may take the books anywhere but where the user agreed.
                follow_redirects=False,
                trust_env=not is_loopback(lm.base_url),
                event_hooks={"response": [_give_up_on_spent_quota]},
            ),
        )
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._running: set[Future[Answer]] = set()
        self._has_system_role, self._limit_name = True, "max_tokens"
        self._failures: list[Answer] = []

    def exchange(self, requests: list[Request]) -> list[Answer]:
        if len(self._failures) >= FAILURES_IN_A_ROW:
            raise StudyError(
                f"{self._lm.base_url} failed {len(self._failures)} requests in a row: {self._failures[-1].note} "
                "Check that the server is running. The next run goes on from here."
            )
        self._running |= {self._portal.start_task_soon(self._ask, request) for request in requests}
        done = wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done
        # Answers that are paid for go to the store before an error stops the run.
        ready = {future for future in done if not future.exception()} or done
        self._running -= ready
        answers = [future.result() for future in ready]
        for answer in answers:
            self._failures = [*self._failures, answer] if answer.finish_reason == "error" else []
        return answers

    async def _ask(self, request: Request) -> Answer:
        with_system, limit_name = self._has_system_role, self._limit_name
        sampling: dict[str, Any] = request.sampling()
        sampling[limit_name] = sampling.pop("max_tokens")
        try:
            messages: Any = request.messages(system=with_system)
            completion = await self._client.chat.completions.create(model=self._lm.model, messages=messages, **sampling)
        except openai.APIStatusError as error:
            if with_system and _NO_SYSTEM.search(error.message):
                self._has_system_role = False
            elif limit_name == "max_tokens" and (error.code, error.param) == (
                "unsupported_parameter",
                limit_name,
            ):
                self._limit_name = "max_completion_tokens"  # OpenAI's newer models know only this name
            else:
                return Answer(request.key, self._classify(error), note=self._redact(error.message))
            return await self._ask(request)
        except (openai.APIError, ValueError) as error:
            return Answer(request.key, "error", note=self._redact(str(error)))
        answer = _read(request, completion)
        return answer if with_system or answer.note else replace(answer, note=NO_SYSTEM_ROLE)

    def _classify(self, error: openai.APIStatusError) -> Finish:
        """How one passage failed. A fault that every passage would meet stops the run."""
        status, text, lm = error.status_code, error.message, self._lm
        if status in {400, 403} and _FILTERED.search(text):
            return "refused"
        if status in {401, 403}:  # not quoted, since servers echo parts of the key
            raise StudyError(f"{lm.base_url} refused the key (HTTP {status}). Check `api_key_env` and its value.")
        if status == 402 or _SPENT in text:
            raise StudyError(f"The quota at {lm.base_url} is spent. Add credit, and the next run goes on from here.")
        if status == 404 or (status == 400 and _NO_MODEL.search(text)):
            raise StudyError(
                f"{lm.base_url} has no model {lm.model!r}. Check `model`, and that `base_url` ends in /v1. "
                f"It said: {self._redact(text)}"
            )
        if 300 <= status < 400:
            raise StudyError(f"{lm.base_url} redirects to another address. Set `base_url` to that one.")
        return "too_long" if status == 413 or (status in {400, 422} and _TOO_LONG.search(text)) else "error"

    def _redact(self, text: str) -> str:
        return (text.replace(self._key, "[key]") if self._key else text)[:300]

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        self._portal.call(self._client.close)
        self._stack.close()


def _key(lm: LanguageModel) -> str | None:
    variable = lm.api_key_env or ("OPENAI_API_KEY" if lm.base_url.rstrip("/") == OPENAI else None)
    key = os.environ.get(variable, "").strip() if variable else None
    if variable and not key and not is_loopback(lm.base_url):
        raise StudyError(f"{lm.base_url} needs a key. Put it in the environment variable {variable}.")
    if key and not (key.isascii() and key.isprintable()):
        raise StudyError(f"The key in {variable} has a line break or another odd character. Copy it again.")
    return key


async def _give_up_on_spent_quota(response: Any) -> None:
    """A spent quota comes as HTTP 429, which the client would take for throttling and retry."""
    if response.status_code == 429 and _SPENT.encode() in await response.aread():
        response.headers["x-should-retry"] = "false"


def _read(request: Request, completion: Any) -> Answer:
    # The client doesn't validate what it gets, and a proxy may answer 200 with anything.
    choices = getattr(completion, "choices", None)
    if not choices or not choices[0].message or not isinstance(choices[0].message.content, str | None):
        return Answer(request.key, "error", note="The server's reply was not a chat completion.")
    choice, usage = choices[0], completion.usage
    read, written = (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
    finish: Finish = "length" if choice.finish_reason == "length" else "stop"
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        finish = "refused"
    elif choice.finish_reason in {"error", "abort"}:
        finish = "error"
    elif read and read < 0.9 * len(request.user.split()):  # every word takes a token at least
        finish = "prompt_cut"
    text = (choice.message.content or "").encode(errors="replace").decode()  # a cut emoji is no valid text
    return Answer(
        request.key, finish, text, read, written, request.sampling(), completion.model, choice.message.refusal
    )
