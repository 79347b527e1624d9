"""The rating studies: their tasks, the key to them, the ratings and the results."""

from tellshow_assets.core.columns import MODEL_ID, PASSAGE_ID, RANK, TOPIC, WORD, optional
from tellshow_assets.core.schema import Column, Table, View
from tellshow_assets.validation.annotations.tables import ANNOTATOR, CONCEPT, FILE, LINE, NOTE, STATUS, one_of

_STUDY = one_of("rating_study", "questionnaire", "relatedness", "relevance")
_TASK_ID = Column("task_id", "VARCHAR", "The task: a fingerprint of what the rater sees, and of nothing else.")
_SUBJECT = Column("subject", "VARCHAR", "What the words are rated against: a concept, a theme or a passage's id.")
_SHOWN = Column("shown", "VARCHAR", "The topic as the rater sees it: its words, or its label.")
_FIT = Column("fit", "VARCHAR", "A fingerprint of the model's topics at the time, which a refit changes.")
_IS_CURRENT = Column("is_current", "BOOLEAN", "False if the model has since been refitted or removed.")
_RATED_BY = Column("rated_by", "VARCHAR", "'people' or 'model-rated'. Never mixed.", values=("people", "model-rated"))

RATING_TASKS = Table(
    "rating_tasks",
    "The rows of the rating sheets. Nothing here unblinds them.",
    (
        _STUDY,
        Column("sheet", "VARCHAR", "Its sheet under results/."),
        Column("sheet_row", "INTEGER", "Its place on that sheet, from 1.", low=1),
        _TASK_ID,
        _SUBJECT,
        Column(
            "context", "VARCHAR", "The concept's definition or the passage's text.", optional=True, book_text="always"
        ),
        optional(PASSAGE_ID),
        _SHOWN,
        Column("question", "VARCHAR", "What the rater is asked, with the allowed answers."),
    ),
    key=("sheet", "sheet_row"),
)
RATING_KEY = Table(
    "rating_key",
    "What stands behind every task that was ever drawn. Keep it from raters.",
    (
        _STUDY,
        _TASK_ID,
        _SUBJECT,
        _SHOWN,
        Column(
            "role",
            "VARCHAR",
            "'candidate', a label source, 'topic 1' to 'topic 3', 'intruder', or 'attention' with the right answer.",
        ),
        optional(MODEL_ID),
        optional(_FIT),
        optional(TOPIC),
        _IS_CURRENT,
    ),
)
MODEL_ANSWERS = Table(
    "model_answers",
    "The rating sheets as the judge filled them.",
    (
        _TASK_ID,
        FILE,
        LINE,
        ANNOTATOR,
        Column("value", "VARCHAR", "Its rating, or its whole answer if that holds none.", optional=True),
        Column("struck", "VARCHAR", "The words that it says don't belong.", optional=True),
    ),
    published=False,
)
RATINGS = Table(
    "ratings",
    "Every row of the filled rating sheets, with the words that were rated.",
    (
        optional(_STUDY),
        _TASK_ID,
        optional(_SUBJECT),
        optional(_SHOWN),
        ANNOTATOR,
        _RATED_BY,
        Column("rating", "VARCHAR", "1 to 3, or in the questionnaire yes or no.", optional=True, book_text="if long"),
        Column(
            "struck",
            "VARCHAR",
            "In the questionnaire: the words that don't belong.",
            optional=True,
            book_text="if long",
        ),
        optional(NOTE),
        STATUS,
        FILE,
        LINE,
    ),
)
RATING_SCORES = Table(
    "rating_scores",
    "The results of the rating studies.",
    (
        _STUDY,
        _RATED_BY,
        optional(CONCEPT),
        optional(MODEL_ID),
        optional(_FIT),
        optional(_IS_CURRENT),
        optional(TOPIC),
        Column(
            "measure",
            "VARCHAR",
            "The questionnaire: interpretable (a share of raters), least_words. Relatedness: the shares very_related, "
            "somewhat_related, not_related. Relevance: the means topic_1 to topic_3 and intruder, with u and u_p.",
        ),
        Column("value", "DOUBLE", "Its value.", optional=True),
        Column("n", "INTEGER", "How many tasks it rests on; in the questionnaire, how many raters.", low=1),
    ),
)
EXPECTED_WORDS = Table(
    "expected_words",
    "The questionnaire's first coefficient: the words that raters most often let stand for a concept.",
    (
        CONCEPT,
        _RATED_BY,
        WORD,
        Column("kept", "INTEGER", "How often it was left to stand, over all topics and raters.", low=0),
        Column("seen", "INTEGER", "How often it was judged.", low=1),
        RANK,
    ),
    key=("concept", "rated_by", "word"),
)


def _results(study: str, comment: str, measures: dict[str, str]) -> View:
    columns = ", ".join(f"max(value) FILTER (measure = '{name}') AS {name}" for name in measures)
    query = f"""SELECT rated_by, model_id, is_current, {columns}, max(n) AS n, fit FROM rating_scores
    WHERE rating_study = '{study}' GROUP BY rated_by, model_id, is_current, fit ORDER BY ALL"""
    return View(f"{study}_ratings", comment, query, measures | {"n": "How many tasks it rests on."})


RELATEDNESS_RATINGS = _results(
    "relatedness",
    "How related each gold theme's most prominent topic was rated (Lucy et al., table 2).",
    {f"{grade}_related": f"The share rated {grade} related." for grade in ("very", "somewhat", "not")},
)
RELEVANCE_RATINGS = _results(
    "relevance",
    "How relevant a passage's top topics and an intruder were rated, from 1 to 3 (Lucy et al., table 3).",
    {f"topic_{rank}": f"The mean rating of topic {rank}." for rank in (1, 2, 3)}
    | {"intruder": "The mean rating of the intruder.", "u_p": "The two-sided U-test of top topics against intruders."},
)
