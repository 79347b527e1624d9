"""The stages of the rating studies: drawing the sheets, an optional model judge, and scoring the filled ones."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.corpus.sample import SHORT_PASSAGE
from tellshow_assets.corpus.tables import PASSAGES, REJECTED
from tellshow_assets.labels.tables import PASSAGE_THEMES
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.asking import model_step, step_model
from tellshow_assets.pipeline.stages.loading import former_models, load_models
from tellshow_assets.pipeline.stages.validation import files, keys
from tellshow_assets.pipeline.stages.validation.loading import (
    CANDIDATES,
    candidate_ids,
    candidate_topics,
    model_ids,
    todays_spelling,
)
from tellshow_assets.sheets.write import csv_bytes
from tellshow_assets.topics.tables import FOUND_TOPICS, PASSAGE_TOPICS
from tellshow_assets.validation.annotations.checks import CHECKS
from tellshow_assets.validation.annotations.tables import AGREEMENT, DATA_CHECKS
from tellshow_assets.validation.concepts.tables import CONCEPT_TESTS, CONCEPTS
from tellshow_assets.validation.ratings import results
from tellshow_assets.validation.ratings.judge import judge_tasks
from tellshow_assets.validation.ratings.sheets import Rating, blank_sheet, lay_out, read_ratings
from tellshow_assets.validation.ratings.tables import (
    EXPECTED_WORDS,
    MODEL_ANSWERS,
    RATING_KEY,
    RATING_SCORES,
    RATING_TASKS,
    RATINGS,
)
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, Entry, RatedModel, with_known_ids


def judge_stage(judge: LanguageModel) -> Stage:
    return Stage(
        "model_answers",
        "evidence",
        f"The rating sheets, model-rated by {judge.model}.",
        partial(_judge, judge),
        writes=[MODEL_ANSWERS],
        reads=[RATING_TASKS],
        sources=[sources.language_model("validation.judge", judge)],
        step=model_step("model_answers", judge),
    )


def _tasks(inputs: Inputs) -> Built:
    words = inputs.sql("SELECT model_id, words FROM found_topics ORDER BY model_id, topic").groupby("model_id")
    fits = {str(model_id): digest(each.tolist())[:8] for model_id, each in words["words"]}
    if not fits:
        return Built({})
    earlier = _earlier_key(inputs)
    entries = with_known_ids(_entries(inputs, fits), earlier)
    rated = [list({entry.subject for entry in entries})]
    contexts = inputs.sql(
        """SELECT 'relevance', passage_id, text FROM passages WHERE passage_id IN (SELECT unnest(?))
        UNION ALL SELECT 'questionnaire', concept, definition FROM concepts""",
        rated,
    )
    laid_out = lay_out(entries, {(of, subject): text for of, subject, text in contexts.to_numpy()})
    tasks = pd.DataFrame(laid_out, columns=RATING_TASKS.names)
    today = pd.DataFrame(entries + ATTENTION_ENTRIES, columns=Entry._fields, dtype=object)
    key, kept = keys.with_earlier(inputs, RATING_KEY, today, earlier, ["task_id", "role", "model_id", "fit", "topic"])
    key["topic"] = pd.to_numeric(key["topic"])
    key["is_current"] = [fits.get(model_id) == fit for model_id, fit in key[["model_id", "fit"]].to_numpy()]
    sheets = {str(name): csv_bytes(blank_sheet(rows)) for name, rows in tasks.groupby("sheet")}
    return Built({RATING_TASKS: tasks, RATING_KEY: key}, files=sheets | kept)


def _earlier_key(inputs: Inputs) -> pd.DataFrame:
    """Under today's names for its models and concepts."""
    key = keys.earlier_rows(inputs, RATING_KEY, sources.RATING_KEY, list(Entry._fields))
    key["model_id"] = key["model_id"].replace(former_models(inputs))
    of_concepts = key["rating_study"] == "questionnaire"
    key.loc[of_concepts, "subject"] = key["subject"][of_concepts].map(partial(todays_spelling, inputs))
    return key


def _entries(inputs: Inputs, fits: dict[str, str]) -> Iterator[Entry]:
    settings = inputs.settings.validation
    concepts = inputs.settings.concept if "questionnaire" in settings.ratings else []
    candidates = {concept.name: candidate_ids(inputs, concept) for concept in concepts}
    compared = model_ids(inputs, settings.rated_models)
    passing = inputs.sql("SELECT concept, model_id, topic FROM concept_tests WHERE supported AND topic > 0")
    labels = inputs.sql("SELECT passage_id, source, theme FROM passage_themes WHERE theme IS NOT NULL")
    passages = _rated_passages(inputs, compared, settings.rated_passages) if "relevance" in settings.ratings else []
    for model in load_models(inputs, set(compared).union(*candidates.values())):
        rated = RatedModel(model.model_id, fits[model.model_id], model.fit, ranks=model.described["weights"] == "rank")
        for concept in concepts:
            # All of the first model's candidates, among which the few that pass in other models don't stand out.
            own = passing[(passing["concept"] == concept.name) & (passing["model_id"] == model.model_id)]
            is_first = model.model_id in candidates[concept.name][:1]
            topics = candidate_topics(inputs, concept, model) if is_first else own["topic"]
            yield from rated.questionnaire(concept.name, topics)
        if model.model_id in compared:
            yield from rated.relatedness(labels) if "relatedness" in settings.ratings else ()
            yield from rated.relevance(passages)


def _rated_passages(inputs: Inputs, compared: list[str], count: int) -> list[str]:
    """Passages that all the models have. Ids are hashes, so these are a random few, and the same after a refit."""
    query = """SELECT passage_id FROM passage_topics JOIN passages USING (passage_id)
        WHERE rank = 1 AND list_contains(?, model_id) AND words >= ?
        GROUP BY passage_id HAVING count(*) = ? ORDER BY md5(passage_id) LIMIT ?"""
    return inputs.sql(query, [compared, SHORT_PASSAGE, len(compared), count])["passage_id"].tolist()


def _judge(judge: LanguageModel, inputs: Inputs) -> Built:
    rows, failed = judge_tasks(inputs.read(RATING_TASKS), step_model(judge, inputs))
    notes = [f"The judge's server failed {failed:,} tasks. The next run tries those again."] if failed else []
    notes += [f"{judge.model} is a small model, whose ratings are poor evidence."] if judge.is_small else []
    return Built({MODEL_ANSWERS: pd.DataFrame(rows, columns=results.FILLED)}, notes, settled=not failed)


def _ratings(inputs: Inputs) -> Built:
    sheets, _ = files.read_annotation_files(inputs, ratings=True)  # the annotations stage reports unreadable files
    filled = [row for name, sheet in sheets.items() for row in read_ratings(name, sheet)]
    filled += [Rating(*row) for row in inputs.read(MODEL_ANSWERS)[results.FILLED].to_numpy()]
    if not filled:
        return Built({})
    key = inputs.read(RATING_KEY)
    ratings, faults = results.screen_ratings(filled, key)
    valid = ratings[ratings["status"] == "ok"]
    tables = {
        RATINGS: ratings,
        RATING_SCORES: list(results.rating_scores(valid, key)),
        EXPECTED_WORDS: results.expected_words(valid),
        AGREEMENT: list(results.rating_agreement(valid)),
    }
    return Built(tables | files.fault_rows(faults), files.fault_notes(faults), files.findings(faults))


TASKS_STAGE = Stage(
    "rating_tasks",
    "evidence",
    "Blinded, shuffled sheets for the questionnaire and the studies of relatedness and relevance, and their key.",
    _tasks,
    writes=[RATING_TASKS, RATING_KEY],
    reads=[PASSAGES, PASSAGE_THEMES, FOUND_TOPICS, PASSAGE_TOPICS, CONCEPTS, CONCEPT_TESTS, *CANDIDATES],
    sources=[sources.RATINGS, sources.CANDIDATES, sources.RATING_KEY, sources.RECORD],
)
RATINGS_STAGE = Stage(
    "ratings",
    "evidence",
    "The filled rating sheets, checked and scored. People's and a model's ratings are kept apart.",
    _ratings,
    writes=[RATING_SCORES, RATINGS, EXPECTED_WORDS, AGREEMENT, DATA_CHECKS, REJECTED],
    reads=[RATING_KEY, MODEL_ANSWERS],
    sources=[sources.ANNOTATIONS, sources.ENCODING],
    warnings={name: says for name, says in CHECKS.items() if name != "files_readable"},
)
