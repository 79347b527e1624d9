"""Count a work once, however many formats, editions or copies of it there are."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from tellshow_assets.corpus.works.sketches import Sketch, coverage, join_sketches
from tellshow_assets.corpus.works.work import Work, merge_metadata, volume_of
from tellshow_assets.sheets.sheet import name_key

NEARLY_ALL = 0.85
MOST = 0.5  # enough under one title: an edition may add a long introduction and notes
CANDIDATE = 0.1  # a text that shares less of its sketch than this with another isn't compared with it


def drop_copies(works: list[Work], sketches: Mapping[str, Sketch]) -> tuple[list[Work], dict[str, str]]:
    """The works that stay, and for each file left out the first file of the work that stands for it."""
    texts = {work.files: join_sketches([sketches[file] for file in work.files]) for work in works}
    kept: list[Work] = []
    kept_for: dict[str, str] = {}
    holders: dict[int, list[int]] = defaultdict(list)  # for each hash, the places in `kept` that have it
    for work in sorted(works, key=lambda work: _preference(work, texts[work.files])):
        text = texts[work.files]
        shared = Counter(place for each in text["hashes"] for place in holders.get(each, ()))
        for place, count in shared.most_common():
            longer, longer_text = kept[place], texts[kept[place].files]
            comparable = len(text["hashes"]) * min(1, longer_text["limit"] / text["limit"])
            if count >= CANDIDATE * comparable and _is_copy(work, text, longer, longer_text):
                kept[place] = _with_metadata_of(work, longer)
                kept_for |= dict.fromkeys(work.files, longer.files[0])
                break
        else:
            for each in text["hashes"]:
                holders[each].append(len(kept))
            kept.append(work)
    return kept, kept_for


def _preference(work: Work, text: Sketch) -> tuple[int, list[int], int, tuple[str, ...]]:
    """The longest text first, so that nothing is lost. Names decide only between exact copies."""
    return -text["letters"], text["hashes"], len(work.files[0]), work.files


def _is_copy(work: Work, text: Sketch, longer: Work, longer_text: Sketch) -> bool:
    """A story inside a collection is no copy of it, but a volume inside its novel is."""
    if coverage(text, longer_text) < NEARLY_ALL:
        return False
    needed = NEARLY_ALL
    if _name(work) == _name(longer) and not volume_of(longer):
        needed = 0 if volume_of(work) else MOST
    return coverage(longer_text, text) >= needed


def _name(work: Work) -> str:
    volume, book = volume_of(work), work.metadata
    return name_key(volume.name if volume else book.work or book.title or PurePosixPath(work.files[0]).stem)


def _with_metadata_of(copy: Work, kept: Work) -> Work:
    """What was known of a copy isn't lost with it. But a whole novel doesn't become one of its volumes."""
    known, volume = copy.metadata, volume_of(copy)
    if volume and not volume_of(kept) and _name(copy) == _name(kept):
        known = replace(known, title=known.title and volume.name, volume=None)
    return Work(kept.files, merge_metadata([kept.metadata, known]))
