"""The engine for any OpenAI-compatible server, through the official client."""

import os
import re
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import openai
from anyio.from_thread import start_blocking_portal

from tellshow_assets.core.approval import is_loopback, require_approval
from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.engine import NO_SYSTEM_ROLE, Answer, Finish, Request
from tellshow_assets.lm.settings import OPENAI, LanguageModel

_FILTERED = re.compile(r"content.?(filter|policy|management)|invalid_prompt|moderation|flagged", re.IGNORECASE)
_TOO_LONG = re.compile(r"context.?(length|size|window)|maximum (model )?length|too (long|many tokens)", re.IGNORECASE)
_NO_SYSTEM = re.compile(r"system.{0,30}(not |un)supported|not support.{0,30}system|roles must alternate", re.IGNORECASE)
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

    def exchange(self, requests: list[Request]) -> list[Answer]:
        self._running |= {self._portal.start_task_soon(self._ask, request) for request in requests}
        done = wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done
        # Answers that are paid for go to the store before an error stops the run.
        ready = {future for future in done if not future.exception()} or done
        self._running -= ready
        return [future.result() for future in ready]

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
            elif limit_name == "max_tokens" and "max_completion_tokens" in error.message and "support" in error.message:
                self._limit_name = "max_completion_tokens"  # OpenAI's newer models know only this name
            else:
                return Answer(request.key, self._classify(error), note=self._redact(error.message))
            return await self._ask(request)
        except (openai.APIError, ValueError) as error:
            return Answer(request.key, "error", note=self._redact(str(error)))
        try:
            answer = _read(request, completion)
        except AttributeError, LookupError, TypeError, ValueError:  # the client doesn't validate what it gets
            return Answer(request.key, "error", note="The server's reply was not a chat completion.")
        return answer if with_system or answer.note else replace(answer, note=NO_SYSTEM_ROLE)

    def _classify(self, error: openai.APIStatusError) -> Finish:
        """How one passage failed. A fault that every passage would meet stops the run."""
        status, lm = error.status_code, self._lm
        text = f"{error.message} {error.code or ''} {error.type or ''}"  # often only the code tells the cause
        if status in {400, 403} and _FILTERED.search(text):
            return "refused"
        if status in {401, 403}:  # not quoted, since servers echo parts of the key
            raise StudyError(f"{lm.base_url} refused the key (HTTP {status}). Check `api_key_env` and its value.")
        if status == 402 or _SPENT in text:
            raise StudyError(f"The quota at {lm.base_url} is spent. Add credit, and the next run goes on from here.")
        if status == 404 or (status == 400 and _NO_MODEL.search(text)):
            raise StudyError(
                f"{lm.base_url} has no model {lm.model!r}. Check `model`, and that `base_url` ends in /v1. "
                f"It said: {self._redact(error.message)}"
            )
        if 300 <= status < 400:
            raise StudyError(f"{lm.base_url} redirects to another address. Set `base_url` to that one.")
        return "too_long" if status == 413 or (status in {400, 422} and _TOO_LONG.search(text)) else "error"

    def _redact(self, text: str) -> str:
        return _text(text.replace(self._key, "[key]") if self._key else text)[:300]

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
    choice = completion.choices[0]
    counts = (getattr(completion.usage, name, None) for name in ("prompt_tokens", "completion_tokens"))
    read, written = (count if isinstance(count, int) and count >= 0 else None for count in counts)
    finish: Finish = "length" if choice.finish_reason == "length" else "stop"
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        finish = "refused"
    elif choice.finish_reason in {"error", "abort"}:
        finish = "error"
    elif read and read < 0.9 * len(request.user.split()):  # every word takes a token at least
        finish = "prompt_cut"
    text, revision, note = map(_text, (choice.message.content, completion.model, choice.message.refusal))
    return Answer(request.key, finish, text, read, written, request.sampling(), revision or None, note or None)


def _text(value: str | None) -> str:
    return (value or "").encode(errors="replace").decode()  # a cut emoji is no valid text
