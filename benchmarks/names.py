"""Removing names from passages: tagging a few uses of each word, beside spaCy on every passage."""

import tempfile
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.library import passages
from benchmarks.measuring import corpus_folder, show
from tellshow_assets.core.cache import Cache
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets.topics.settings import Vocabulary
from tellshow_assets.topics.tagging import tag
from tellshow_assets.topics.texts import Text
from tellshow_assets.topics.vocabulary import make_bags
from tellshow_assets.topics.witnesses import tag_witnesses

SIZES = ((10, 20), (10, 200))  # books, and passages of each


def removed(chosen: list[tuple[str, str]], *, every_passage: bool) -> tuple[Counter, float]:
    """How often each name was removed from each book, and the seconds that it took."""
    texts, settings = [Text(str(number), book, "en", text) for number, (book, text) in enumerate(chosen)], Vocabulary()
    with tempfile.TemporaryDirectory() as scratch, closing(Cache(Path(scratch, "cache"))) as cache:
        tagger = partial(tag, pipeline=find_pipeline(settings.pipeline, Path(scratch)), cache=cache)
        tagger(["Loading is not timed."])
        started = time.perf_counter()
        if every_passage:
            tags = tagger(text.text for text in texts)
            for text in texts:
                text.tags = tags[text.text]
        else:
            tag_witnesses(texts, tagger)
        names = make_bags(texts, None, settings).removed
    return Counter({name[:2]: count for name, count in names.items()}), time.perf_counter() - started


def main() -> None:
    rows = []
    for books, each in SIZES:
        chosen = passages(corpus_folder(), books * each, books)
        (ours, seconds), (theirs, peer) = (removed(chosen, every_passage=every) for every in (False, True))
        same = (ours & theirs).total() / (ours | theirs).total()
        rows.append([f"{len(chosen):,}", f"{peer:.1f}", f"{seconds:.1f}", f"{peer / seconds:.1f}", f"{same:.1%}"])
    show(["passages", "spaCy on all, s", "tellshow, s", "×", "removed words in common"], rows)


if __name__ == "__main__":
    main()
