"""Reading topic labels from an answer, however the model has dressed them."""

from dataclasses import dataclass

import regex

MAX_WORDS = 5
MAX_LETTERS = 48

_MARKER = regex.compile(r"^(?:[\s#>•·+–—-]|\(?\d+[.):]|\[\d+\])+")
_HEADING = regex.compile(r"(?i)^(?=sure\b|[^:]*\b(?:topic|theme|label|answer)s?\b)[^:]*:")
_REASON = regex.compile(r":|\s[-–]\s|—|\(|(?<!\b(?:Mrs?|Ms|Dr|St|\p{Lu}))\.\s")
_LABEL = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N} '’&/-]*")
_NO_TOPIC = regex.compile(r"(?i)none|n/a|no (?:\w+ )?(?:topic|theme)s?\b.*|I(?:['’]m| am| can| will| won).*|sorry")


@dataclass(frozen=True)
class Parsed:
    labels: list[str]  # in the answer's order, each once
    ignored: list[str]  # lines that hold none


def parse(text: str, *, cut: bool = False) -> Parsed:
    """`cut` says that the token limit ended the text, perhaps in the middle of a label."""
    lines = text.split("\n")
    if cut:
        ended = regex.match(r'.*(?:[,;:(]|\.["”]?\s)', lines[-1])
        lines[-1] = ended[0] if ended else ""
    found = [(line.strip(), _labels(line)) for line in lines if regex.search(r"\p{L}", line)]
    labels: dict[str, str] = {}
    for label in (label for _, own in found for label in own):
        labels.setdefault(label_key(label), label)
    return Parsed(list(labels.values()), [line for line, own in found if not own])


def label_key(label: str) -> str:
    """What spellings of one label have in common."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", regex.sub("['’]", "", label.casefold().replace("&", " and ")))
    return " ".join(words[1:] if words[:1] == ["the"] else words)


def is_label(text: str) -> bool:
    is_short = len(text.split()) <= MAX_WORDS and len(text) <= MAX_LETTERS
    return bool(is_short and _LABEL.fullmatch(text) and regex.search(r"\p{L}", label_key(text)))


def _labels(line: str) -> list[str]:
    line = _MARKER.sub("", regex.sub(r'[*_`"“”]', "", line))
    named = _REASON.split(_MARKER.sub("", _HEADING.sub("", line)))[0]
    parts = [" ".join(part.split()).strip(".[]'‘’") for part in regex.split(r"[,;]\s*(?:and\s)?", named)]
    parts = [part for part in parts if part]
    return parts if all(is_label(part) and not _NO_TOPIC.fullmatch(part) for part in parts) else []
