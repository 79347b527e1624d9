"""Finding an annotated passage again, in another edition of its book or among passages of another length."""

import re
import textwrap
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

PASSAGE_ID = re.compile(r"p[0-9a-f]{16}(?:-\d+)?")
MARKS, TEXTS = "passages", "passage-texts"  # in the record
RUN = 4  # words
MOST = 0.4  # the share of one of two passages that the other must have. A passage that is cut in two has about half
LEAST = 0.1  # and of the annotated one, so that its codes don't go to a scrap
SAME = 0.7  # the share of each at which two are one passage, though a scan has misread some words


class Place(NamedTuple):
    passage_id: str
    kept: float  # the share of the annotated passage that is in this one
    filled: float  # the share of this one that it makes up

    @property
    def is_same(self) -> bool:
        return min(self.kept, self.filled) >= SAME


def marks(text: str) -> list[int]:
    """Checksums of its runs of words, end to end. They find a text again, and don't give it away."""
    return _checksums(text)[::RUN]


def _checksums(text: str) -> list[int]:
    words = re.findall(r"[^\W_]+", text.casefold())
    runs = zip(*(words[start:] for start in range(RUN)), strict=False)
    return [zlib.crc32(" ".join(run).encode()) for run in runs]


def find_places(lost: Mapping[str, Sequence[int]], passages: Iterable[tuple[str, str]]) -> dict[str, Place]:
    """For each lost id, by its marks, the one of these passages (id and text) that has most of it, if enough."""
    owners = defaultdict(list)
    for old_id, own in lost.items():
        for mark in set(own):
            owners[mark].append(old_id)
    best: dict[str, Place] = {}
    for passage_id, text in passages if lost else ():
        checksums = _checksums(text)
        shared = Counter(old_id for mark in owners.keys() & checksums for old_id in owners[mark])
        for old_id, count in shared.items():
            place = Place(passage_id, count / len(set(lost[old_id])), min(count * RUN / len(checksums), 1))
            is_enough = place.kept >= LEAST and max(place.kept, place.filled) >= MOST
            if is_enough and (old_id not in best or place[1:] > best[old_id][1:]):
                best[old_id] = place
    return best


def crowded_out(places: Mapping[str, Place], annotated: Iterable[str]) -> set[str]:
    """The lost ids whose place has other codes. Judgements of two texts must not pass for judgements of one."""
    holders = {passage_id: Place(passage_id, 1, 1) for passage_id in annotated}
    left_out = set()
    for old_id, place in sorted(places.items(), key=lambda pair: (-pair[1].kept * pair[1].filled, pair[0])):
        holder = holders.setdefault(place.passage_id, place)
        if holder is not place and not (holder.is_same and place.is_same):
            left_out.add(old_id)
    return left_out


def why_lost(old_id: str, taken: str, text: str) -> str:
    """`taken` is the passage that it would have moved to, if any."""
    cause = f"is now part of {taken}, which has codes of its own" if taken else "is in none of the books now"
    opening = f" It begins {textwrap.shorten(text, 160, placeholder='…')!r}." if text else ""
    return (
        f"The passage {old_id} {cause}, so its codes count for agreement only.{opening} The table moved_passages has "
        "its text. Its codes count again if you go back to the earlier book or `passage_words`."
    )
