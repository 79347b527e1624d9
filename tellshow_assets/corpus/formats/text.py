"""Plain text: finding the paragraphs, however the lines were wrapped, spaced or indented."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tellshow_assets.corpus.formats.files import decode
from tellshow_assets.corpus.formats.hyphens import join_sure_breaks, mend_wrapped
from tellshow_assets.corpus.story import headings
from tellshow_assets.corpus.story.blocks import Block, Draft, plain_letters, tidy
from tellshow_assets.corpus.story.header import FIELD, join_subtitle
from tellshow_assets.corpus.story.prose import ends_sentence

_SAMPLE = 20_000  # characters from the middle of the file, by which its layout is judged
_HEADER = re.compile(r"(?:(?:Title|Author|Language): .*\n)+", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\u00a0]+(?=\n)")


def read(raw: bytes, encoding: str | None) -> Draft:
    return Draft(headings.guess(paragraphs(decode(raw, encoding))))


def paragraphs(text: str) -> Iterator[tuple[Block, int]]:
    """Each paragraph, with the number of blank lines above it."""
    text = join_subtitle(text).replace("\f", "\n").replace("\x1a", "")  # a page break, and DOS's end of file
    header = _HEADER.match(text)  # its lines are no paragraph's, even with no blank line under them
    if header:
        yield from ((Block(tidy(line)), 1) for line in header[0].splitlines())
    text = _with_blank_lines(_BLANK_LINE.sub("\n", text[header.end() if header else 0 :]))
    text = mend_wrapped(plain_letters(join_sure_breaks(text).replace("_", "")))
    gap = 0
    for chunk in text.split("\n\n"):
        if words := chunk.split():
            yield Block(" ".join(words)), gap + (chunk[0] == "\n")
            gap = 1
        else:
            gap += 2


def _with_blank_lines(text: str) -> str:
    """The same text, laid out with a blank line between paragraphs and none inside one."""
    lines = _sample(text)
    if not _is_wrapped(lines):
        return _separate(text, width=None)
    if _is_double_spaced(lines):
        text = text.replace("\n\n", "\n")
        lines = _sample(text)
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10]
    marked = sum(1 for line, following in pairwise(lines) if line and not following)
    unmarked = sum(1 for pair in pairwise(lines) if all(pair) and _is_break(*pair, width))
    return _separate(text, width) if unmarked > marked else text


def _sample(text: str) -> list[str]:
    start = max(0, (len(text) - _SAMPLE) // 2)
    return text[start : start + _SAMPLE].strip("\n").split("\n")


def _is_wrapped(lines: list[str]) -> bool:
    """Whether lines end where the margin is rather than where a paragraph does."""
    full = [line for line in lines if len(line) >= 30]
    return sum(len(line) <= 200 and not ends_sentence(line) for line in full) > 0.4 * len(full)


def _is_double_spaced(lines: list[str]) -> bool:
    filled = [line for line in lines if line]
    touching = sum(1 for pair in pairwise(lines) if all(pair))
    running_on = sum(line.lstrip()[:1].islower() for line in filled)
    return touching <= 0.02 * len(filled) and running_on > 0.2 * len(filled)


def _separate(text: str, width: int | None) -> str:
    lines = text.split("\n")
    return "".join(
        line + ("\n\n" if line and following and _is_break(line, following, width) else "\n")
        for line, following in pairwise([*lines, ""])
    )


def _is_break(line: str, following: str, width: int | None) -> bool:
    """Whether a paragraph ends between two lines that touch. `width` is None where lines aren't wrapped."""
    if FIELD.match(line) or FIELD.match(following):
        return True
    if following.lstrip()[:1].islower() and not ends_sentence(line):
        return False
    if width is None or _indent(following) > _indent(line):
        return True
    # The next word would have fitted, so it wasn't the margin that ended this line.
    filled = len(line.rstrip()) + len(following.lstrip().partition(" ")[0]) + 1
    return filled < width * (0.9 if ends_sentence(line) else 0.7)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
