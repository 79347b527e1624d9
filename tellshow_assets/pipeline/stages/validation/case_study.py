"""The stages of the case study: drawing passages to annotate, and reading the topics against the annotations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tellshow_assets.core.schema import Table
from tellshow_assets.core.spelling import file_name
from tellshow_assets.corpus.tables import BOOKS, PASSAGES
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, From, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import MODELS, all_passages
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.stages.validation.files import load_codebook
from tellshow_assets.pipeline.stages.validation.loading import candidate_scores
from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.sheets.write import csv_bytes
from tellshow_assets.topics.wordlists import stop_words
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.case_study import (
    best_topics,
    curves,
    joined,
    passages_to_read,
    top_topics,
)
from tellshow_assets.validation.concepts.compare import labelled_items, of_code, on_a_side, passage_scores
from tellshow_assets.validation.concepts.keywords import Concordance, draw_passages
from tellshow_assets.validation.concepts.tables import (
    ANNOTATION_TOPICS,
    CONCEPT_PASSAGES,
    CONCEPT_TESTS,
    DRAWN_PASSAGES,
    KEYWORDS,
    THRESHOLD_CURVES,
)
from tellshow_assets.validation.concepts.wordlists import read_words
from tellshow_assets.validation.settings import DEFAULT_DRAW, Concept


def _keywords(inputs: Inputs, concept: Concept, concordance: Concordance, languages: set[str]) -> list[tuple]:
    listed = (
        read_words(inputs.folder / each) if each.endswith(".txt") else [each.lower()] for each in concept.keywords
    )
    given = list(dict.fromkeys(word for words in listed for word in words))
    unwanted = {*given, *map(str.lower, concept.not_keywords)}.union(*map(stop_words, languages))
    companions = concordance.companions(given if concept.widen is None else concept.widen, unwanted)
    return [(word, None, None) for word in given] + companions


def _draw(inputs: Inputs) -> Built:
    passages = all_passages(inputs)
    concordance, codebook = Concordance(passages["text"].tolist()), load_codebook(inputs)
    keywords, draws, sheets, notes = [], [], {}, []
    for concept in (each for each in inputs.settings.concept if each.keywords or each.annotate):
        has_keyword = np.zeros(len(passages), bool)
        for keyword, *origin in _keywords(inputs, concept, concordance, set(passages["language"])):
            has_keyword[rows := concordance.passages_with(keyword)] = True
            keywords.append((concept.name, keyword, *origin, len(rows)))
        if concept.keywords and not has_keyword.any():
            notes.append(f"No passage has a keyword of {concept.name}, so all are drawn at random.")
        drawn = draw_passages(passages, has_keyword, concept.annotate or DEFAULT_DRAW, concept.random_share)
        sheet = f"sheets/annotate_{file_name(concept.name)}.csv"
        draws.append(drawn.assign(concept=concept.name, sheet=sheet, sheet_row=drawn.index + 1))
        parts = next((code.parts for name, code in codebook.items() if name_key(name) == name_key(concept.code)), [])
        to_fill = [*(parts or [concept.code]), "annotator", "notes"]
        sheets[sheet] = csv_bytes(drawn[["passage_id", "text"]].assign(**dict.fromkeys(to_fill)))
    today, key = pd.concat(draws, ignore_index=True), list(DRAWN_PASSAGES.key)
    every, kept = files.remember(inputs, DRAWN_PASSAGES, sources.DRAWN_PASSAGES, today[DRAWN_PASSAGES.names[:-2]], key)
    every = every.astype({"probability": float, "stratum_size": int}).join(today[["sheet", "sheet_row"]])
    every = every[every["passage_id"].isin(passages["passage_id"]) & every["concept"].isin(today["concept"])]
    return Built({DRAWN_PASSAGES: every, KEYWORDS: keywords}, notes, files=sheets | kept)


def _case_study(inputs: Inputs) -> Built:
    tables: dict[Table, list[dict]] = {ANNOTATION_TOPICS: [], THRESHOLD_CURVES: [], CONCEPT_PASSAGES: []}
    for concept in inputs.settings.concept:
        for table, model_id, rows in _of_concept(inputs, concept):
            tables[table] += [row | {"concept": concept.name, "model_id": model_id} for row in rows]
    return Built(tables)


def _of_concept(inputs: Inputs, concept: Concept) -> Iterator[tuple[Table, str, list[dict]]]:
    values = of_code(inputs.read(ITEM_VALUES), concept)
    tests = inputs.read(CONCEPT_TESTS).dropna(subset="corrected_p")
    drawn = inputs.read(DRAWN_PASSAGES).loc[lambda rows: rows["concept"] == concept.name]
    unit, labelled = labelled_items(values, concept, ())
    for model, scores in candidate_scores(inputs, concept, unit):
        covered = labelled[labelled.index.isin(scores.index)]
        present = on_a_side(covered)["present"]
        yield ANNOTATION_TOPICS, model.model_id, top_topics(scores.loc[covered.index], covered["value"])
        if topics := concept.topics or best_topics(tests, concept, model.model_id):
            yield THRESHOLD_CURVES, model.model_id, list(curves(scores.loc[present.index, topics], present, drawn))
            judged = present if unit == "passage" else present.head(0)  # a book's value says nothing of a passage
            listed = passages_to_read(passage_scores(model.fit)[topics].max(axis=1), judged, set(values["item"]))
            yield CONCEPT_PASSAGES, model.model_id, [row | {"topics": joined(topics)} for row in listed]


DRAWING_STAGE = Stage(
    "drawn_passages",
    "evidence",
    "Passages to annotate, drawn by keywords and at random. They don't change what is modelled.",
    _draw,
    writes=[DRAWN_PASSAGES, KEYWORDS],
    reads=[BOOKS, From(PASSAGES, ["passages"])],
    sources=[sources.DRAWS, sources.DRAWN_PASSAGES, *files.CODEBOOK],
)
CASE_STUDY_STAGE = Stage(
    "case_study",
    "evidence",
    "Each concept's top topics, precision and recall by threshold, worst errors, and passages to read next.",
    _case_study,
    writes=[ANNOTATION_TOPICS, THRESHOLD_CURVES, CONCEPT_PASSAGES],
    reads=[PASSAGES, ITEM_VALUES, CONCEPT_TESTS, DRAWN_PASSAGES, *MODELS],
    sources=[sources.CODES, sources.SIDES, sources.CANDIDATES],
)
