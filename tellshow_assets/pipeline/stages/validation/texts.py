"""The topics' rivals that need the books' own words: word lists, and the tf-idf baseline."""

from functools import partial
from importlib.metadata import version

import pandas as pd

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.tables import BOOKS
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.vocabulary import tagged_texts
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets.validation.concepts.accuracy import baseline_accuracy
from tellshow_assets.validation.concepts.compare import strongest_by_book
from tellshow_assets.validation.concepts.tables import WORD_LISTS
from tellshow_assets.validation.concepts.wordlists import grow, list_counts, read_words
from tellshow_assets.validation.settings import Concept

_GROWN = "grown word list"
# The _md pipelines share vectors between words: in the English one, "love" has the neighbours of "hate".
_VECTORS = {"en": "en_core_web_lg", "de": "de_core_news_lg"}


def _word_lists(inputs: Inputs) -> Built:
    rows, notes = [], []
    for concept in inputs.settings.concept:
        lists = {name: read_words(inputs.folder / name) for name in concept.word_lists}
        notes += [
            f"{name} has the phrase {phrase!r}, which is never counted: a word list counts single words."
            for name, words in lists.items()
            for phrase in [word for word in words if " " in word][:1]
        ]
        if concept.seed_words:
            lists[_GROWN], unknown = _grown(inputs, concept)
            notes += [
                f"The seed word {seed!r} of {concept.name} has no vector, so it adds no others." for seed in unknown
            ]
        rows += [(concept.name, name, word, rank) for name in lists for rank, word in enumerate(lists[name], start=1)]
    return Built({WORD_LISTS: rows}, notes)


def _grown(inputs: Inputs, concept: Concept) -> tuple[list[str], list[str]]:
    language = inputs.sql("SELECT language FROM books GROUP BY 1 ORDER BY sum(words) DESC, 1")["language"][0]
    advice = f'Under [validation], set vectors = {{ {language} = "NAME" }}, with a pipeline that ends in _md or _lg.'
    if not (name := (_VECTORS | inputs.settings.validation.vectors).get(language)):
        raise StudyError(f"`seed_words` needs word vectors for the books' language. {advice}")
    folder = find_pipeline(name, inputs.folder)

    def grown() -> tuple[list[str], list[str]]:
        from spacy.vocab import Vocab

        vocab = Vocab().from_disk(folder / "vocab")
        if not vocab.vectors.n_keys:
            raise StudyError(f"The spaCy pipeline {name} has no word vectors. {advice}")
        return grow(concept.seed_words, vocab)

    code = code_digest(grow)
    key = digest(concept.seed_words, (folder / "meta.json").read_bytes(), code)
    return inputs.cache.latest(f"grown list of {concept.name}", key, grown)


def _passages_of(inputs: Inputs, unit: str, items: pd.DataFrame) -> pd.DataFrame:
    item, only = ("book_id", "AND kind = 'chunk'") if unit == "book" else ("passage_id", "")
    query = f"""SELECT {item} AS item, passage_id, book_id, language, p.words, text
        FROM passages p JOIN books USING (book_id) WHERE {item} IN (SELECT unnest(?)) {only} ORDER BY passage_id"""
    return inputs.sql(query, [items.index.tolist()])


def word_list_shares(inputs: Inputs, concept: Concept, unit: str, items: pd.DataFrame) -> pd.DataFrame:
    """Each list's share of each annotated item's words."""
    rows = inputs.read(WORD_LISTS)
    lists = rows[rows["concept"] == concept.name].groupby("word_list")["word"].agg(list).to_dict()
    if not lists or items.empty:
        return items[[]]
    passages = _passages_of(inputs, unit, items)
    counts = list_counts(tagged_texts(inputs, passages, lemmas=True), lists).set_axis(passages.index)
    if concept.strongest:
        return strongest_by_book(counts.div(passages["words"], axis=0), passages["item"], concept.strongest)
    return counts.groupby(passages["item"]).sum().div(passages.groupby("item")["words"].sum(), axis=0)


def baseline(inputs: Inputs, concept: Concept, unit: str, items: pd.DataFrame) -> float | None:
    """None if there are no texts, as when the items are only rows of features."""
    passages = _passages_of(inputs, unit, items)
    if passages.empty:
        return None
    texts = passages.groupby("item")["text"].agg("\n".join)
    items = items.loc[texts.index]
    code = (code_digest(baseline_accuracy), version("scikit-learn"))
    key = digest(code, passages["passage_id"].tolist(), items.to_csv())
    test = partial(baseline_accuracy, texts, items["present"].to_numpy(bool), items["book"].to_numpy(str))
    return inputs.cache.latest(f"baseline of {concept.name}", key, test)


WORD_LISTS_STAGE = Stage(
    "word_lists",
    "evidence",
    "Word lists, as supplied or as grown from seed words.",
    _word_lists,
    writes=[WORD_LISTS],
    reads=[BOOKS],
    sources=[sources.WORD_LISTS, sources.VECTORS],
)
