"""The stages that set topics against the books' years and metadata."""

from collections.abc import Sequence

import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.corpus.tables import BOOK_METADATA, BOOKS, PASSAGES, REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import (
    LEFT_OUT,
    MODELS,
    TIES,
    former_models,
    load_models,
    load_ties,
    passage_facts,
)
from tellshow_assets.topics.result import book_shares
from tellshow_assets.topics.tables import BOOK_TOPICS, TOPICS
from tellshow_assets.topics.ties import DetachedError, Ties
from tellshow_assets.trends import overview
from tellshow_assets.trends.answer import answer
from tellshow_assets.trends.books import Books
from tellshow_assets.trends.groups import Group, load_group
from tellshow_assets.trends.settings import Question
from tellshow_assets.trends.tables import (
    GROUP_SHARES,
    PLACE_SHARES,
    QUESTION_ANSWERS,
    QUESTION_TOPICS,
    TOPIC_PAIRS,
)
from tellshow_assets.validation.concepts.tables import CONCEPT_TOPICS
from tellshow_assets.validation.scores.tables import TOPIC_MATCHES
from tellshow_assets.validation.tested import note_test


def trend_stages(questions: Sequence[Question]) -> list[Stage]:
    shares = Stage(
        "group_shares",
        "evidence",
        "The leading model's topics by decade, by metadata and by place in the narrative, and which occur together.",
        _overview,
        writes=[GROUP_SHARES, PLACE_SHARES, TOPIC_PAIRS],
        reads=[BOOKS, BOOK_METADATA, PASSAGES, *MODELS],
    )
    answers = Stage(
        "question_answers",
        "evidence",
        "The answers to the study's questions of literary history.",
        _answers,
        writes=[QUESTION_ANSWERS, QUESTION_TOPICS, REJECTED],
        reads=[BOOKS, BOOK_METADATA, *TIES, TOPICS, BOOK_TOPICS, TOPIC_MATCHES, CONCEPT_TOPICS],
        sources=[sources.QUESTIONS, sources.RECORD],
        warnings={LEFT_OUT: "Every question has an answer."},
    )
    return [shares, answers] if questions else [shares]


def _books(inputs: Inputs) -> Books:
    with inputs.connection() as db:
        return Books.load(db)


def _overview(inputs: Inputs) -> Built:
    model, books = next(load_models(inputs), None), _books(inputs)
    passages = passage_facts(inputs)
    if model is None or not (passages["kind"][model.fit.passage_ids] == "chunk").any():
        return Built({})
    shares = book_shares(model.fit, passages)
    rows = {
        GROUP_SHARES: overview.by_topic(overview.group_shares(shares, books)),
        PLACE_SHARES: overview.by_topic(overview.place_shares(model.fit, passages, books)),
        TOPIC_PAIRS: overview.topic_pairs(model.fit, passages, shares),
    }
    return Built({table: frame.assign(model_id=model.model_id) for table, frame in rows.items()})


def _group(inputs: Inputs, question: Question, ties: Ties) -> Group:
    tied = ties.find_all("question", question.name, question.model, question.topics)
    topics = [tied[each].topic if each in tied else each for each in question.topics]
    named = former_models(inputs).get(question.model or "", question.model)
    model_id = next((topic.model_id for topic in tied.values()), named)
    with inputs.connection() as db:
        return load_group(db, topics, model_id, questions=False)


def _answers(inputs: Inputs) -> Built:
    """A question that can't be answered, as when its topic has gone, is reported and stops nothing."""
    books, rows, topics, notes, problems = _books(inputs), [], [], [], []
    ties = load_ties(inputs)
    for question in inputs.settings.question:
        try:
            group = _group(inputs, question, ties)
            topics += [(question.name, group.model_id, *topic) for topic in group.labels.items()]
            found = answer(group, books, question.by, question.where)
        except DetachedError as error:
            problems.append(f"The question {question.name!r} is detached, and has no answer: {error}")
            continue
        except StudyError as error:
            problems.append(f"The question {question.name!r} has no answer. {error}")
            continue
        asked = question.model_dump() | {"model": found.model_id, "topics": list(found.topics)}
        note_test(inputs.record, asked | {"answers": digest(found.rows.round(6).to_csv())})
        rows.append(found.rows.assign(question=question.name, model_id=found.model_id))
        notes += [f"The question {question.name!r}: {' '.join(found.notes)}"] if found.notes else []
    tables = {
        QUESTION_ANSWERS: pd.concat(rows, ignore_index=True) if rows else [],
        QUESTION_TOPICS: topics,
        REJECTED: [("part", "study.toml", None, problem) for problem in problems],
    }
    return Built(tables, problems + notes, {LEFT_OUT: problems})
