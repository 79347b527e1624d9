"""The rows and charts of the views on methods, validation and the study's questions."""

from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets.charts.catalogue import by_subject
from tellshow_assets.report.corpus import BOOK_NUMBERS, PASSAGE_NUMBERS
from tellshow_assets.report.files import records
from tellshow_assets.report.models import CANDIDATE_VERDICT

# For each view: its charts, and its tables. A view whose tables are all empty is left out.
VIEWS = {
    "compare": (
        ("leaderboard", "k_sweep"),
        {
            "leaderboard": "FROM leaderboard",
            "k_sweep": "FROM k_sweep ORDER BY method, lm, prompt, repeat, k",
            "themes": """SELECT theme, model_id, topic, label, weight, t.passages
                FROM theme_topics t JOIN topics USING (model_id, topic) JOIN topic_models m USING (model_id)
                WHERE source = 'all' QUALIFY seed = min(seed) OVER (PARTITION BY method, lm, prompt, repeat, k)
                ORDER BY theme, priority""",
            "relatedness": "FROM relatedness_ratings WHERE is_current",
            "relevance": "FROM relevance_ratings WHERE is_current",
        },
    ),
    "validation": (
        ("agreement", "thresholds"),
        {
            "concepts": "FROM concepts",
            "verdicts": "FROM verdicts",
            "agreement": "FROM agreement",
            "checks": "FROM data_checks ORDER BY ALL",
            "tests": f"""SELECT t.*, label, {CANDIDATE_VERDICT}
                FROM concept_tests t LEFT JOIN topics USING (model_id, topic)
                ORDER BY concept, corrected_p, accuracy DESC, model_id, feature""",
            "searches": "FROM grid_search WHERE chosen ORDER BY concept",
            "readings": f"""SELECT concept, model_id, topics, listed_as, n, score
                FROM concept_passages JOIN {PASSAGE_NUMBERS} USING (passage_id)
                ORDER BY concept, model_id, listed_as, rank""",
            "values": f"""SELECT code, value, count(passage_id) AS passages,
                    coalesce(list(book ORDER BY book) FILTER (passage_id IS NULL AND book IS NOT NULL), []) AS books
                FROM item_values LEFT JOIN {BOOK_NUMBERS} USING (book_id) WHERE value IS NOT NULL
                GROUP BY ALL ORDER BY code, value""",
            "codebook": "SELECT code, coalesce(string_split(derived_from, ' | '), []) AS parts FROM codebook",
            "notes": f"""SELECT item, string_split(codes, ' | ') AS codes, annotator, note, book, passage_id
                FROM annotation_notes LEFT JOIN {BOOK_NUMBERS} USING (book_id) ORDER BY book, item, annotator, note""",
            "disputes": """SELECT code, count(passage_id) AS passages FROM item_values WHERE votes IS NOT NULL
                GROUP BY ALL ORDER BY ALL""",
        },
    ),
    "questions": (("question",), {"answers": "FROM question_answers", "topics": "FROM question_topics ORDER BY ALL"}),
}


def evidence(db: DuckDBPyConnection, view: str) -> dict[str, Any] | None:
    charts, queries = VIEWS[view]
    tables = {name: records(db.sql(query).df()) for name, query in queries.items()}
    drawn = [{"name": name, "subject": of, "spec": spec} for name in charts for of, spec in by_subject(db, name)]
    return tables | {"charts": drawn} if any(tables.values()) else None
