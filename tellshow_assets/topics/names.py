"""Deciding which words are names. Topics made of names only say which book a passage is from.

spaCy misses a name here and mistakes a word there, so its tags are pooled by book and weighed against how the
book spells the word. Only capitalised uses are removed: a character called Hope leaves hope in the topics.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from tellshow_assets.topics.tagging import CAPITALISES_NOUNS
from tellshow_assets.topics.texts import MID_SENTENCE, Text, split_words

_KINDS = {
    **dict.fromkeys(["PERSON", "PER"], "character"),
    **dict.fromkeys(["GPE", "LOC", "FAC"], "place"),
    **dict.fromkeys(["ORG", "PRODUCT", "WORK_OF_ART", "LAW", "EVENT", "PROPN"], "other"),
    **dict.fromkeys(["NORP", "LANGUAGE"], "people"),
}
LIKE_A_PEOPLE = re.compile(r"(?:an|ish|ese|ic|ist|nch|tch|lsh|men)s?$")  # tells Russians from a mistagged Raskolnikov
PEOPLE_SHARE = 0.75  # spaCy takes a Dorian for a people about as often as for a person
TAGGED_SHARE = 0.2  # spaCy tags a name far more often than this, and a noun far less
TAGGED_SHARE_IF_OWN = 0.04  # for a word that no other book of several has


@dataclass
class _Evidence:
    """How one book, or the whole corpus, uses each word. Keys are in lower case."""

    kinds: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    written: Counter[str] = field(default_factory=Counter)  # as written
    capitalised: Counter[str] = field(default_factory=Counter)  # in mid-sentence, in the book itself
    suspects: set[str] = field(default_factory=set)  # capitalised in mid-sentence, in a retelling

    def add(self, text: Text, *, is_passage: bool) -> None:
        self.written.update(text.words)
        (self.capitalised if is_passage else self.suspects).update(map(str.lower, MID_SENTENCE.findall(text.text)))
        for word, label in _tagged_words(text):
            if label in _KINDS:
                self.kinds[word][_KINDS[label]] += 1

    def kind(self, word: str) -> str:
        return max(sorted(self.kinds[word]), key=self.kinds[word].__getitem__) if self.kinds.get(word) else "other"


def _tagged_words(text: Text) -> Iterable[tuple[str, str]]:
    for entity, label in text.tags["entities"]:
        yield from ((word.lower(), label) for word in split_words(entity) if word[0].isupper())


def tagged_persons(text: Text) -> dict[str, str]:
    """The paper's way: the persons that were tagged in this very text."""
    return {word: "character" for word, label in _tagged_words(text) if _KINDS.get(label) == "character"}


def pool_names(
    passages: Sequence[Text], retellings: Sequence[Text], *, keep: Collection[str], keep_places: bool
) -> dict[str, dict[str, str]]:
    """For each book, its names in lower case, and the kind of each."""
    books: dict[tuple[str, str], _Evidence] = defaultdict(_Evidence)
    for texts in (passages, retellings):
        for text in texts:
            books[text.book_id, text.language].add(text, is_passage=texts is passages)
    corpus = _Evidence()
    for book in books.values():
        corpus.written.update(book.written)
        for word, kinds in book.kinds.items():
            corpus.kinds[word].update(kinds)
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for (book_id, language), book in books.items():
        for word in book.kinds.keys() | book.capitalised.keys() | book.suspects:
            kind = book.kind(word) if word in book.kinds else corpus.kind(word)
            tags = corpus.kinds[word]
            is_people = LIKE_A_PEOPLE.search(word) and tags["people"] > PEOPLE_SHARE * tags.total()
            if word in keep or is_people or (keep_places and kind == "place"):
                continue
            if _is_name(word, book, corpus, language):
                names[book_id][word] = "other" if kind == "people" else kind
    return names


def _is_name(word: str, book: _Evidence, corpus: _Evidence, language: str) -> bool:
    kinds = book.kinds.get(word, Counter())
    if language in CAPITALISES_NOUNS:  # spelling says nothing, so the tags must be consistent
        uses = corpus.written[word.capitalize()]
        is_own = book.written[word.capitalize()] == uses and len(book.written) < len(corpus.written) / 2
        return corpus.kinds[word].total() >= max((TAGGED_SHARE_IF_OWN if is_own else TAGGED_SHARE) * uses, 1)
    if not corpus.written[word]:  # never an ordinary word
        return True
    capitalised = book.capitalised[word]
    return capitalised > 2 * book.written[word] or (capitalised >= 2 and kinds["character"] >= 1)
