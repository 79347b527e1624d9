"""Which charts a study has, and the rows that each is drawn from. A chart without rows is left out."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.charts import specs
from tellshow_assets.charts.style import Spec
from tellshow_assets.core.schema import Table
from tellshow_assets.core.spelling import file_name
from tellshow_assets.topics.tables import TOPICS
from tellshow_assets.trends.tables import GROUP_SHARES, QUESTION_ANSWERS
from tellshow_assets.validation.annotations.tables import AGREEMENT
from tellshow_assets.validation.concepts.tables import CONCEPT_TESTS, THRESHOLD_CURVES
from tellshow_assets.validation.scores.tables import K_SWEEP, SCORES, TOPIC_TRUST


class Chart(NamedTuple):
    """A query with a column `subject` gives one chart for each concept or question."""

    table: Table  # the asset that makes this table shows the chart
    draw: Callable[[pd.DataFrame], Spec]
    query: str


_FAMILY = "concat_ws(', ', method, lm, prompt, CASE WHEN repeat > 1 THEN 'run ' || repeat END)"
_TOPIC = "topic || '  ' || label"
CHARTS = {
    "topics": Chart(TOPICS, specs.themes, f"SELECT {_TOPIC} AS name, * FROM themes ORDER BY share DESC, topic"),
    "leaderboard": Chart(
        SCORES,
        specs.leaderboard,
        f"""SELECT {_FAMILY} || ', k = ' || k AS name, "precision" AS value, low, high, chance
        FROM leaderboard WHERE "precision" IS NOT NULL ORDER BY lift DESC, name""",
    ),
    "coherence": Chart(
        SCORES,
        specs.coherence,
        f"""SELECT {_FAMILY} || ', k = ' || k AS name, npmi FROM leaderboard WHERE npmi IS NOT NULL
        ORDER BY npmi DESC, name""",
    ),
    "k_sweep": Chart(
        K_SWEEP,
        specs.k_sweep,
        f"""SELECT {_FAMILY} AS name, k, sound_topics, stability, npmi FROM k_sweep
        WHERE coalesce(sound_topics, stability, npmi) IS NOT NULL
        QUALIFY count(*) OVER (PARTITION BY name) > 1 ORDER BY name, k""",
    ),
    "stability": Chart(
        TOPIC_TRUST,
        specs.stability,
        f"""SELECT {_TOPIC} AS name, stability, book_share, if(sound, 'sound', 'unstable, or one book''s') AS verdict
        FROM topic_trust JOIN themes USING (model_id, topic) WHERE stability + book_share IS NOT NULL
        ORDER BY stability DESC, topic""",
    ),
    "decades": Chart(
        GROUP_SHARES,
        specs.decades,
        f"""SELECT {_TOPIC} AS name, try_cast(value AS INTEGER) AS decade, weight AS share, low, high
        FROM group_shares JOIN themes USING (model_id, topic) WHERE field = 'decade' AND decade IS NOT NULL
        QUALIFY count(*) OVER (PARTITION BY topic) > 1 ORDER BY topic, decade""",
    ),
    "question": Chart(
        QUESTION_ANSWERS,
        specs.question,
        """SELECT question AS subject, cell AS name, decade, value AS share, low, high FROM question_answers
        WHERE measure = 'share' ORDER BY ALL""",
    ),
    "agreement": Chart(
        AGREEMENT,
        specs.agreement,
        """SELECT code AS name, value, low, high FROM agreement
        WHERE statistic = 'krippendorff_alpha' AND annotator_a IS NULL AND value IS NOT NULL ORDER BY code""",
    ),
    "accuracy": Chart(
        CONCEPT_TESTS,
        specs.concept_accuracy,
        """SELECT concept AS subject, concat(feature, ': ' || label, ' (' || model_id || ')') AS name,
            accuracy, chance, baseline_accuracy, if(supported, 'supported', 'not supported') AS verdict
        FROM concept_tests LEFT JOIN topics USING (model_id, topic) WHERE accuracy IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY concept ORDER BY supported DESC, accuracy DESC, name) <= 15
        ORDER BY concept, accuracy DESC, name""",
    ),
    "thresholds": Chart(
        THRESHOLD_CURVES,
        specs.threshold_curves,
        """SELECT concept AS subject, 'topic ' || topics || ' of ' || model_id AS name,
            threshold, "precision", recall, weighted
        FROM threshold_curves JOIN topic_models USING (model_id) ORDER BY concept, priority, topics, threshold""",
    ),
}


def by_subject(db: DuckDBPyConnection, name: str) -> Iterator[tuple[str | None, Spec]]:
    """A chart, or one for each of its concepts or questions."""
    rows = db.sql(CHARTS[name].query).df()
    parts = rows.groupby("subject") if "subject" in rows else [(None, rows)]
    return ((subject, CHARTS[name].draw(own)) for subject, own in parts if len(own))


def study_charts(db: DuckDBPyConnection, names: Collection[str] = CHARTS) -> dict[str, Spec]:
    """The charts of these published tables, by names that can be files' names."""
    found: dict[str, Spec] = {}
    for name in names:
        for subject, spec in by_subject(db, name):
            key = name if subject is None else f"{name}_{file_name(subject)}"
            found[f"{key}_{len(found)}" if key in found else key] = spec
    return found
