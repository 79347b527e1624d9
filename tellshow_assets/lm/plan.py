"""What retelling would take, without loading a model or sending anything."""

from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.reteller import Reteller

CHARACTERS_A_TOKEN = 4
USUAL_ANSWER = 200  # tokens; the paper's retellings have 105 to 170 words
QUESTION_SHARE = 0.15  # of a prompt: what is left to read once its passage has been
USUAL_SECONDS = 4  # for a server's answer


@dataclass(frozen=True)
class Plan:
    stored: int
    new: int
    words_sent: int
    prompt_tokens: float
    completion_tokens: float
    seconds: float | None
    is_timed: bool  # by an earlier run, and not guessed


def plan(cell: Retelling, reteller: Reteller, passages: pd.DataFrame, earlier: list[Retelling]) -> Plan:
    requests = {request.key: request for request in cell.requests(reteller, passages).values()}
    stored = {key: answer for key, request in requests.items() if (answer := reteller.stored(request))}
    new = [request for key, request in requests.items() if key not in stored]
    if not new:
        return Plan(len(stored), 0, 0, 0, 0, 0, True)
    lengths = [answer.completion_tokens for answer in stored.values() if answer.completion_tokens]
    each_written = fmean(lengths) if lengths else min(new[0].max_tokens, USUAL_ANSWER)
    read = sum(len(request.system + request.user) for request in new) / CHARACTERS_A_TOKEN
    timed = reteller.seconds_each(new[0])
    share = QUESTION_SHARE if _opening(cell) in map(_opening, earlier) else 1
    each_seconds = timed or _guess_seconds(cell, share * read / len(new), each_written)
    words = sum(len(request.user.split()) for request in new)
    return Plan(
        len(stored),
        len(new),
        words,
        read,
        each_written * len(new),
        each_seconds and each_seconds * len(new),
        bool(timed),
    )


def _opening(cell: Retelling) -> tuple[str, str, str]:
    """Prompts that agree up to the passage share the reading of it."""
    return cell.lm_name, cell.prompt.system, cell.prompt.template.partition("{passage}")[0]


def _guess_seconds(cell: Retelling, read: float, written: float) -> float | None:
    """Until a run has been timed. The local rates are the default model's on two cores (docs/benchmarks.md)."""
    lm = cell.lm
    if lm.backend == "openai":
        return USUAL_SECONDS / lm.concurrency
    if lm.backend == "local" and lm.parameters and not lm.ray_address:
        return (read / 1800 + written / 500) * lm.parameters / 360e6
    return None
