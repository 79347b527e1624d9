"""Footnotes, captions and producers' notes that stand in the running text with no markup of their own."""

import re
from collections.abc import Iterator

from tellshow_assets.corpus.story.blocks import Block, count_words, note_left_out

_ASIDE = re.compile(
    r"\[ ?(?:Illustration|Picture|Image|Footnote|Sidenote|Fußnote|Anmerkung|Note ?[:\d]|Frontispiece|\*+ \w"
    r"|(?:Transcriber|Editor|Translator|Redactor)['’]?s?['’]? Note)",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[\[\]]")
_MARK = re.compile(r"\[(?:\d{1,3}|[A-Z]|\*{1,3})\]|\{\d{1,3}[a-z]?\}|\(\*{1,3}\)")
_PAGE = re.compile(r"\[(?:Pg|Page|pg|p\.) ?[\divxl]{1,6}\]")
_STARS = re.compile(r"(?<![\w*])\*+|(?<!\*)\*++(?!\w)")  # emphasis and note marks, but not 7*7 or d**n
_STAR_NOTE = re.compile(r"\*{1,3}(?: [^* ]|[^* ][^*]*$)")
_PRODUCER = re.compile(
    r"Produced by|Transcribed (?:from|by)|Scanned (?:by|and)|Note from the original file"
    r"|(?:This )?(?:E-?text|E-?book|text|file) (?:was )?(?:prepared|created|produced|scanned|transcribed)",
    re.IGNORECASE,
)
_TRANSCRIBER = re.compile(r"\W{0,200}Transcriber['’]?s?['’]? Notes? ?[:.|].{10}", re.IGNORECASE)
_PICTURE_NAME = re.compile(r"\d{4,5}m|\S+\.(?:jpg|png|gif)(?: \(\d+K\))?")  # left where a picture was
_LONGEST_ASIDE = 30  # paragraphs
_NOTE_DISTANCE = 15  # paragraphs between a star and its note


def drop_notes(blocks: list[Block], left_out: list[str]) -> list[Block]:
    kept = [block for block in _without_footnotes(_without_asides(blocks)) if not _is_filler(block)]
    kept[:12] = [block for block in kept[:12] if not (_PRODUCER.match(block.text) and len(block.text) < 700)]
    note_left_out(left_out, "notes and captions", count_words(blocks) - count_words(kept))
    return kept


def _is_filler(block: Block) -> bool:
    """A row of stars, a picture's file name or a transcriber's remark."""
    text = block.text
    if not text:
        return not block.level
    if not any(map(str.isalnum, text)):
        return True
    return bool(_TRANSCRIBER.match(text) or (len(text) < 40 and _PICTURE_NAME.fullmatch(text)))


def _without_footnotes(blocks: Iterator[Block]) -> Iterator[Block]:
    """A paragraph that opens with a mark is a note only if the text has used that mark."""
    used: set[str] = set()
    last_star = -_NOTE_DISTANCE
    for index, block in enumerate(blocks):
        text = block.text
        if "[" not in text and "*" not in text and "{" not in text and text[:1] != "|":
            yield block
        elif _STAR_NOTE.match(text):
            if index - last_star >= _NOTE_DISTANCE:
                yield _without_marks(block)
        elif not ((mark := _MARK.match(text)) and mark[0] in used):
            used.update(_MARK.findall(text, 1))
            if "*" in text and text.strip("* "):
                last_star = index
            yield _without_marks(block)


def _without_marks(block: Block) -> Block:
    text = _STARS.sub("", _PAGE.sub("", _MARK.sub("", block.text))).removeprefix("|")  # | marks a drop cap
    return Block(" ".join(text.split()), block.level)


def _without_asides(blocks: list[Block]) -> Iterator[Block]:
    index = 0
    while index < len(blocks):
        block = blocks[index]
        index += 1
        if "[" in block.text and _ASIDE.search(block.text):
            text, index = _cut_asides(block.text, blocks, index)
            block = Block(text, block.level if text else 0)
        yield block


def _cut_asides(text: str, blocks: list[Block], following: int) -> tuple[str, int]:
    """The text without bracketed asides, and the index of the first block that they don't run into."""
    pieces, position = [], 0
    while opening := _ASIDE.search(text, position):
        pieces.append(text[position : opening.start()].rstrip())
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
