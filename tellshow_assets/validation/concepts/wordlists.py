"""Word lists, the rival of topics in Schröter and Du, section 2.2."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tellshow_assets.core.decoding import decode
from tellshow_assets.core.errors import StudyError
from tellshow_assets.topics.texts import Text

NEIGHBOURS = 50
LENGTH = 30


def read_words(path: Path) -> list[str]:
    """The entries of a text file, in lower case: one a line, or with commas or semicolons between."""
    if not path.is_file():
        raise StudyError(f"{path} is missing. Put it there, or change the [[concept]] that names it.")
    text = decode(path.read_bytes()) or ""
    lines = unicodedata.normalize("NFC", text).lower().replace(",", "\n").replace(";", "\n").splitlines()
    words = list(dict.fromkeys(word for line in lines if (word := line.strip().strip('"')) and word[0] != "#"))
    if not words:
        raise StudyError(f"{path} holds no words. Save it as plain text, with a word on each line.")
    return words


def grow(seeds: Sequence[str], vocab: Any) -> tuple[list[str], list[str]]:
    """The seeds and the words that are most often among their 50 nearest, and the seeds that have no vector.

    `vocab` is a spaCy vocabulary. Of words that are named equally often, the nearer come first.
    """
    known = [seed for seed in seeds if vocab.has_vector(seed)]
    named: Counter[str] = Counter()
    nearness: dict[str, float] = {}
    # In the _md pipelines many rare words borrow one vector. It belongs to the first, and spaCy would name the last.
    owners = {row: key for key, row in reversed(vocab.vectors.key2row.items())}
    for seed in known:
        _, rows, similarities = vocab.vectors.most_similar(vocab.get_vector(seed)[None], n=min(NEIGHBOURS, len(owners)))
        nearest_last = zip(rows[0][::-1], similarities[0][::-1], strict=True)
        near = {vocab.strings[owners[row]].lower(): each for row, each in nearest_last}
        for word in filter(str.isalpha, near):
            named[word] += 1
            nearness[word] = nearness.get(word, 0) + float(near[word])
    ranked = sorted(named, key=lambda word: (-named[word], -nearness[word], word))
    words = list(dict.fromkeys([*map(str.lower, seeds), *ranked]))
    return words[: max(LENGTH, len(seeds))], [seed for seed in seeds if seed not in known]


def list_counts(texts: Iterable[Text], lists: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """By passage, how many of its words each list has, as lemmas or as they are written."""
    sets = {name: set(words) for name, words in lists.items()}
    counts = {}
    for text in texts:
        lemmas = {written: lemma.lower() for written, lemma in text.tags["lemmas"] or []}
        forms = [(word.lower(), lemmas.get(word)) for word in text.words]
        counts[text.passage_id] = [sum(not words.isdisjoint(pair) for pair in forms) for words in sets.values()]
    return pd.DataFrame.from_dict(counts, orient="index", columns=list(sets))
