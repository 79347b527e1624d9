"""Tagging texts with spaCy, each of them once."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any, TypedDict

from tellshow_assets.core.cache import Cache
from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.parallel import spread
from tellshow_assets.core.progress import track

BATCH_CHARACTERS = 100_000  # for each process at a time
CAPITALISES_NOUNS = {"de", "lb"}
CONTENT_WORDS = {"NOUN", "VERB", "ADJ", "ADV", "PROPN"}  # a proper noun may be God, or a place that is kept
_FOR_LEMMAS = ["tagger", "morphologizer", "attribute_ruler", "lemmatizer"]


class Tags(TypedDict):
    entities: list[tuple[str, str]]  # text and label
    lemmas: list[tuple[str, str]] | None  # word as written, and lemma; only if asked for


def tag(texts: Iterable[str], pipeline: Path, cache: Cache, *, lemmas: bool = False) -> dict[str, Tags]:
    meta = json.loads((pipeline / "meta.json").read_bytes())
    identity = digest(meta, code_digest(tag))
    lemmas = lemmas or meta["lang"] in CAPITALISES_NOUNS  # its names are also found by their part of speech
    keys = {text: digest(identity, text) for text in texts}
    found = {text: cache.get("tags", key) for text, key in keys.items()}
    new = [text for text, tags in found.items() if tags is None or (lemmas and tags["lemmas"] is None)]
    characters = sum(map(len, new))
    size = max(len(new) * BATCH_CHARACTERS // max(characters, 1), 1)
    jobs = [(pipeline, new[start : start + size], lemmas) for start in range(0, len(new), size)]
    tagged = (tags for batch in spread(_tag, jobs, worth_it=characters > 5 * BATCH_CHARACTERS) for tags in batch)
    for batch in batched(zip(new, track(tagged, len(new), "Finding names"), strict=True), size, strict=False):
        cache.put_all("tags", {keys[text]: tags for text, tags in batch})
        found.update(batch)
    return found


@cache
def _load(pipeline: Path, lemmas: bool) -> Any:
    import spacy

    nlp = spacy.load(pipeline, exclude=["parser", "senter", *([] if lemmas else _FOR_LEMMAS)])
    if "tok2vec" in nlp.pipe_names and not nlp.get_pipe("tok2vec").listening_components:  # type: ignore[attr-defined]
        nlp.remove_pipe("tok2vec")  # in the small pipelines, the entity recogniser has its own
    return nlp


def _tag(pipeline: Path, texts: list[str], lemmas: bool) -> list[dict[str, Any]]:
    return [
        {
            "entities": [(entity.text, entity.label_) for entity in doc.ents] + _missed_names(doc),
            "lemmas": [(word.text, word.lemma_) for word in doc if word.pos_ in CONTENT_WORDS] if lemmas else None,
        }
        for doc in _load(pipeline, lemmas).pipe(texts, batch_size=max(len(texts) // 16, 16))
    ]


def _missed_names(doc: Any) -> list[tuple[str, str]]:
    if doc.lang_ not in CAPITALISES_NOUNS:
        return []
    return [(word.text, "PROPN") for word in doc if word.pos_ == "PROPN" and word.ent_type_ in {"", "MISC"}]
