"""The stage of the two-sample grid search. Its further models are tried, and not published."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from tellshow_assets.core.spelling import file_name
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.corpus import SAMPLE, load_passages
from tellshow_assets.pipeline.stages.models import load_models
from tellshow_assets.pipeline.stages.topics import lda_fits
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.stages.validation.loading import model_ids, of_code, passage_facts
from tellshow_assets.pipeline.stages.vocabulary import tagged_texts
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.chunks import chunks_around
from tellshow_assets.topics.result import Fit, topics
from tellshow_assets.topics.tables import DOCUMENTS
from tellshow_assets.topics.vocabulary import make_bags
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.compare import labelled_items, on_a_side, topic_scores
from tellshow_assets.validation.concepts.grid import search
from tellshow_assets.validation.concepts.tables import GRID_SEARCH
from tellshow_assets.validation.settings import Concept, Grid

Bags = dict[str, str]


def grid_stage(study: Study, models: tuple[str, ...]) -> Stage:
    settings = study.settings
    return Stage(
        "grid_search",
        files.GROUP,
        "Chooses k, prompt, chunk length, priors and topic on half of the annotated books, and tests on the rest.",
        (GRID_SEARCH,),
        partial(_search, study, models),
        lambda: (settings.concept, settings.validation, settings.vocabulary, settings.lda, settings.topics),
        needs=(*SAMPLE, "annotations", "concept_tests", *_retold(models).values(), *models),
    )


def _retold(models: tuple[str, ...]) -> dict[str, str]:
    """The vocabulary stage of each set of retellings that LDA runs on."""
    names = [name.removeprefix("topics_retell_") for name in models if name.startswith("topics_retell_")]
    return {name: f"vocabulary_{name}" for name in names}


def _search(study: Study, models: tuple[str, ...], run: Run) -> Built:
    values, passages, rows, notes = run.working.read(ITEM_VALUES, "annotations"), passage_facts(run), [], []
    blocked = set(run.working.query("SELECT concept FROM concepts WHERE obstacle IS NOT NULL")["concept"])
    for concept in study.settings.concept:
        if concept.grid is None:
            continue
        unit, labelled = labelled_items(of_code(values, concept), concept, ())
        scored = (
            (
                described | {"k": len(fit.word_weights), "listed": topics(fit, passages)["words"].tolist()},
                topic_scores(fit, passages, unit, concept.strongest),
            )
            for described, fit in _models(study, run, models, concept, concept.grid)
        )
        resamples = study.settings.validation.resamples
        found = [] if concept.name in blocked else search(scored, on_a_side(labelled), resamples)
        notes += [] if found else [f"{concept.name} has no grid search, since its annotations are too few or fail."]
        rows += [row | {"concept": concept.name, "topic_words": row["listed"][row["topic"] - 1]} for row in found]
    table = pd.DataFrame(rows, columns=GRID_SEARCH.names)
    return Built({GRID_SEARCH: table}, notes, preview=table.sort_values("chosen", ascending=False).head(10))


def _models(
    study: Study, run: Run, models: tuple[str, ...], concept: Concept, grid: Grid
) -> Iterator[tuple[dict, Fit]]:
    for model in load_models(run, models, model_ids(run, concept.models)):
        source = "_".join(filter(None, (model.described["lm"], model.described["prompt"]))) or "passages"
        yield {"model_id": model.model_id, "source": source}, model.fit
    iterations = study.settings.topics.iterations
    for (source, words, bags), priors in product(_texts(study, run, models, grid), grid.priors):
        name = f"grid_{source}_{f'chunks{words}_' if words else ''}{priors}"
        jobs, owner = [(k, 1) for k in grid.k if len(bags) > 1], f"{name} for {file_name(concept.name)}"
        fits = lda_fits(run, owner, bags, jobs, iterations, priors == "optimised")
        for (k, _), fit in zip(jobs, fits, strict=True):
            yield {"model_id": f"{name}_k{k}", "source": source, "chunk_words": words, "priors": priors}, fit


def _texts(study: Study, run: Run, models: tuple[str, ...], grid: Grid) -> Iterator[tuple[str, int | None, Bags]]:
    if not grid.k:
        return
    for source, stage in _retold(models).items():
        yield source, None, dict(run.working.read(DOCUMENTS, stage).to_numpy())
    sample, tiles = load_passages(run).query("fitted"), load_passages(run, sampled=False).query("kind == 'chunk'")
    lemmas = study.settings.lda.lemmas
    for words in [None, *grid.chunk_words]:
        rows = chunks_around(tiles, sample["passage_id"], words) if words else sample
        chunks = dict(zip(rows["passage_id"], rows["chunk"], strict=True)) if words else None
        texts = tagged_texts(study, run, rows, lemmas=lemmas)
        bags = make_bags(texts, None, study.settings.vocabulary, lemmas=lemmas, chunks=chunks)
        yield "passages", words, {ids: " ".join(tokens) for ids, tokens in bags.tokens.items()}
