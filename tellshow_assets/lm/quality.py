"""Telling a usable retelling from a copied, looping, empty or refused one."""

import re
from collections.abc import Collection

from tellshow_assets.lm.engine import Answer

STATUSES = {
    "ok": "Usable, even if it met the token limit.",
    "copied": "Most of it repeats the passage word for word.",
    "looping": "Most of it repeats itself.",
    "empty": "It has no words beyond its start, or its reasoning never ended.",
    "refused": "The model or its provider would not answer.",
    "too_long": "The passage does not fit the model's context.",
    "prompt_cut": "The server read only part of the passage.",
    "error": "The server failed. The next run tries again.",
    "language": "The model does not read the book's language.",
    "missing": "The imported table has no row for the passage.",
}

_OPEN, _CLOSE = re.compile(r"<think(?:ing)?>"), re.compile(r"</think(?:ing)?>")
_REFUSAL = re.compile(
    r"\W*+(?:(?:I'm|I am) (?:\w+ )?sorry|I apologi[sz]e|Sorry|Unfortunately|As an AI\b[^,.]*)?\W*(?:but )?"
    r"(?:I (?:cannot|can't|can not|won't|will not|must decline to|am (?:unable|not able) to)"
    r"|I'm (?:unable|not able) to) (?:assist|help(?! (?:but|\w+ing)\b)|provide|comply|fulfil|create|generate|"
    r"produce|engage|summari[sz]e|describe|paraphrase|analy[sz]e|discuss|continue with|write|answer|do that)",
    re.IGNORECASE,
)


def judge(answer: Answer, passage: str, start: str = "", *, reasons_first: bool = False) -> tuple[str, str]:
    """The answer's text without its reasoning, and its status."""
    still_reasoning = reasons_first and answer.finish_reason == "length" and not _CLOSE.search(answer.text)
    text = "" if still_reasoning else without_reasoning(answer.text)
    if answer.finish_reason not in {"stop", "length"}:
        return text, answer.finish_reason
    own = text.removeprefix(start)
    words = _words(own)
    if not words:
        return text, "empty"
    refusal = _REFUSAL.match(own.replace("’", "'"))
    # A narrator's "I cannot describe" is no refusal.
    if refusal and " ".join(_words(refusal[0])) not in " ".join(_words(passage)):
        return text, "refused"
    if _copied_share(words, _words(passage)) > 0.5:
        return text, "copied"
    return text, "looping" if is_looping(own) else "ok"


def without_reasoning(text: str) -> str:
    """What follows a model's <think> block. Some templates open the block themselves, so only its end shows."""
    return _OPEN.split(_CLOSE.split(text)[-1])[0].strip()


def starts_in_reasoning(answers: Collection[Answer]) -> bool:
    """Whether the model's template opens the block, so that an answer cut before the closing tag is all reasoning."""
    ended = [answer.text for answer in answers if answer.finish_reason == "stop"]
    return sum(bool(_CLOSE.search(text) and not _OPEN.search(text)) for text in ended) > len(ended) / 2


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[offset:] for offset in range(length)), strict=False))


def _copied_share(words: list[str], passage: list[str]) -> float:
    """The share of the answer's five-word runs that the passage has too."""
    runs, original = _runs(words, 5), set(_runs(passage, 5))
    return sum(run in original for run in runs) / len(runs) if runs else 0


def is_looping(text: str) -> bool:
    runs = _runs(_words(text), 4)
    return len(runs) >= 8 and len(set(runs)) <= len(runs) / 2
