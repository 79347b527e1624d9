"""The stages that remove names and filter words, for the passages and for each set of retellings."""

from functools import partial

import pandas as pd

from tellshow_assets.corpus.language import language_name
from tellshow_assets.defs.corpus import SAMPLE, load_passages
from tellshow_assets.defs.retellings import require_enough
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.study import Study
from tellshow_assets.topics.chunks import chunks_around
from tellshow_assets.topics.pipelines import find_pipeline
from tellshow_assets.topics.tagging import Tags, tag
from tellshow_assets.topics.texts import Text
from tellshow_assets.topics.vocabulary import Bags, make_bags
from tellshow_assets.warehouse.stages import Built, Run, Stage
from tellshow_assets.warehouse.tables.corpus import REJECTED
from tellshow_assets.warehouse.tables.retellings import RETELLINGS
from tellshow_assets.warehouse.tables.topics import DOCUMENTS, REMOVED_NAMES, VOCABULARY

_TABLES = (VOCABULARY, REMOVED_NAMES, DOCUMENTS, REJECTED)


def passage_vocabulary(study: Study) -> Stage:
    return Stage(
        "vocabulary_passages",
        "vocabulary",
        "The passages' own words, without names, stop words and rare words.",
        _TABLES,
        partial(_of_passages, study),
        lambda: (study.settings.vocabulary, study.settings.lda),
        needs=SAMPLE,
    )


def retelling_vocabulary(study: Study, cell: Retelling) -> Stage:
    return Stage(
        f"vocabulary_{cell.name}",
        "vocabulary",
        "The retellings' words, without names, stop words, boilerplate and rare words.",
        _TABLES,
        partial(_of_retellings, study, cell),
        lambda: (study.settings.vocabulary, cell.language),
        needs=(*SAMPLE, f"retellings_{cell.name}"),
    )


def tagged_texts(study: Study, run: Run, rows: pd.DataFrame, *, lemmas: bool = False) -> list[Text]:
    """Rows with a passage_id, book_id, language and text, each tagged by its language's pipeline if it has one."""
    settings = study.settings.vocabulary
    tags: dict[str, Tags] = {}
    for language, texts in rows.groupby("language")["text"]:
        name = settings.pipeline_for(str(language))
        if name and (lemmas or settings.names != "keep"):
            tags |= tag(texts, find_pipeline(name, study.folder), run.cache, lemmas=lemmas)
    untagged = Tags(entities=[], lemmas=None)
    columns = rows[["passage_id", "book_id", "language", "text"]].to_numpy()
    return [Text(passage, book, language, text, tags.get(text, untagged)) for passage, book, language, text in columns]


def _of_passages(study: Study, run: Run) -> Built:
    lda, passages, chunks = study.settings.lda, load_passages(run), None
    require_enough(study, passages)
    if lda.chunk_words:
        tiles = load_passages(run, sampled=False).query("kind == 'chunk'")
        quotes = passages.query("kind == 'quote'").assign(chunk=passages["passage_id"])
        passages = pd.concat([chunks_around(tiles, passages["passage_id"], lda.chunk_words), quotes])
        chunks = dict(zip(passages["passage_id"], passages["chunk"], strict=True))
    texts = tagged_texts(study, run, passages, lemmas=lda.lemmas)
    bags = make_bags(texts, None, study.settings.vocabulary, lemmas=lda.lemmas, chunks=chunks)
    languages = sorted(set(passages["language"]))
    notes = [
        f"{language_name(code)} has no spaCy pipeline, so its names were found by their capitals alone"
        f"{' and it has no lemmas' if lda.lemmas else ''}. Name one under [vocabulary.pipelines]."
        for code in languages
        if not study.settings.vocabulary.pipeline_for(code)
    ]
    if len(languages) > 1:
        notes.append("The books are in several languages, which share no words, so `lda` gives each its own topics.")
    return _built("passages", bags, passages, notes)


def _of_retellings(study: Study, cell: Retelling, run: Run) -> Built:
    retellings = run.working.read(RETELLINGS, f"retellings_{cell.name}").query("status == 'ok'")
    passages = load_passages(run).merge(retellings[["passage_id", "text"]], on="passage_id", suffixes=("", "_retold"))
    retold = passages.assign(text=passages["text_retold"], language=cell.language)
    pooled = passages if study.settings.vocabulary.names == "book" else passages[:0]
    bags = make_bags(tagged_texts(study, run, pooled), tagged_texts(study, run, retold), study.settings.vocabulary)
    return _built(cell.name, bags, passages, [])


def _built(source: str, bags: Bags, passages: pd.DataFrame, notes: list[str]) -> Built:
    files = dict(zip(passages["passage_id"], passages["file"], strict=True))
    reason = "No word of {} is left after filtering, so it has no topics in the models of " + source + "."
    vocabulary = pd.DataFrame(bags.frequencies.items(), columns=["word", "documents"]).assign(source=source)
    return Built(
        {
            VOCABULARY: vocabulary,
            REMOVED_NAMES: [(source, *name, count) for name, count in sorted(bags.removed.items())],
            DOCUMENTS: [(passage_ids, " ".join(tokens)) for passage_ids, tokens in bags.tokens.items()],
            REJECTED: [("passage", files[each], None, reason.format(each)) for each in bags.emptied],
        },
        notes,
        preview=vocabulary.sort_values("documents", ascending=False).head(20).drop(columns="source"),
    )
