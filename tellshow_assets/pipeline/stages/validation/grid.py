"""The stage of the two-sample grid search. Its further models are tried, and not published."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import pandas as pd

from tellshow_assets.core.spelling import file_name
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.settings import Settings
from tellshow_assets.pipeline.source import only
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.fitting import outcomes
from tellshow_assets.pipeline.stages.loading import (
    BOOK_NAMES,
    MODELS,
    SAMPLE,
    all_passages,
    load_models,
    load_passages,
    passage_facts,
)
from tellshow_assets.pipeline.stages.validation.loading import as_first_named, model_ids
from tellshow_assets.pipeline.stages.vocabulary import tagged_texts
from tellshow_assets.topics.chunks import chunks_around
from tellshow_assets.topics.method import Material
from tellshow_assets.topics.methods.lda import LDA
from tellshow_assets.topics.result import Fit, topics
from tellshow_assets.topics.settings import Lda, Topics
from tellshow_assets.topics.tables import DOCUMENTS
from tellshow_assets.topics.vocabulary import make_bags
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.compare import labelled_items, of_code, on_a_side, topic_scores
from tellshow_assets.validation.concepts.grid import search
from tellshow_assets.validation.concepts.tables import CONCEPTS, GRID_SEARCH
from tellshow_assets.validation.settings import Concept, Grid
from tellshow_assets.validation.tested import note_test

Bags = dict[str, str]


def grid_stage(retold: Sequence[str]) -> Stage:
    """`retold` names the vocabulary stage of each set of retellings that LDA runs on."""
    return Stage(
        "grid_search",
        "evidence",
        "Chooses k, prompt, chunk length, priors and topic on half of the annotated books, and tests on the rest.",
        partial(_search, retold),
        writes=[GRID_SEARCH],
        reads=[*SAMPLE, *BOOK_NAMES, ITEM_VALUES, CONCEPTS, From(DOCUMENTS, retold), *MODELS],
        sources=[
            *(sources.GRIDS, sources.CODES, sources.SIDES, sources.CANDIDATES),
            *(sources.TESTS, *sources.VOCABULARY, sources.LEMMAS, sources.ITERATIONS),
        ],
    )


def _search(retold: Sequence[str], inputs: Inputs) -> Built:
    values, passages, rows, notes = inputs.read(ITEM_VALUES), passage_facts(inputs), [], []
    blocked = set(inputs.sql("SELECT concept FROM concepts WHERE obstacle IS NOT NULL")["concept"])
    for concept in inputs.settings.concept:
        if concept.grid is None:
            continue
        unit, labelled = labelled_items(of_code(values, concept), concept, ())
        scored = (
            (
                described | {"k": len(fit.word_weights), "listed": topics(fit, passages)["words"].tolist()},
                topic_scores(fit, passages, unit, concept.strongest),
            )
            for described, fit in _models(inputs, retold, concept, concept.grid)
        )
        resamples = inputs.settings.validation.resamples
        found = (
            [] if concept.name in blocked else search(scored, as_first_named(inputs, on_a_side(labelled)), resamples)
        )
        notes += [] if found else [f"{concept.name} has no grid search, since its annotations are too few or fail."]
        if found:
            note_test(
                inputs.record, {"concept": concept.name, "grid": concept.grid.model_dump(), "items": len(labelled)}
            )
        rows += [row | {"concept": concept.name, "topic_words": row["listed"][row["topic"] - 1]} for row in found]
    table = pd.DataFrame(rows, columns=GRID_SEARCH.names)
    return Built({GRID_SEARCH: table}, notes, preview=table.sort_values("chosen", ascending=False).head(10))


def _models(inputs: Inputs, retold: Sequence[str], concept: Concept, grid: Grid) -> Iterator[tuple[dict, Fit]]:
    for model in load_models(inputs, model_ids(inputs, concept.models)):
        source = "_".join(filter(None, (model.described["lm"], model.described["prompt"]))) or "passages"
        yield {"model_id": model.model_id, "source": source}, model.fit
    iterations = inputs.settings.topics.iterations
    for (source, words, bags), priors in product(_texts(inputs, retold, grid), grid.priors):
        name = f"grid_{source}_{f'chunks{words}_' if words else ''}{priors}"
        jobs, owner = [(k, 1) for k in grid.k if len(bags) > 1], f"{name} for {file_name(concept.name)}"
        settings = Settings(topics=Topics(iterations=iterations), lda=Lda(optimize_priors=priors == "optimised"))
        found = outcomes(LDA, Material(only(settings, LDA.settings), words=bags), jobs, owner, inputs.cache)
        for (k, _), outcome in zip(jobs, found, strict=True):
            assert outcome.fit
            yield {"model_id": f"{name}_k{k}", "source": source, "chunk_words": words, "priors": priors}, outcome.fit


def _texts(inputs: Inputs, retold: Sequence[str], grid: Grid) -> Iterator[tuple[str, int | None, Bags]]:
    if not grid.k:
        return
    for stage in retold:
        yield stage.removeprefix("vocabulary_"), None, dict(inputs.read(DOCUMENTS, stage).to_numpy())
    sample, tiles = load_passages(inputs).query("fitted"), all_passages(inputs).query("kind == 'chunk'")
    lemmas = inputs.settings.lda.lemmas
    for words in [None, *grid.chunk_words]:
        rows = chunks_around(tiles, sample["passage_id"], words) if words else sample
        chunks = dict(zip(rows["passage_id"], rows["chunk"], strict=True)) if words else None
        texts = tagged_texts(inputs, rows, lemmas=lemmas)
        bags = make_bags(texts, None, inputs.settings.vocabulary, lemmas=lemmas, chunks=chunks)
        yield "passages", words, {ids: " ".join(tokens) for ids, tokens in bags.tokens.items()}
