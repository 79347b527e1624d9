"""The stages that remove names and filter words, for the passages and for each set of retellings."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from tellshow_assets.corpus.language import language_name
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.lm.tables import RETELLINGS
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import SAMPLE, all_passages, load_passages, retellings_of, vocabulary_of
from tellshow_assets.topics.chunks import chunks_around
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets.topics.tables import DOCUMENTS, PLACED_DOCUMENTS, REMOVED_NAMES, VOCABULARY
from tellshow_assets.topics.tagging import CAPITALISES_NOUNS, tag
from tellshow_assets.topics.texts import Text
from tellshow_assets.topics.vocabulary import Bags, make_bags
from tellshow_assets.topics.witnesses import tag_witnesses

_TABLES = (VOCABULARY, REMOVED_NAMES, DOCUMENTS, PLACED_DOCUMENTS, REJECTED)


def passage_vocabulary() -> Stage:
    return Stage(
        vocabulary_of(None),
        "topics",
        "The passages' own words, without names, stop words and rare words.",
        _of_passages,
        writes=_TABLES,
        reads=SAMPLE,
        sources=[*sources.VOCABULARY, sources.LEMMAS, sources.CHUNKS],
    )


def retelling_vocabulary(cell: Retelling) -> Stage:
    return Stage(
        vocabulary_of(cell),
        "topics",
        "The retellings' words, without names, stop words, boilerplate and rare words.",
        partial(_of_retellings, cell),
        writes=_TABLES,
        reads=[*SAMPLE, From(RETELLINGS, [retellings_of(cell)])],
        sources=[*sources.VOCABULARY, sources.LANGUAGE],
        precheck=partial(_find_pipeline, cell.language),
    )


def _find_pipeline(language: str, inputs: Inputs) -> None:
    if name := inputs.settings.vocabulary.pipeline_for(language):
        find_pipeline(name, inputs.folder)


def tagged_texts(inputs: Inputs, rows: pd.DataFrame, *, lemmas: bool = False) -> list[Text]:
    """Rows with a passage_id, book_id, language and text, each tagged by its language's pipeline if it has one."""
    settings = inputs.settings.vocabulary
    texts = [Text(*row) for row in rows[["passage_id", "book_id", "language", "text"]].to_numpy()]
    for language in set(rows["language"]):
        name, own = settings.pipeline_for(language), [text for text in texts if text.language == language]
        if not name or (settings.names == "keep" and not lemmas):
            continue
        tagger = partial(tag, pipeline=find_pipeline(name, inputs.folder), cache=inputs.cache, lemmas=lemmas)
        if settings.names == "book" and not lemmas and language not in CAPITALISES_NOUNS:
            tag_witnesses(own, tagger)
        else:
            tags = tagger(text.text for text in own)
            for text in own:
                text.tags = tags[text.text]
    return texts


def _of_passages(inputs: Inputs) -> Built:
    lda, passages, chunks = inputs.settings.lda, load_passages(inputs), None
    if lda.chunk_words:
        tiles = all_passages(inputs).query("kind == 'chunk'")
        tiles["fitted"] = ~tiles["book_id"].isin(passages["book_id"][~passages["fitted"]])
        quotes = passages.query("kind == 'quote'").assign(chunk=lambda rows: rows["passage_id"])
        passages = pd.concat([chunks_around(tiles, passages["passage_id"], lda.chunk_words), quotes])
        chunks = dict(zip(passages["passage_id"], passages["chunk"], strict=True))

    def bags(rows: pd.DataFrame, known: Mapping[str, int] | None) -> Bags:
        texts = tagged_texts(inputs, rows, lemmas=lda.lemmas)
        return make_bags(texts, None, inputs.settings.vocabulary, lemmas=lda.lemmas, chunks=chunks, known=known)

    languages = sorted(set(passages["language"]))
    notes = [
        f"{language_name(code)} has no spaCy pipeline, so its names were found by their capitals alone"
        f"{' and it has no lemmas' if lda.lemmas else ''}. Name one under [vocabulary.pipelines]."
        for code in languages
        if not inputs.settings.vocabulary.pipeline_for(code)
    ]
    if len(languages) > 1:
        notes.append("The books are in several languages, which share no words, so `lda` gives each its own topics.")
    return _built("passages", bags, passages, notes)


def _of_retellings(cell: Retelling, inputs: Inputs) -> Built:
    retellings = inputs.read(RETELLINGS).query("status == 'ok'")
    passages = load_passages(inputs).merge(
        retellings[["passage_id", "text"]], on="passage_id", suffixes=("", "_retold")
    )
    settings = inputs.settings.vocabulary
    if cell.prompt_name == "setting":
        settings = settings.model_copy(update={"keep_places": True})

    def bags(rows: pd.DataFrame, known: Mapping[str, int] | None) -> Bags:
        originals = tagged_texts(inputs, rows) if settings.names == "book" else []
        retold = tagged_texts(inputs, rows.assign(text=rows["text_retold"], language=cell.language))
        return make_bags(originals, retold, settings, known=known)

    return _built(cell.name, bags, passages, [])


def _built(
    source: str,
    bags: Callable[[pd.DataFrame, Mapping[str, int] | None], Bags],
    passages: pd.DataFrame,
    notes: list[str],
) -> Built:
    fitted = bags(passages[passages["fitted"]], None)
    placed = bags(passages[~passages["fitted"]], fitted.frequencies)
    files = dict(zip(passages["passage_id"], passages["file"], strict=True))
    reason = f"is left after filtering, so LDA on {source} gives it no topics."
    vocabulary = pd.DataFrame(fitted.frequencies.items(), columns=["word", "documents"]).assign(source=source)
    return Built(
        {
            VOCABULARY: vocabulary,
            REMOVED_NAMES: [
                (source, *name, count) for name, count in sorted((fitted.removed + placed.removed).items())
            ],
            DOCUMENTS: [(passage_ids, " ".join(tokens)) for passage_ids, tokens in fitted.tokens.items()],
            PLACED_DOCUMENTS: [(passage_ids, " ".join(tokens)) for passage_ids, tokens in placed.tokens.items()],
            REJECTED: [
                ("passage", files[each], None, f"No word of {each} {reason}")
                for each in fitted.emptied + placed.emptied
            ],
        },
        notes,
        preview=vocabulary.sort_values("documents", ascending=False).head(20).drop(columns="source"),
    )
