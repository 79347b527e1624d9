"""A small sample of a text, by which to tell how much of it another text holds.

Only letters count, so case, accents, punctuation and paragraphs make no difference. The sample is of short
runs of letters, chosen by their hash: two texts that share a stretch therefore sample the same runs from it.
"""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache
from typing import TypedDict

import numpy as np

from tellshow_assets.corpus.document import Document

RUN = 24  # letters: five or six words, too many to recur by chance and few enough to survive an editor
LETTERS_PER_RUN = 1_000  # how sparsely a long text is sampled
FEWEST_RUNS = 128  # a short text is sampled more densely
MIXER = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it spreads a number over the high bits
HALF = 26  # a hash has two such halves, so that JSON holds it exactly
BLOCK, SHARED_IN_BLOCK = 8, 0.25


class Sketch(TypedDict):
    """Plain data, which JSON keeps as it is."""

    letters: int
    limit: int  # the runs whose hash is under this are sampled
    hashes: list[int]  # in the order of the text


def sketch(document: Document) -> Sketch:
    """About one number for every 250 words."""
    letters = b"".join(_letters("".join(chapter.paragraphs)) for chapter in document.chapters)
    share = min(1, max(1 / LETTERS_PER_RUN, FEWEST_RUNS / max(len(letters), 1)))
    limit = int(share * (2**HALF - 1))
    # The eight letters from each position on, read as one number.
    eights = np.ndarray(len(letters) + RUN - 7, "<u8", letters + bytes(RUN), strides=(1,))
    starts = np.flatnonzero(eights[: len(letters)] * MIXER < np.uint64(limit << (64 - HALF)))
    opening = eights[starts] * MIXER
    whole = ((opening ^ eights[starts + 8]) * MIXER ^ eights[starts + 16]) * MIXER
    hashes = (opening >> (64 - HALF) << HALF) | (whole >> (64 - HALF))
    # A text that only repeats itself may offer no run; its exact copies are still recognised.
    sampled = list(dict.fromkeys(hashes.tolist())) or [zlib.crc32(letters)]
    return Sketch(letters=len(letters), limit=limit << HALF, hashes=sampled)


def join_sketches(parts: Sequence[Sketch]) -> Sketch:
    """The sketch of several texts, one after the other."""
    limit = min(part["limit"] for part in parts)
    hashes = [each for part in parts for each in part["hashes"] if each < limit]
    return Sketch(letters=sum(part["letters"] for part in parts), limit=limit, hashes=hashes)


def coverage(text: Sketch, by: Sketch) -> float:
    """The share of one text that is also in another, from 0 to 1.

    It is counted in blocks: another edition differs a little everywhere, and still covers every block, while
    another story covers none of its own.
    """
    theirs = set(by["hashes"])
    shared = [each in theirs for each in text["hashes"] if each < by["limit"]]
    blocks = [shared[start : start + BLOCK] for start in range(0, len(shared), BLOCK)]
    covered = sum(len(block) for block in blocks if sum(block) >= SHARED_IN_BLOCK * len(block))
    return covered / max(len(shared), 1)


def _letters(text: str) -> bytes:
    """One byte for each letter or digit."""
    characters = np.frombuffer(text.encode("utf-16-le", "replace"), "<u2")
    return _letter_bytes().take(characters).tobytes().translate(None, b"\0")


@cache
def _letter_bytes() -> np.ndarray:
    """A byte for each letter or digit, whatever its case or accent, and 0 for every other character."""
    table = np.zeros(2**16, np.uint8)
    for character in filter(str.isalnum, map(chr, range(2**16))):
        table[ord(character)] = ord(unicodedata.normalize("NFD", character.casefold())[0]) % 255 + 1
    return table
