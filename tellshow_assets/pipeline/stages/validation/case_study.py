"""The stage of the case study: reading the topics against the annotations."""

from collections.abc import Iterator

from tellshow_assets.core.schema import Table
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.validation.loading import CANDIDATES, candidate_scores, chosen_topics
from tellshow_assets.validation.annotations.tables import ITEM_VALUES
from tellshow_assets.validation.concepts.case_study import (
    best_topics,
    curves,
    joined,
    passages_to_read,
    top_topics,
)
from tellshow_assets.validation.concepts.compare import labelled_items, of_code, on_a_side, passage_scores
from tellshow_assets.validation.concepts.tables import (
    ANNOTATION_TOPICS,
    CONCEPT_PASSAGES,
    CONCEPT_TESTS,
    DRAWN_PASSAGES,
    THRESHOLD_CURVES,
)
from tellshow_assets.validation.settings import Concept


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
        if topics := chosen_topics(inputs, concept)["topic"].tolist() or best_topics(tests, concept, model.model_id):
            yield THRESHOLD_CURVES, model.model_id, list(curves(scores.loc[present.index, topics], present, drawn))
            judged = present if unit == "passage" else present.head(0)  # a book's value says nothing of a passage
            listed = passages_to_read(passage_scores(model.fit)[topics].max(axis=1), judged, set(values["item"]))
            yield CONCEPT_PASSAGES, model.model_id, [row | {"topics": joined(topics)} for row in listed]


CASE_STUDY_STAGE = Stage(
    "case_study",
    "evidence",
    "Each concept's top topics, precision and recall by threshold, worst errors, and passages to read next.",
    _case_study,
    writes=[ANNOTATION_TOPICS, THRESHOLD_CURVES, CONCEPT_PASSAGES],
    reads=[PASSAGES, ITEM_VALUES, CONCEPT_TESTS, DRAWN_PASSAGES, *CANDIDATES],
    sources=[sources.CODES, sources.SIDES, sources.CANDIDATES],
)
