"""The facts of the methods paragraph. Its words are in templates/paper.html."""

import json
from typing import Any

from duckdb import DuckDBPyConnection

from tellshow_assets.corpus.language import language_name
from tellshow_assets.report.files import records
from tellshow_assets.topics.methods import lda
from tellshow_assets.trends import estimates
from tellshow_assets.validation.scores import pairwise

_QUERIES = {
    "families": """SELECT method, lm, prompt, list(DISTINCT k ORDER BY k) AS ks,
            list(DISTINCT seed ORDER BY seed) AS seeds, arg_min(k, priority) AS k,
            arg_min(model_id, priority) AS model_id
        FROM topic_models GROUP BY ALL ORDER BY min(priority)""",
    "retellers": """SELECT lm, prompt, list(DISTINCT model ORDER BY model) AS models, max(repeat) AS repeats,
            coalesce(list(DISTINCT revision ORDER BY revision) FILTER (revision IS NOT NULL), []) AS revisions,
            min(sampling) FILTER (status = 'ok') AS sampling, count(*) AS asked,
            count(*) FILTER (status = 'ok') AS usable,
            count(*) FILTER (status = 'ok' AND finish_reason = 'length') AS cut
        FROM retellings GROUP BY ALL ORDER BY ALL""",
    "prompts": "SELECT DISTINCT lm, prompt, system, template, start FROM prompts ORDER BY ALL",
    "embeddings": "FROM embeddings",
    "trust": """SELECT avg(stability) AS stability, count(*) FILTER (sound) AS sound, count(*) AS topics
        FROM topic_trust JOIN themes USING (model_id, topic) HAVING count(stability) > 0""",
    "precision": """SELECT s.*, c.value AS chance FROM scores s JOIN scores c USING (model_id, source)
        WHERE s.metric = 'precision' AND c.metric = 'precision_chance' AND source = 'all'
            AND model_id IN (SELECT model_id FROM themes)""",
    "concepts": "FROM concepts LEFT JOIN (FROM verdicts WHERE relation = 'all three') USING (concept) ORDER BY concept",
}


def recorded_settings(db: DuckDBPyConnection) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in db.sql("SELECT name, value FROM study_settings").fetchall()}


def facts(db: DuckDBPyConnection, settings: dict[str, Any]) -> dict[str, Any]:
    found = {name: records(db.sql(query).df()) for name, query in _QUERIES.items()}
    for reteller in found["retellers"]:
        sampling = json.loads(reteller["sampling"] or "{}")
        reteller["sampling"] = {name: value for name, value in sampling.items() if name != "seed"}  # one a passage
    languages = db.sql("SELECT language FROM books GROUP BY ALL ORDER BY count(*) DESC, language").fetchall()
    return found | {
        "settings": settings,
        "versions": {
            name.removeprefix("version."): text for name, text in settings.items() if name.startswith("version.")
        },
        "languages": [language_name(code) for (code,) in languages],
        "alpha_sum": lda.ALPHA_SUM,
        "eta": lda.ETA,
        "trend_rounds": estimates.ROUNDS,
        "score_rounds": pairwise.ROUNDS,
    }
