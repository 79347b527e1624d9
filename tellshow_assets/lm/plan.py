"""What asking a model would take, without loading it or sending anything."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from tellshow_assets.lm.engine import Request
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel

CHARACTERS_A_TOKEN = 4
USUAL_ANSWER = 200  # tokens; the paper's retellings have 105 to 170 words
QUESTION_SHARE = 0.15  # of a prompt: what is left to read once its passage has been
USUAL_SECONDS = 4  # for a server's answer


@dataclass(frozen=True)
class Plan:
    stored: int
    new: int = 0
    words_sent: int = 0
    prompt_tokens: float = 0
    completion_tokens: float = 0
    cost: float = 0
    seconds: float | None = 0
    is_timed: bool = True  # by an earlier run, and not guessed


def estimate(reteller: Reteller, requests: Iterable[Request], *, passages_are_read: bool = False) -> Plan:
    """`passages_are_read` says that an earlier prompt opens with the same words, up to the passage's end."""
    distinct = {request.key: request for request in requests}
    stored = {key: answer for key, request in distinct.items() if (answer := reteller.stored(request))}
    new = [request for key, request in distinct.items() if key not in stored]
    if not new:
        return Plan(len(stored))
    lengths = [answer.completion_tokens for answer in stored.values() if answer.completion_tokens]
    written = len(new) * (fmean(lengths) if lengths else min(new[0].max_tokens, USUAL_ANSWER))
    read = sum(len(request.system + request.user) for request in new) / CHARACTERS_A_TOKEN
    timed = reteller.seconds_each(new[0])
    guessed = _guess_seconds(reteller.lm, len(new), read * (QUESTION_SHARE if passages_are_read else 1), written)
    return Plan(
        stored=len(stored),
        new=len(new),
        words_sent=sum(len(request.user.split()) for request in new),
        prompt_tokens=read,
        completion_tokens=written,
        cost=reteller.lm.cost(read, written),
        seconds=timed * len(new) if timed else guessed,
        is_timed=bool(timed),
    )


def _guess_seconds(lm: LanguageModel, requests: int, read: float, written: float) -> float | None:
    """Until a run has been timed. The local rates are the default model's on two cores (docs/benchmarks.md)."""
    if lm.backend == "openai":
        return requests * USUAL_SECONDS / lm.concurrency
    if lm.backend == "local" and lm.parameters and not lm.ray_address:
        return (read / 1800 + written / 500) * lm.parameters / 360e6
    return None
