"""The topic models that the report shows, and each one's topics, books and passages."""

from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.report.corpus import PASSAGE_NUMBERS
from tellshow_assets.report.files import Rows, columns, records

STRONGEST = 3  # topics of a passage
# Of a row t of concept_tests. Annotations that allow no verdict speak against no candidate.
CANDIDATE_VERDICT = """CASE WHEN t.supported THEN 'supported'
    WHEN t.concept IN (SELECT concept FROM concepts WHERE obstacle IS NOT NULL) THEN 'not yet tested'
    ELSE 'not supported' END AS verdict"""


def shown_models(db: DuckDBPyConnection) -> Rows:
    """Other seeds only repeat a model, so they are left out unless a concept or question names them."""
    query = """FROM topic_models
        QUALIFY seed = min(seed) OVER (PARTITION BY method, lm, prompt, repeat, k)
            OR model_id IN (SELECT model_id FROM concept_tests WHERE model_id IS NOT NULL
                UNION SELECT model_id FROM question_topics)
        ORDER BY priority"""
    return records(db.sql(query).df())


def book_shares(db: DuckDBPyConnection, model_id: str) -> pd.DataFrame:
    rows = _own(db, "SELECT book_id, topic, weight FROM book_topics WHERE model_id = $model", model_id)
    return rows.pivot(index="book_id", columns="topic", values="weight")


def topics(db: DuckDBPyConnection, model_id: str) -> Rows:
    query = """SELECT topic, label, words, share, sound, stability, npmi, passages, books, book_id, book_share,
            (SELECT list(word ORDER BY rank) FROM topic_words w WHERE model_id = $model AND w.topic = t.topic) AS top
        FROM topics t LEFT JOIN topic_trust USING (model_id, topic) WHERE model_id = $model ORDER BY topic"""
    return records(_own(db, query, model_id))


def details(db: DuckDBPyConnection, model_id: str) -> dict[str, Any]:
    """What the pages of topics and books need beyond the overview."""
    queries = {
        "places": "SELECT * EXCLUDE (model_id) FROM place_shares WHERE model_id = $model ORDER BY topic, tenth",
        "pairs": """SELECT topic, other_topic, within_books, across_books FROM (
                SELECT * FROM topic_pairs UNION ALL BY NAME
                SELECT * RENAME (topic AS other_topic, other_topic AS topic) FROM topic_pairs)
            WHERE model_id = $model AND within_books >= 0.02
            QUALIFY row_number() OVER (PARTITION BY topic ORDER BY within_books DESC, other_topic) <= 5
            ORDER BY topic, within_books DESC, other_topic""",
        "tests": f"""SELECT concept, topic, corrected_p, {CANDIDATE_VERDICT},
                c.topic IS NOT NULL AS validated
            FROM concept_tests t LEFT JOIN concept_topics c USING (concept, model_id, topic)
            WHERE model_id = $model ORDER BY concept, topic""",
    }
    return {name: records(_own(db, query, model_id)) for name, query in queries.items()}


def passage_topics(db: DuckDBPyConnection, model_id: str) -> dict[str, list[Any]]:
    """The best passages come first, in the order of the view `topic_passages`."""
    query = f"""SELECT n, topic, rank, inferred::INTEGER AS inferred, round(weight * 1000)::INTEGER AS permille
        FROM passage_topics pt JOIN {PASSAGE_NUMBERS} USING (passage_id)
        WHERE model_id = $model AND rank <= {STRONGEST} ORDER BY topic, pt.inferred, weight DESC, passage_id"""
    return columns(_own(db, query, model_id))


def _own(db: DuckDBPyConnection, query: str, model_id: str) -> pd.DataFrame:
    return db.execute(query, {"model": model_id}).df()
