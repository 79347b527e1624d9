"""The stage that tests each concept's candidates."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tellshow_assets.core.code import code_digest
from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.stages.validation.files import load_codebook
from tellshow_assets.pipeline.stages.validation.loading import (
    CANDIDATES,
    ITEMS,
    as_first_named,
    candidate_scores,
    candidate_topics,
    chosen_topics,
    load_items,
)
from tellshow_assets.pipeline.stages.validation.texts import baseline, word_list_shares
from tellshow_assets.validation.annotations.checks import Fault
from tellshow_assets.validation.annotations.consensus import annotators_values
from tellshow_assets.validation.annotations.tables import ANNOTATIONS, DATA_CHECKS, ITEM_VALUES
from tellshow_assets.validation.concepts import evidence
from tellshow_assets.validation.concepts.compare import compare, labelled_items, of_code, on_a_side
from tellshow_assets.validation.concepts.evidence import Judgements
from tellshow_assets.validation.concepts.features import read_features
from tellshow_assets.validation.concepts.tables import CONCEPT_TESTS, CONCEPTS, WORD_LISTS
from tellshow_assets.validation.settings import Concept, Validation
from tellshow_assets.validation.tested import note_test

Candidates = tuple[list[dict[str, Any]], pd.DataFrame]  # what each column is, and the scores by item
Features = dict[str, pd.DataFrame]  # scores by item, for each file


def _tests(inputs: Inputs) -> Built:
    names, known = {name for concept in inputs.settings.concept for name in concept.features}, load_items(inputs)
    features = {name: read_features(inputs.folder / name, known) for name in sorted(names)}
    values, codings = inputs.read(ITEM_VALUES), inputs.read(ANNOTATIONS)
    codebook = load_codebook(inputs)
    annotated = Judgements(values, codings, annotators_values(codings, codebook), codebook)
    described, tables, faults = [], [], []
    for concept in inputs.settings.concept:
        outside = {name: features[name][0] for name in concept.features}
        row, tests, found = _test(inputs, concept, annotated, outside)
        described.append(row)
        tables.append(tests)
        faults += found
    rejected = [("row", name, each.line, each.reason) for name, (_, problems) in features.items() for each in problems]
    table = pd.concat(tables, ignore_index=True).reindex(columns=CONCEPT_TESTS.names)
    best = table.sort_values("corrected_p").groupby("concept").head(3)
    return Built(
        {CONCEPT_TESTS: table, CONCEPTS: described, DATA_CHECKS: faults, REJECTED: rejected},
        notes=[fault.reason for fault in faults],
        faults=files.findings(faults),
        preview=best[["concept", "feature", "model_id", "n_yes", "n_no", "accuracy", "corrected_p", "supported"]],
    )


def _test(
    inputs: Inputs, concept: Concept, annotated: Judgements, outside: Features
) -> tuple[dict[str, Any], pd.DataFrame, list[Fault]]:
    """A concept's row of `concepts`, its tests, and its faults."""
    settings, scored = inputs.settings.validation, {item for scores in outside.values() for item in scores.index}
    unit, labelled = labelled_items(of_code(annotated.values, concept), concept, scored)
    items = as_first_named(inputs, on_a_side(labelled))
    candidates = [*_own_candidates(inputs, concept, unit, items), *_outside(concept, outside)]
    columns, scores = _joined(candidates, items)
    items = items[scores.notna().any(axis=1)]
    row = evidence.describe(concept, annotated, items) | {"unit": unit}
    found = list(evidence.obstacles(concept, row, annotated.values, settings))
    tests = pd.DataFrame(columns).join(_compared(inputs, concept, scores, items, settings))
    is_tested = tests["corrected_p"].notna().any()
    too_few = f"No candidate scores `min_class` books on each side of {concept.name}. Annotate more."
    obstacles = [
        *chosen_topics(inputs, concept)["detached"].dropna(),
        *(fault.reason for fault, stops in found if stops),
    ]
    row["obstacle"] = " ".join(obstacles) or (None if is_tested else too_few)
    tests = tests.assign(
        concept=concept.name,
        supported=(tests["corrected_p"] <= settings.significance) & (row["obstacle"] is None),
        baseline_accuracy=baseline(inputs, concept, unit, items) if is_tested else None,
    )
    if is_tested:
        note_test(inputs.record, _summary(concept, tests, items))
    return row, tests, [fault for fault, _ in found]


def _summary(concept: Concept, tests: pd.DataFrame, items: pd.DataFrame) -> dict[str, object]:
    return {
        "concept": concept.name,
        "models": tests["model_id"].dropna().unique().tolist() if "model_id" in tests else [],
        "candidates": len(tests),
        "items": len(items),
        "least_corrected_p": float(tests["corrected_p"].min()),
        "supported": int(tests["supported"].sum()),
    }


def _own_candidates(inputs: Inputs, concept: Concept, unit: str, items: pd.DataFrame) -> Iterator[Candidates]:
    for model, scores in candidate_scores(inputs, concept, unit):
        topics = candidate_topics(inputs, concept, model)
        columns = [{"feature": f"topic {n}", "origin": "topic", "model_id": model.model_id, "topic": n} for n in topics]
        yield columns, scores.reindex(items.index)[topics]
    shares = word_list_shares(inputs, concept, unit, items)
    yield [{"feature": name, "origin": "word list"} for name in shares], shares


def _outside(concept: Concept, tables: Features) -> Iterator[Candidates]:
    columns = [column for scores in tables.values() for column in scores]
    if absent := [column for column in concept.feature_columns if column not in columns]:
        raise StudyError(f"The features of {concept.name} have no column {absent[0]!r}. Use {', '.join(columns[:40])}.")
    for file, table in tables.items():
        scores = table.filter(concept.feature_columns or columns)
        names = [f"{column} ({file})" if len(tables) > 1 else column for column in scores]
        yield [{"feature": name, "origin": "outside"} for name in names], scores


def _joined(candidates: list[Candidates], items: pd.DataFrame) -> Candidates:
    scores = pd.concat([items[[]], *(each.reindex(items.index) for _, each in candidates)], axis=1, ignore_index=True)
    return [column for columns, _ in candidates for column in columns], scores


def _compared(
    inputs: Inputs, concept: Concept, scores: pd.DataFrame, items: pd.DataFrame, settings: Validation
) -> pd.DataFrame:
    limits = (settings.resamples, settings.min_class)
    key = digest(code_digest(compare), scores.to_numpy().tolist(), items.to_csv(), limits)
    found = inputs.cache.latest(
        f"tests of {concept.name}", key, lambda: compare(scores, items, *limits).to_dict("list")
    )
    return pd.DataFrame(found)


CONCEPT_TESTS_STAGE = Stage(
    "concept_tests",
    "evidence",
    "Every candidate topic, word list and outside feature against each concept's annotations.",
    _tests,
    writes=[CONCEPT_TESTS, CONCEPTS, DATA_CHECKS, REJECTED],
    reads=[*ITEMS, ANNOTATIONS, ITEM_VALUES, WORD_LISTS, *CANDIDATES],
    sources=[
        *(sources.CODES, sources.SIDES, sources.DEFINITIONS, sources.CANDIDATES),
        *(sources.TESTS, sources.MIN_AGREEMENT, sources.NAMES, *files.CODEBOOK),
    ],
    warnings=evidence.CHECKS,
)
