"""Notes and picture captions that stand in the running text with nothing but brackets to mark them."""

import re

from tellshow_assets.corpus.formats.blocks import Block

_ASIDE = re.compile(
    r"\[ ?(?:Illustration|Picture|Image|Footnote|Sidenote|Fußnote|Anmerkung|Note\b|Frontispiece"
    r"|(?:Transcriber|Editor|Translator|Redactor)['’]?s?['’]? Note)",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[\[\]]")
_MARK = re.compile(r"\[(?:\d{1,3}|[A-Z]|\*+|(?:Pg|Page) ?\w{1,6})\]|\{\d{1,3}[a-z]?\}|\(\*+\)")
_STAR_NOTE = re.compile(r"\*{1,3} ?[^* ][^*]*$")
_PRODUCER = re.compile(
    r"\W{0,80}(?:Produced by|Transcribed (?:from|by)|Transcriber['’]?s?['’]? Notes?\b(?=.{10})|Scanned (?:by|and)"
    r"|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|created|produced|scanned|transcribed))",
    re.IGNORECASE,
)
_LONGEST_ASIDE = 30  # paragraphs


def drop_notes(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    index = 0
    while index < len(blocks):
        block = blocks[index]
        text = block.text
        index += 1
        if "[" in text:
            text, index = _without_asides(text, blocks, index)
        if "[" in text or "{" in text or "*" in text:
            text = "" if _is_footnote(text) else " ".join(_MARK.sub("", text).replace("*", "").split())
        if text and (len(text) > 200 or any(map(str.isalnum, text))):
            kept.append(block if text == block.text else Block(text, block.level))
    return [
        block for i, block in enumerate(kept) if 10 < i < len(kept) - 10 or not _PRODUCER.match(block.text)
    ]


def _is_footnote(text: str) -> bool:
    return bool(_MARK.match(text) or _STAR_NOTE.match(text)) and not text.startswith(("[P", "[p"))


def _without_asides(text: str, blocks: list[Block], following: int) -> tuple[str, int]:
    """The text without bracketed asides, and the index of the first block that they don't run into."""
    pieces, position = [], 0
    while opening := _ASIDE.search(text, position):
        pieces.append(text[position : opening.start()])
        position, depth = _close(text, opening.start(), 0)
        for index in range(following, min(following + _LONGEST_ASIDE, len(blocks)) if depth else 0):
            end, depth = _close(blocks[index].text, 0, depth)
            if not depth:
                text, position, following = blocks[index].text, end, index + 1
                break
    return " ".join("".join([*pieces, text[position:]]).split()), following


def _close(text: str, start: int, depth: int) -> tuple[int, int]:
    """Where the open brackets close, or else the end of the text; and how many are still open."""
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end(), 0
    return len(text), depth
