"""The stages of show and tell: every passage's embedding, and the topics of each set of retellings."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.progress import track
from tellshow_assets.corpus.language import language_name
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.tables import RETELLINGS
from tellshow_assets.lm.weights import pin
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import SAMPLE, load_passages
from tellshow_assets.pipeline.stages.models import (
    MODEL_TABLES,
    model_jobs,
    model_rows,
    model_settings,
    numbers_of_topics,
)
from tellshow_assets.pipeline.stages.retellings import MIN_PASSAGES
from tellshow_assets.pipeline.stages.vocabulary import tagged_texts
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics import search
from tellshow_assets.topics.embedding import Embedder
from tellshow_assets.topics.masking import mask
from tellshow_assets.topics.names import pool_names
from tellshow_assets.topics.showtell import Embedded, fit_showtell
from tellshow_assets.topics.tables import DOCUMENTS, EMBEDDINGS, REMOVED_NAMES
from tellshow_assets.topics.tagging import CAPITALISES_NOUNS
from tellshow_assets.topics.texts import Text

TAGGED_A_BOOK = 60  # passages, in a language whose capitals don't tell names from nouns


def embedding_stage(study: Study, labels: tuple[str, ...]) -> Stage:
    return Stage(
        "embeddings",
        "vocabulary",
        "What every passage shows: its embedding, with names hidden.",
        (EMBEDDINGS,),
        partial(_embed_passages, study),
        lambda: (study.settings.showtell, study.settings.vocabulary),
        needs=(*SAMPLE, *labels),
    )


def showtell_stage(study: Study, cells: Sequence[Retelling], order: int, needs: tuple[str, ...]) -> Stage:
    """The first cell gives the topics their words. The others are further retellings that are pooled with it."""
    retellings = (f"retellings_{cell.name}" for cell in cells)
    return Stage(
        f"topics_showtell_{cells[0].name}",
        "topics",
        "Show and tell: clusters of passages together with their retellings. Every passage gets topics.",
        MODEL_TABLES,
        partial(_showtell, study, cells, order),
        lambda: (model_settings(study, order), study.settings.showtell),
        needs=(*SAMPLE, *needs, "embeddings", *retellings, f"vocabulary_{cells[0].name}"),
    )


def study_embedder(study: Study, run: Run) -> Embedder:
    return Embedder(pin(LanguageModel(model=study.settings.showtell.model), study.folder, run.cache))


def _embed_passages(study: Study, run: Run) -> Built:
    settings, embedder = study.settings.showtell, study_embedder(study, run)
    passages = load_passages(run, sampled=False)
    unread = sorted(language for language in set(passages["language"]) if not settings.reads(language))
    passages = passages[~passages["language"].isin(unread)]
    books = passages[passages["kind"] == "chunk"].groupby("book_id")
    names = {book_id: book_names(study, run, rows) for book_id, rows in track(books, len(books), "Hiding names")}
    rows = passages[["text", "book_id", "language"]].to_numpy()
    masked = (mask(text, names[book_id], language) for text, book_id, language in track(rows, len(rows), "Embedding"))
    vectors = embedder.embed(masked, run.cache)
    notes = [
        f"{settings.model} does not read {language_name(language)}, so `showtell` leaves those books out. Under "
        '[showtell], set model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".'
        for language in unread
    ]
    index = search.Index(passages["passage_id"].to_numpy(), vectors)
    described = (settings.model, embedder.weights.revision, len(passages))
    return Built({EMBEDDINGS: [described]}, notes, files={search.FILE: index.to_bytes()})


def book_names(study: Study, run: Run, book: pd.DataFrame) -> set[str]:
    """From this book alone, so that neither the sample nor another book changes how its passages are embedded."""
    settings = study.settings.vocabulary
    key = digest(book["passage_id"].tolist(), book["language"].iloc[0], settings, code_digest(pool_names))
    names = [] if settings.names == "keep" else run.cache.get("book names", key)
    if names is None:
        if book["language"].iloc[0] in CAPITALISES_NOUNS:
            texts = tagged_texts(study, run, book.head(TAGGED_A_BOOK))
        else:
            texts = [Text(row.passage_id, row.book_id, row.language, row.text) for row in book.itertuples()]
        names = sorted(pool_names(texts, [], keep=settings.kept, keep_places=False)[texts[0].book_id])
        run.cache.put("book names", key, names)
    return set(names)


def embedded_texts(study: Study, run: Run, cells: Sequence[Retelling], index: search.Index) -> Embedded | None:
    """All that the method reads, or None if too few of the embedded passages have a usable retelling."""
    bags = run.working.read(DOCUMENTS, f"vocabulary_{cells[0].name}").set_index("passage_ids")["tokens"]
    usable = run.working.query(
        "SELECT passage_id FROM retellings JOIN sampled_passages USING (passage_id) "
        "WHERE retellings.stage = ? AND status = 'ok' AND fitted",
        [f"retellings_{cells[0].name}"],
    )
    retold = np.flatnonzero(pd.Index(index.passage_ids).isin(usable["passage_id"]))
    if len(retold) < MIN_PASSAGES or not bags.index.isin(index.passage_ids[retold]).any():
        return None
    ids = index.passage_ids[retold]
    told = _embed_retellings(run, study_embedder(study, run), cells, ids)
    return Embedded(index.passage_ids, index.vectors, retold, told, [bags.get(each, "").split() for each in ids])


def _showtell(study: Study, cells: Sequence[Retelling], order: int, run: Run) -> Built:
    name, settings, embedder = f"showtell_{cells[0].name}", study.settings.topics, study_embedder(study, run)
    texts = embedded_texts(study, run, cells, search.Index.from_bytes(run.file("embeddings", search.FILE)))
    usable = len(texts.retold) if texts else 0
    ks = [k for k in numbers_of_topics(study, run) if len(settings.seed_words) <= k <= usable]
    if not (texts and ks):
        return Built({}, [f"There are no topics for {name}: too few passages have a usable retelling."])
    phrases = [", ".join(words) for words in settings.seed_words.values()]
    seeded = dict(zip(settings.seed_words, embedder.embed(phrases, run.cache), strict=True))
    jobs = [job for job in model_jobs(study, run) if job[0] in ks]
    fits = (fit_showtell(texts, *job, seeded) for job in track(jobs, len(jobs), f"Fitting {name}"))
    built = model_rows(study, run, name, {"method": "showtell"} | cells[0].columns, order, jobs, fits)
    skipped = (k for k in numbers_of_topics(study, run) if k not in ks)
    built.notes.extend(f"{name} has no model of {k} topics, with {usable} usable retellings." for k in skipped)
    return built


def _embed_retellings(run: Run, embedder: Embedder, cells: Sequence[Retelling], ids: np.ndarray) -> np.ndarray:
    """For each passage, what its usable retellings tell, without names and without the words that we started with."""
    names = run.working.read(REMOVED_NAMES, f"vocabulary_{cells[0].name}")
    names = names["name"].str.lower().groupby(names["book_id"]).agg(frozenset)
    books = load_passages(run).set_index("passage_id")["book_id"]
    parts: list[pd.DataFrame] = []
    for cell in cells:
        rows = run.working.read(RETELLINGS, f"retellings_{cell.name}")
        rows = rows[(rows["status"] == "ok") & rows["passage_id"].isin(ids)]
        texts = [
            mask(text.removeprefix(cell.prompt.start), names.get(books[passage_id], ()), cell.language)
            for passage_id, text in rows[["passage_id", "text"]].to_numpy()
        ]
        if texts:
            vectors = embedder.embed(track(texts, len(texts), "Embedding"), run.cache)
            parts.append(pd.DataFrame(vectors, rows["passage_id"]))
    # Each prompt has a manner of its own, which would set apart the passages that lack one of the retellings.
    alike = [part - part.mean() + parts[0].mean() for part in parts]
    return pd.concat(alike).groupby(level=0).mean().loc[ids].to_numpy(np.float32)
