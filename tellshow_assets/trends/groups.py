"""From the topics that a user names to their share of each book, under every seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import fold
from tellshow_assets.trends.conditions import some_of

Topics = Sequence[int | str]


@dataclass(frozen=True)
class Group:
    model_id: str
    labels: dict[int, str]  # by topic
    shares: pd.DataFrame  # books by models: this one first, then those that differ from it only in their seed


def load_group(db: DuckDBPyConnection, topics: Topics, model: str | None, *, questions: bool = True) -> Group:
    """`questions` says whether a question's name may stand for its topics, as a concept's may."""
    model_id = _model_id(db, model)
    labels = dict(db.execute("SELECT topic, label FROM topics WHERE model_id = ? ORDER BY 1", [model_id]).fetchall())
    named = _names(db, model_id, labels, questions)
    chosen = sorted({topic for typed in topics for topic in _find(str(typed), named, model_id, len(labels))})
    shares = db.execute(
        """WITH members AS (
            SELECT $model AS model_id, unnest($topics) AS topic UNION
            SELECT other_model_id, other_topic FROM topic_matches WHERE model_id = $model AND topic IN $topics)
        SELECT book_id, model_id, sum(weight ORDER BY topic) AS share
        FROM book_topics JOIN members USING (model_id, topic) GROUP BY ALL""",
        {"model": model_id, "topics": chosen},
    ).df()
    if shares.empty:
        raise StudyError(f"{model_id} has only labelled passages, so books have no shares. Raise `sample`, and run.")
    shares = shares.pivot(index="book_id", columns="model_id", values="share")
    seeds = shares[sorted(shares.columns, key=lambda name: name != model_id)].dropna()
    return Group(model_id, {topic: labels[topic] for topic in chosen}, seeds)


def _model_id(db: DuckDBPyConnection, model: str | None) -> str:
    models = [name for (name,) in db.sql("SELECT model_id FROM topic_models ORDER BY priority").fetchall()]
    if not models:
        raise StudyError("The results have no topics. Make them with a full `tellshow run`.")
    if model and model not in models:
        raise StudyError(f"There is no model {model!r}. Use one of {some_of(models)}.")
    return model or models[0]


def _names(db: DuckDBPyConnection, model_id: str, labels: dict[int, str], questions: bool) -> dict[str, set[int]]:
    """The topics that each name stands for. Of two that are spelt alike, the later kind wins."""
    has_ids = "topic_id" in db.table("topics").columns  # version 0.1 published none
    kinds = [
        [(label, topic) for topic, label in labels.items()],
        _members(db, "question", model_id) if questions else [],
        _members(db, "concept", model_id),
        db.execute("SELECT topic_id, topic FROM topics WHERE model_id = ?", [model_id]).fetchall() if has_ids else [],
        [(str(topic), topic) for topic in labels],
    ]
    named: dict[str, set[int]] = {}
    for members in kinds:
        named |= {fold(name): set() for name, _ in members}
        for name, topic in members:
            named[fold(name)].add(topic)
    return named


def _members(db: DuckDBPyConnection, kind: str, model_id: str) -> list[tuple[str, int]]:
    return db.execute(f"SELECT {kind}, topic FROM {kind}_topics WHERE model_id = ?", [model_id]).fetchall()


def _find(typed: str, named: dict[str, set[int]], model_id: str, k: int) -> set[int]:
    if fold(typed) in named:
        return named[fold(typed)]
    names = [name for name in named if not name.isdigit()]
    near = [name for name in names if fold(typed) in name] or get_close_matches(fold(typed), names)
    hint = f" Did you mean {' or '.join(map(repr, near[:3]))}?" if near else ""
    raise StudyError(
        f"{model_id} has no topic or group {typed!r}.{hint} Give a number from 1 to {k}, a label from the table "
        "`topics`, or the name of a concept that has topics in this model."
    )
