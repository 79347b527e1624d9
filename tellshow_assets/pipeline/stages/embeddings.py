"""The stage that embeds every passage."""

import pandas as pd

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.progress import track
from tellshow_assets.corpus.language import language_name
from tellshow_assets.corpus.tables import BOOKS, PASSAGES
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import pin
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import all_passages
from tellshow_assets.pipeline.stages.vocabulary import tagged_texts
from tellshow_assets.topics import search
from tellshow_assets.topics.embedding import Embedder
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.names import pool_names
from tellshow_assets.topics.tables import EMBEDDINGS
from tellshow_assets.topics.tagging import CAPITALISES_NOUNS
from tellshow_assets.topics.texts import Text

TAGGED_A_BOOK = 60  # passages, in a language whose capitals don't tell names from nouns


def study_embedder(inputs: Inputs) -> Embedder:
    return Embedder(
        pin(LanguageModel(model=inputs.settings.showtell.model), inputs.folder, inputs.cache, inputs.record)
    )


def _embed_passages(inputs: Inputs) -> Built:
    settings, embedder = inputs.settings.showtell, study_embedder(inputs)
    passages = all_passages(inputs)
    unread = sorted(language for language in set(passages["language"]) if not settings.reads(language))
    passages = passages[~passages["language"].isin(unread)]
    books = passages[passages["kind"] == "chunk"].groupby("book_id")
    names = {book_id: book_names(inputs, rows) for book_id, rows in track(books, len(books), "Hiding names")}
    rows = passages[["text", "book_id", "language"]].to_numpy()
    masked = (mask(text, names[book_id], language) for text, book_id, language in track(rows, len(rows), "Embedding"))
    vectors = embedder.embed(masked, inputs.cache)
    notes = [
        f"{settings.model} does not read {language_name(language)}, so `showtell` leaves those books out. Under "
        '[showtell], set model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".'
        for language in unread
    ]
    index = search.Index(passages["passage_id"].to_numpy(), vectors)
    described = (settings.model, embedder.weights.revision, len(passages))
    return Built({EMBEDDINGS: [described]}, notes, files={search.FILE: index.to_bytes()})


def book_names(inputs: Inputs, book: pd.DataFrame) -> set[str]:
    """From this book alone, so that neither the sample nor another book changes how its passages are embedded."""
    settings = inputs.settings.vocabulary
    key = digest(book["passage_id"].tolist(), book["language"].iloc[0], settings, code_digest(pool_names))
    names = [] if settings.names == "keep" else inputs.cache.get("book names", key)
    if names is None:
        if book["language"].iloc[0] in CAPITALISES_NOUNS:
            texts = tagged_texts(inputs, book.head(TAGGED_A_BOOK))
        else:
            texts = [Text(row.passage_id, row.book_id, row.language, row.text) for row in book.itertuples()]
        names = sorted(pool_names(texts, [], keep=settings.kept, keep_places=False)[texts[0].book_id])
        inputs.cache.put("book names", key, names)
    return set(names)


EMBEDDING_STAGE = Stage(
    "embeddings",
    "topics",
    "What every passage shows: its embedding, with names hidden.",
    _embed_passages,
    writes=[EMBEDDINGS],
    reads=[BOOKS, PASSAGES],
    sources=[sources.EMBEDDER, sources.NAMES],
)
