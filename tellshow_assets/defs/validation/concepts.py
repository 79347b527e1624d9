"""The stage that tests each concept's candidates."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any

import pandas as pd

from tellshow_assets.defs.validation import files
from tellshow_assets.defs.validation.annotations import load_codebook, load_items
from tellshow_assets.defs.validation.loading import candidate_scores, candidate_topics, of_code
from tellshow_assets.defs.validation.texts import baseline, word_list_shares
from tellshow_assets.digests import code_digest, digest
from tellshow_assets.errors import StudyError
from tellshow_assets.study import Study
from tellshow_assets.validation.agreement import nominal_alpha
from tellshow_assets.validation.annotations import is_by_model
from tellshow_assets.validation.checks import Fault, failing
from tellshow_assets.validation.concepts import compare, labelled_items, on_a_side
from tellshow_assets.validation.consensus import annotators_values
from tellshow_assets.validation.features import read_features
from tellshow_assets.validation.settings import Concept, Validation
from tellshow_assets.validation.values import value_key
from tellshow_assets.warehouse.stages import Built, Run, Stage
from tellshow_assets.warehouse.tables.corpus import REJECTED
from tellshow_assets.warehouse.tables.validation import (
    ANNOTATIONS,
    CONCEPT_TESTS,
    CONCEPTS,
    DATA_CHECKS,
    ITEM_VALUES,
)

_CHECKS = {
    "concept_values_occur": "Each concept's code, and every value under its `yes` and `no`, is in the annotations.",
    "classes_large_enough": "Each concept has `min_class` books with it and as many without, all with a score.",
    "agreement_high_enough": "The annotators agree on whether each concept is present.",
}
Candidates = tuple[list[dict[str, Any]], pd.DataFrame]  # what each column is, and the scores by item


def concept_tests_stage(study: Study, models: tuple[str, ...], needs: tuple[str, ...]) -> Stage:
    settings = study.settings
    return Stage(
        "concept_tests",
        files.GROUP,
        "Every candidate topic, word list and outside feature against each concept's annotations.",
        (CONCEPT_TESTS, CONCEPTS, DATA_CHECKS, REJECTED),
        partial(_tests, study, models),
        lambda: (settings.concept, settings.validation, settings.vocabulary, files.concept_stamps(study)),
        needs=("annotations", *needs, *models),
        warnings=_CHECKS,
    )


def _tests(study: Study, models: tuple[str, ...], run: Run) -> Built:
    settings, codebook, known = study.settings.validation, load_codebook(study), load_items(run)
    values, codings = run.working.read(ITEM_VALUES, "annotations"), run.working.read(ANNOTATIONS, "annotations")
    names = sorted({name for concept in study.settings.concept for name in concept.features})
    features = {name: read_features(study.folder / name, known) for name in names}
    coded, described, tables, faults = annotators_values(codings, codebook), [], [], []
    for concept in study.settings.concept:
        outside, own = {name: features[name][0] for name in concept.features}, of_code(values, concept)
        unit, labelled = labelled_items(own, concept, {item for scores in outside.values() for item in scores.index})
        items = on_a_side(labelled)
        columns, scores = _joined(
            [*_own_candidates(study, run, models, concept, unit, items), *_outside(concept, outside)], items
        )
        items = items[scores.notna().any(axis=1)]
        row = _describe(concept, own, items, of_code(coded, concept), codings) | {"unit": unit}
        row["definition"] = concept.definition or getattr(codebook.get(row["code"]), "definition", None)
        found = list(_faults(concept, row, values, settings))
        row["obstacle"] = " ".join(fault.reason for fault, stops in found if stops) or None
        tests = _tested(run, columns, scores, items, settings)
        if row["obstacle"] is None and tests["corrected_p"].isna().all():
            row["obstacle"] = f"No candidate scores `min_class` books on each side of {concept.name}. Annotate more."
        supported = (tests["corrected_p"] <= settings.significance) & (row["obstacle"] is None)
        accuracy = baseline(run, unit, items) if tests["corrected_p"].notna().any() else None
        tables.append(tests.assign(concept=concept.name, supported=supported, baseline_accuracy=accuracy))
        described.append(row)
        faults += [fault for fault, _ in found]
    rejected = [("row", name, each.line, each.reason) for name, (_, problems) in features.items() for each in problems]
    table = pd.concat(tables, ignore_index=True).reindex(columns=CONCEPT_TESTS.names)
    best = table.sort_values("corrected_p").groupby("concept").head(3)
    return Built(
        {CONCEPT_TESTS: table, CONCEPTS: described, DATA_CHECKS: faults, REJECTED: rejected},
        notes=[fault.reason for fault in faults],
        faults=files.findings(faults),
        preview=best[["concept", "feature", "model_id", "n_yes", "n_no", "accuracy", "corrected_p", "supported"]],
    )


def _own_candidates(
    study: Study, run: Run, models: tuple[str, ...], concept: Concept, unit: str, items: pd.DataFrame
) -> Iterator[Candidates]:
    for model, scores in candidate_scores(run, models, concept, unit):
        topics = candidate_topics(concept, model)
        columns = [{"feature": f"topic {n}", "origin": "topic", "model_id": model.model_id, "topic": n} for n in topics]
        yield columns, scores[topics].reindex(items.index)
    if "word_lists" in run.stages:
        shares = word_list_shares(study, run, concept, unit, items)
        yield [{"feature": name, "origin": "word list"} for name in shares], shares


def _outside(concept: Concept, tables: dict[str, pd.DataFrame]) -> Iterator[Candidates]:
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


def _tested(run: Run, columns: list[dict], scores: pd.DataFrame, items: pd.DataFrame, settings: Validation) -> Any:
    limits = (settings.resamples, settings.min_class)
    key = digest(code_digest("validation/*.py"), scores.to_numpy().tolist(), items.to_csv(), limits)
    if (found := run.cache.get("concept tests", key)) is None:
        run.cache.put("concept tests", key, found := compare(scores, items, *limits).to_dict("list"))
    return pd.DataFrame(columns).join(pd.DataFrame(found))


def _describe(
    concept: Concept, values: pd.DataFrame, items: pd.DataFrame, coded: pd.DataFrame, codings: pd.DataFrame
) -> dict[str, Any]:
    sides = coded.assign(value=[concept.side(value) for value in coded["value"]]).dropna(subset="value")
    alpha = nominal_alpha(sides) or {"value": None, "items": 0}
    behind = codings[codings["annotator"].isin(coded["annotator"]) & codings["item"].isin(values["item"])]
    yes, no, ties = items[items["present"]], items[~items["present"]], int((values["decided"] == "tied").sum())
    return (
        {"concept": concept.name, "code": next(iter(values["code"]), concept.code)}
        | {"n_yes": len(yes), "n_no": len(no), "books_yes": yes["book"].nunique(), "books_no": no["book"].nunique()}
        | {"ties": ties, "unused": len(values) - ties - len(items), "alpha": alpha["value"]}
        | {"doubly_coded": alpha["items"], "file": ", ".join(behind["file"].unique()[:3]) or "annotations/"}
        | {"model_labelled": is_by_model(*behind["annotator"].unique(), *behind["file"].unique())}
    )


def _faults(concept: Concept, row: dict, values: pd.DataFrame, settings: Validation) -> Iterator[tuple[Fault, bool]]:
    """Each with whether it stands in the way of a verdict."""
    name, own = concept.name, of_code(values, concept)
    if own.empty:
        near = "".join(
            f" Or did you mean {code!r}?" for code in get_close_matches(concept.code, set(values["code"]), 1)
        )
        reason = f"{name} has no annotations yet. Put a table with a filled column {concept.code!r} in annotations/."
        yield Fault("concept_values_occur", "study.toml", None, reason + near), True
        return
    occurring = sorted(set(own["value"].dropna()))
    if absent := [value for value in concept.yes + concept.no if value_key(value) not in map(value_key, occurring)]:
        reason = f"{name} names the value {absent[0]!r}, which no item has. Choose among {', '.join(occurring[:20])}."
        yield Fault("concept_values_occur", "study.toml", None, reason), False
    measured = pd.DataFrame({"books": [min(row["books_yes"], row["books_no"])], "alpha": [row["alpha"]]}, dtype=float)
    if len(failing(measured, "ExpectColumnValuesToBeBetween", column="books", min_value=settings.min_class)):
        reason = (
            f"{name} has scored items from {row['books_yes']} books with it and {row['books_no']} without, and each "
            f"side needs {settings.min_class}. Annotate more books, and see that they have topics or `features`."
        )
        yield Fault("classes_large_enough", row["file"], None, reason), True
    least = settings.min_agreement
    if len(failing(measured.dropna(), "ExpectColumnValuesToBeBetween", column="alpha", min_value=least)):
        reason = (
            f"The annotators agree too little on {name}: alpha is {row['alpha']:.3f}, under {least:g}. "
            "Sharpen its definition, and code again."
        )
        yield Fault("agreement_high_enough", row["file"], None, reason), True
