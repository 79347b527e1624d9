"""Join the volumes of a novel."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import PurePosixPath

from tellshow_assets.corpus.works.work import Work, merge_metadata, volume_of
from tellshow_assets.sheets import Problem
from tellshow_assets.sheets.sheet import name_key

NAMED = 10  # files in a message


def join_volumes(works: list[Work], problems: list[Problem]) -> list[Work]:
    """Files of one author and title, with different volume numbers, become one work."""
    joined = []
    for novel in _groups(works, _novel):
        # Where a number comes twice there are two editions, or two novels of one name.
        for edition in [novel] if _in_sequence(novel) else _groups(novel, _edition):
            if _in_sequence(edition):
                joined.append(_join(edition))
            else:
                joined += edition
                problems += [_unjoined(work, edition) for work in edition]
    return joined


def _groups(works: list[Work], key: Callable[[Work], Hashable]) -> list[list[Work]]:
    groups = defaultdict(list)
    for work in works:
        groups[key(work)].append(work)
    return list(groups.values())


def _novel(work: Work) -> Hashable:
    """What the volumes of one novel have in common. For any other file it is unique."""
    book, volume = work.metadata, volume_of(work)
    author = frozenset(map(name_key, re.findall(r"[^\W\d]+", book.author or "")))  # Austen, Jane; Jane Austen
    if book.work:
        return author, name_key(book.work)
    if volume is None:
        return work.files
    if author and book.title:
        return author, name_key(volume.name)
    return author, name_key(volume.name), PurePosixPath(work.files[0]).parent  # so little needs one folder


def _edition(work: Work) -> Hashable:
    path, volume = PurePosixPath(work.files[0]), volume_of(work)
    return path.parent, path.suffix, volume and volume.total


def _in_sequence(works: list[Work]) -> bool:
    numbers = [volume.number for volume in map(volume_of, works) if volume]
    return len(numbers) == len(set(numbers))


def _reading_order(work: Work) -> tuple[int, str]:
    """By volume number; without one by file name, in which 2 comes before 10."""
    volume = volume_of(work)
    return volume.number if volume else 0, re.sub(r"\d+", lambda digits: digits[0].zfill(9), work.files[0])


def _join(volumes: list[Work]) -> Work:
    if len(volumes) == 1:
        return volumes[0]
    volumes = sorted(volumes, key=_reading_order)
    book, first = merge_metadata([work.metadata for work in volumes]), volume_of(volumes[0])
    title = book.work or (first and first.name) or PurePosixPath(volumes[0].files[0]).parent.name or None
    return Work(tuple(work.files[0] for work in volumes), replace(book, title=title, volume=None))


def _unjoined(work: Work, edition: list[Work]) -> Problem:
    others = ", ".join(sorted(other.files[0] for other in edition[:NAMED] if other is not work))
    others += " and others" if len(edition) > NAMED else ""
    reason = (
        f"Counted as a book of its own, not joined with {others}: two texts have one volume number. "
        "Set them apart with the columns `work` and `volume` of the metadata table."
    )
    return Problem(work.files[0], None, reason)
