"""The stages of the rating studies: drawing the sheets, an optional model judge, and scoring the filled ones."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tellshow_assets.core.digests import digest, file_stamps
from tellshow_assets.corpus.sample import SHORT_PASSAGE
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import model_files
from tellshow_assets.pipeline.run import Built, Run, Stage, Step
from tellshow_assets.pipeline.stages.labels import label_stages
from tellshow_assets.pipeline.stages.models import load_models
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.stages.validation.loading import candidate_ids, candidate_topics, model_ids
from tellshow_assets.pipeline.study import Study
from tellshow_assets.validation.annotations.checks import CHECKS
from tellshow_assets.validation.annotations.tables import AGREEMENT, DATA_CHECKS
from tellshow_assets.validation.ratings import results
from tellshow_assets.validation.ratings.judge import judge_tasks
from tellshow_assets.validation.ratings.sheets import blank_sheet, lay_out, read_ratings
from tellshow_assets.validation.ratings.tables import (
    EXPECTED_WORDS,
    MODEL_ANSWERS,
    RATING_KEY,
    RATING_SCORES,
    RATING_TASKS,
    RATINGS,
)
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, Entry, RatedModel


def tasks_stage(study: Study, models: tuple[str, ...], tests: tuple[str, ...]) -> Stage:
    return Stage(
        "rating_tasks",
        files.GROUP,
        "Blinded, shuffled sheets for the questionnaire and the studies of relatedness and relevance, and their key.",
        (RATING_TASKS, RATING_KEY),
        partial(_tasks, study, models),
        lambda: (study.settings.validation, study.settings.concept, files.key_stamps(study, RATING_KEY)),
        needs=("passages", *(stage.name for stage in label_stages(study)), *models, *tests),
    )


def judge_stage(study: Study, judge: LanguageModel) -> Stage:
    return Stage(
        "model_answers",
        files.GROUP,
        f"The rating sheets, model-rated by {judge.model}.",
        (MODEL_ANSWERS,),
        partial(_judge, study, judge),
        lambda: (judge, file_stamps(model_files(judge, study.folder))),
        needs=("rating_tasks",),
        step=Step("model_answers", needs_gpu=judge.backend == "vllm" and not judge.ray_address),
    )


def ratings_stage(study: Study, judge: tuple[str, ...]) -> Stage:
    return Stage(
        "ratings",
        files.GROUP,
        "The filled rating sheets, checked and scored. People's and a model's ratings are kept apart.",
        (RATING_SCORES, RATINGS, EXPECTED_WORDS, AGREEMENT, DATA_CHECKS, REJECTED),
        partial(_ratings, study),
        lambda: (file_stamps(files.annotation_files(study).values()), study.settings.corpus.encoding),
        needs=("rating_tasks", *judge),
        warnings={name: says for name, says in CHECKS.items() if name != "files_readable"},
    )


def _tasks(study: Study, models: tuple[str, ...], run: Run) -> Built:
    words = run.working.query("SELECT model_id, words FROM topics ORDER BY model_id, topic").groupby("model_id")
    fits = {str(model_id): digest(each.tolist())[:8] for model_id, each in words["words"]}
    if not fits:
        return Built({})
    entries = list(_entries(study, run, models, fits))
    rated = [list({entry.subject for entry in entries})]
    contexts = run.working.query(
        """SELECT 'relevance', passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))
        UNION ALL SELECT 'questionnaire', concept, definition FROM concepts""",
        rated,
    )
    laid_out = lay_out(entries, {(of, subject): text for of, subject, text in contexts.to_numpy()})
    tasks = pd.DataFrame(laid_out, columns=RATING_TASKS.names)
    today = pd.DataFrame(entries + ATTENTION_ENTRIES, columns=Entry._fields, dtype=object)
    key, kept = files.remember(study, run, RATING_KEY, today, ["task_id", "role", "model_id", "fit", "topic"])
    key["topic"] = pd.to_numeric(key["topic"])
    key["is_current"] = [fits.get(model_id) == fit for model_id, fit in key[["model_id", "fit"]].to_numpy()]
    sheets = {str(name): files.csv_bytes(blank_sheet(rows)) for name, rows in tasks.groupby("sheet")}
    return Built({RATING_TASKS: tasks, RATING_KEY: key}, files=sheets | kept)


def _entries(study: Study, run: Run, models: tuple[str, ...], fits: dict[str, str]) -> Iterator[Entry]:
    settings = study.settings.validation
    concepts = study.settings.concept if "questionnaire" in settings.ratings else []
    candidates = {concept.name: candidate_ids(run, concept) for concept in concepts}
    compared = model_ids(run, settings.rated_models)
    passing = run.working.query("SELECT concept, model_id, topic FROM concept_tests WHERE supported AND topic > 0")
    labels = run.working.query("SELECT passage_id, source, theme FROM passage_themes WHERE theme IS NOT NULL")
    passages = _rated_passages(run, compared, settings.rated_passages) if "relevance" in settings.ratings else []
    for model in load_models(run, models, set(compared).union(*candidates.values())):
        rated = RatedModel(model.model_id, fits[model.model_id], model.fit, ranks=model.described["weights"] == "rank")
        for concept in concepts:
            # All of the first model's candidates, among which the few that pass in other models don't stand out.
            own = passing[(passing["concept"] == concept.name) & (passing["model_id"] == model.model_id)]
            is_first = model.model_id == candidates[concept.name][0]
            yield from rated.questionnaire(concept.name, candidate_topics(concept, model) if is_first else own["topic"])
        if model.model_id in compared:
            yield from rated.relatedness(labels) if "relatedness" in settings.ratings else ()
            yield from rated.relevance(passages)


def _rated_passages(run: Run, compared: list[str], count: int) -> list[str]:
    """Passages that all the models have. Ids are hashes, so these are a random few, and the same after a refit."""
    query = """SELECT passage_id FROM passage_topics JOIN passages USING (passage_id)
        WHERE rank = 1 AND list_contains(?, model_id) AND words >= ?
        GROUP BY passage_id HAVING count(*) = ? ORDER BY md5(passage_id) LIMIT ?"""
    return run.working.query(query, [compared, SHORT_PASSAGE, len(compared), count])["passage_id"].tolist()


def _judge(study: Study, judge: LanguageModel, run: Run) -> Built:
    with Reteller(judge, study.folder, run.cache, run.resources.get("gpu", [])) as model:
        rows, failed = judge_tasks(run.working.read(RATING_TASKS, "rating_tasks"), model)
    notes = [f"The judge's server failed {failed:,} tasks. The next run tries those again."] if failed else []
    notes += [f"{judge.model} is a small model, whose ratings are poor evidence."] if judge.is_small else []
    return Built({MODEL_ANSWERS: pd.DataFrame(rows, columns=results.FILLED)}, notes, settled=not failed)


def _ratings(study: Study, run: Run) -> Built:
    sheets, _ = files.read_annotation_files(study, ratings=True)  # the annotations stage reports unreadable files
    filled = [row for name, sheet in sheets.items() for row in read_ratings(name, sheet)]
    filled += map(tuple, run.working.read(MODEL_ANSWERS, "model_answers")[results.FILLED].to_numpy())
    if not filled:
        return Built({})
    key = run.working.read(RATING_KEY, "rating_tasks")
    ratings, faults = results.screen_ratings(pd.DataFrame(filled, columns=results.FILLED), key)
    valid = ratings[ratings["status"] == "ok"]
    tables = {
        RATINGS: ratings,
        RATING_SCORES: list(results.rating_scores(valid, key)),
        EXPECTED_WORDS: results.expected_words(valid),
        AGREEMENT: list(results.rating_agreement(valid)),
    }
    return Built(tables | files.fault_rows(faults), files.fault_notes(faults), files.findings(faults))
