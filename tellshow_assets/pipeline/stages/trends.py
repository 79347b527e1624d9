"""The stages that set topics against the books' years and metadata."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.models import load_models
from tellshow_assets.topics.result import book_shares
from tellshow_assets.trends import overview
from tellshow_assets.trends.answer import answer
from tellshow_assets.trends.books import Books
from tellshow_assets.trends.groups import load_group
from tellshow_assets.trends.settings import Question
from tellshow_assets.trends.tables import (
    GROUP_SHARES,
    PLACE_SHARES,
    QUESTION_ANSWERS,
    QUESTION_TOPICS,
    TOPIC_PAIRS,
)

_QUESTIONS_READ = {"books", "topics", "book_topics", "topic_matches", "concept_topics"}


def trend_stages(questions: Sequence[Question], earlier: Sequence[Stage]) -> list[Stage]:
    models = _writers(earlier, {"topic_models"})
    shares = Stage(
        "group_shares",
        "trends",
        "The leading model's topics by decade, by metadata and by place in the narrative, and which occur together.",
        (GROUP_SHARES, PLACE_SHARES, TOPIC_PAIRS),
        partial(_overview, models),
        tuple,
        needs=_writers(earlier, {"books", "passages", "topic_models"}),
    )
    answers = Stage(
        "question_answers",
        "trends",
        "The answers to the study's questions of literary history.",
        (QUESTION_ANSWERS, QUESTION_TOPICS, REJECTED),
        partial(_answers, questions),
        lambda: questions,
        needs=_writers(earlier, _QUESTIONS_READ),
    )
    return [shares, answers] if questions else [shares]


def _writers(stages: Sequence[Stage], tables: set[str]) -> tuple[str, ...]:
    return tuple(stage.name for stage in stages if tables.intersection(table.name for table in stage.tables))


def _books(run: Run) -> Books:
    with run.working.connection() as db:
        return Books.load(db)


def _overview(models: tuple[str, ...], run: Run) -> Built:
    model, books = next(load_models(run, models), None), _books(run)
    passages = run.working.query("SELECT passage_id, book_id, kind, words, place FROM passages").set_index("passage_id")
    if model is None or not (passages["kind"][model.fit.passage_ids] == "chunk").any():
        return Built({})
    shares = book_shares(model.fit, passages)
    rows = {
        GROUP_SHARES: overview.by_topic(overview.group_shares(shares, books)),
        PLACE_SHARES: overview.by_topic(overview.place_shares(model.fit, passages, books)),
        TOPIC_PAIRS: overview.topic_pairs(model.fit, passages, shares),
    }
    return Built({table: frame.assign(model_id=model.model_id) for table, frame in rows.items()})


def _answers(questions: Sequence[Question], run: Run) -> Built:
    """A question that can't be answered, as when its topic has gone, is reported and stops nothing."""
    books, rows, topics, notes, problems = _books(run), [], [], [], []
    for question in questions:
        try:
            with run.working.connection() as db:
                group = load_group(db, question.topics, question.model, questions=False)
            topics += [(question.name, group.model_id, *topic) for topic in group.labels.items()]
            found = answer(group, books, question.by, question.where)
        except StudyError as error:
            problems.append(f"The question {question.name!r} has no answer. {error}")
            continue
        rows.append(found.rows.assign(question=question.name, model_id=found.model_id))
        notes += [f"The question {question.name!r}: {' '.join(found.notes)}"] if found.notes else []
    tables = {
        QUESTION_ANSWERS: pd.concat(rows, ignore_index=True) if rows else [],
        QUESTION_TOPICS: topics,
        REJECTED: [("part", "study.toml", None, problem) for problem in problems],
    }
    return Built(tables, problems + notes)
