"""From tagged texts to the bags of words that are modelled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from sys import intern

from tellshow_assets.topics.names import pool_names, tagged_persons
from tellshow_assets.topics.settings import Vocabulary
from tellshow_assets.topics.texts import Text, split_words
from tellshow_assets.topics.wordlists import boilerplate, stop_words


@dataclass(frozen=True)
class Bags:
    tokens: dict[str, list[str]]  # by the passage ids that a bag stands for, with spaces between
    frequencies: Mapping[str, int]  # in how many bags each word is
    removed: Counter[tuple[str, str, str]]  # book, name and kind
    emptied: list[str]  # passages with no word left


def make_bags(
    passages: Sequence[Text],
    retellings: Sequence[Text] | None,
    settings: Vocabulary,
    *,
    lemmas: bool = False,
    chunks: Mapping[str, object] | None = None,
    known: Mapping[str, int] | None = None,
) -> Bags:
    """Bags of the retellings if there are any, else of the passages. Passages of one chunk share a bag.

    `known` is the vocabulary of a fitted model, if the bags are to be placed in one.
    """
    keep = _words_of(settings.keep)
    pooled = pool_names(passages, retellings or [], keep=settings.kept, keep_places=settings.keep_places)
    texts = passages if retellings is None else retellings
    stops = {
        language: _stop_words(settings, language, retold=retellings is not None) - keep
        for language in {text.language for text in texts}
    }
    removed: Counter[tuple[str, str, str]] = Counter()
    groups: dict[object, tuple[list[str], list[str]]] = {}
    for text in texts:
        names = _names_in(text, pooled, settings.names, keep)
        ids, tokens = groups.setdefault(chunks[text.passage_id] if chunks else text.passage_id, ([], []))
        ids.append(text.passage_id)
        for written, word in _lemmas(text) if lemmas else zip(text.words, map(str.lower, text.words), strict=True):
            if len(word) < settings.min_length or word in stops[text.language]:
                continue
            if written[0].isupper() and (kind := names.get(written.lower())):
                removed[text.book_id, written.capitalize(), kind] += 1
            else:
                tokens.append(intern(word))
    frequencies = _frequencies([tokens for _, tokens in groups.values()], settings) if known is None else known
    bags = {" ".join(ids): [word for word in tokens if word in frequencies] for ids, tokens in groups.values()}
    emptied = [passage_id for ids, tokens in bags.items() if not tokens for passage_id in ids.split()]
    return Bags({ids: tokens for ids, tokens in bags.items() if tokens}, frequencies, removed, emptied)


def _names_in(text: Text, pooled: Mapping[str, dict[str, str]], how: str, keep: set[str]) -> dict[str, str]:
    if how == "passage":
        return {name: kind for name, kind in tagged_persons(text).items() if name not in keep}
    return pooled[text.book_id] if how == "book" else {}


def _words_of(entries: Sequence[str]) -> set[str]:
    return {word.lower() for entry in entries for word in split_words(entry)}


def _lemmas(text: Text) -> list[tuple[str, str]]:
    return [(written, lemma.lower()) for written, lemma in text.tags["lemmas"] or [] if lemma.isalpha()]


def _stop_words(settings: Vocabulary, language: str, *, retold: bool) -> set[str]:
    words = _words_of(settings.stop_words)
    if settings.standard_stop_words:
        words |= stop_words(language) | (boilerplate(language) if retold else set())
    return words


def _frequencies(bags: Sequence[list[str]], settings: Vocabulary) -> dict[str, int]:
    """The words that are neither too rare nor too common."""
    least, most = settings.min_documents or min(max(len(bags) // 200, 2), 5), settings.max_share * len(bags)
    counts = Counter(word for tokens in bags for word in set(tokens))
    return {word: count for word, count in sorted(counts.items()) if least <= count <= most}
