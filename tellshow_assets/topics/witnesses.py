"""Tagging only the uses of a word that can tell whether it is a name.

Names are pooled by book, so the thousandth `Elizabeth` teaches nothing, and spaCy is by far the slowest part of
making a vocabulary. It sees a few uses of each capitalised word instead, each with the words around it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from tellshow_assets.topics.names import LIKE_A_PEOPLE
from tellshow_assets.topics.tagging import Tags
from tellshow_assets.topics.texts import CAPITALISED, MID_SENTENCE, Text, split_words

USES = 3
USES_IF_DOUBTFUL = 12  # Rose may be a flower, and Dorian a people
CONTEXT = 22  # characters on each side, at least; the small pipelines look four tokens each way


def tag_witnesses(texts: Sequence[Text], tag: Callable[[Iterable[str]], Mapping[str, Tags]]) -> None:
    """Give each text the entities of those of its words that are witnesses for their book."""
    books = defaultdict(list)
    for text in texts:
        books[text.book_id].append(text)
    written = set[str]().union(*(text.words for text in texts))
    found = [witness for book in books.values() for witness in _witnesses(book, written)]
    tags = tag(context for _, _, context in found)
    for text, word, context in found:
        labels = [label for entity, label in tags[context]["entities"] if word in split_words(entity)]
        text.tags = Tags(entities=[*text.tags["entities"], *((word, label) for label in labels[:1])], lemmas=None)


def _witnesses(book: Sequence[Text], written: set[str]) -> Iterator[tuple[Text, str, str]]:
    ordinary, seen = set().union(*(text.words for text in book)), Counter[str]()
    for text in book:
        for match in CAPITALISED.finditer(text.text):
            word = match[0].lower()
            if word in written and not MID_SENTENCE.match(text.text, match.start()):
                continue  # any word has a capital at the start of a sentence
            seen[word] += 1
            if seen[word] <= (USES_IF_DOUBTFUL if word in ordinary or LIKE_A_PEOPLE.search(word) else USES):
                yield text, match[0], _context(text.text, *match.span())


def _context(text: str, start: int, end: int) -> str:
    first, last = text.rfind(" ", 0, max(start - CONTEXT, 0)), text.find(" ", end + CONTEXT)
    return text[first + 1 : last if last > 0 else None]
