"""Checking filled sheets against the key, and what they show."""

import re
from collections.abc import Iterator

import pandas as pd

from tellshow_assets.validation.annotations.agreement import agreement
from tellshow_assets.validation.annotations.checks import Fault, Screening, not_among
from tellshow_assets.validation.annotations.codings import is_by_model
from tellshow_assets.validation.ratings.sheets import ANSWERS
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, INTRUDER

PEOPLE, MODEL = "people", "model-rated"
FILLED = ["task_id", "annotator", "value", "struck", "file", "line"]
_A_FIT = ["rating_study", "rated_by", "model_id", "fit", "is_current"]
_UNKNOWN = (
    "The task {!r} is not in this study's key, so it is left out. Restore its task_id, or put the rating_key.csv "
    "of the study that drew it in annotations/."
)


def screen_ratings(filled: pd.DataFrame, key: pd.DataFrame) -> tuple[pd.DataFrame, list[Fault]]:
    """The rows of `ratings`, and what is wrong with them."""
    tasks = key.drop_duplicates("task_id").set_index("task_id")[["rating_study", "subject", "shown"]]
    rows = filled.astype({"task_id": str}).join(tasks, on="task_id")
    screening = Screening(rows.assign(item=rows["task_id"], code=rows["rating_study"]))
    unknown = not_among(screening.ok, "item", tasks.index)
    screening.set_aside(unknown, "unknown task", "ids_known", lambda row: _UNKNOWN.format(row.item))
    screening.missing()
    screening.values(ANSWERS)
    screening.attention({(entry.task_id, entry.rating_study): entry.role[-1] for entry in ATTENTION_ENTRIES})
    screening.duplicates()
    rated_by = [MODEL if is_by_model(*names) else PEOPLE for names in rows[["annotator", "file"]].to_numpy()]
    return screening.rows.assign(rated_by=rated_by, rating=rows["value"]), screening.faults


def rating_agreement(ratings: pd.DataFrame) -> Iterator[dict]:
    """Among people only."""
    for study, rows in ratings[ratings["rated_by"] == PEOPLE].groupby("rating_study"):
        if study == "relatedness":  # two batches share a single task, so the paper pools first and second ratings
            rows = rows.assign(annotator=[f"rating {turn + 1}" for turn in rows.groupby("item").cumcount()])
        order = None if study == "questionnaire" else ANSWERS[str(study)]
        yield from (row | {"code": f"{study} ratings"} for row in agreement(rows, order, ordinal=bool(order)))


def rating_scores(ratings: pd.DataFrame, key: pd.DataFrame) -> Iterator[dict]:
    """`ratings` has only valid rows. A task counts once, however many rated it."""
    columns = ["task_id", "role", "model_id", "fit", "topic", "is_current"]
    measures = {"questionnaire": _interpretable, "relatedness": _relatedness, "relevance": _relevance}
    for of, rows in ratings.merge(key[columns], on="task_id").groupby(_A_FIT):
        yield from (dict(zip(_A_FIT, of, strict=True)) | row for row in measures[of[0]](rows))
    yield from _least_words(ratings[ratings["rating_study"] == "questionnaire"])


def _interpretable(rows: pd.DataFrame) -> Iterator[dict]:
    for (concept, topic), answers in rows.groupby(["subject", "topic"])["rating"]:
        share = (answers == "yes").mean()
        yield {"concept": concept, "topic": topic, "measure": "interpretable", "value": share, "n": len(answers)}


def _relatedness(rows: pd.DataFrame) -> Iterator[dict]:
    for rating, grade in zip(ANSWERS["relatedness"], ("not", "somewhat", "very"), strict=True):
        sets = (rows["rating"] == rating).groupby([rows["role"], rows["task_id"]]).mean()
        yield {"measure": f"{grade}_related", "value": sets.mean(), "n": len(sets)}


def _relevance(rows: pd.DataFrame) -> Iterator[dict]:
    from scipy.stats import mannwhitneyu

    tasks = rows["rating"].astype(int).groupby([rows["role"], rows["task_id"]]).mean()
    for role, means in tasks.groupby("role"):
        yield {"measure": str(role).replace(" ", "_"), "value": means.mean(), "n": len(means)}
    intrudes = tasks.index.get_level_values("role") == INTRUDER
    if intrudes.any() and not intrudes.all():
        u, p = mannwhitneyu(tasks[~intrudes], tasks[intrudes])
        yield from ({"measure": name, "value": value, "n": len(tasks)} for name, value in (("u", u), ("u_p", p)))


def _judged_words(answers: pd.DataFrame) -> pd.DataFrame:
    """Each word that was shown, and whether it was kept. A no with no word struck says nothing about words."""
    rows = [
        (row.subject, row.rated_by, row.annotator, row.task_id, row.rating, word, word.lower() not in struck)
        for row in answers.fillna({"struck": ""}).itertuples()
        if (struck := set(re.findall(r"\w+(?:[-'’]\w+)*", row.struck.lower()))) or row.rating == "yes"
        for word in row.shown.split(", ")
    ]
    return pd.DataFrame(rows, columns=["concept", "rated_by", "annotator", "task_id", "rating", "word", "kept"])


def expected_words(ratings: pd.DataFrame) -> pd.DataFrame:
    """The questionnaire's first coefficient."""
    words = _judged_words(ratings[ratings["rating_study"] == "questionnaire"])
    counts = words.groupby(["concept", "rated_by", "word"], as_index=False)["kept"].agg(kept="sum", seen="size")
    counts = counts.sort_values(["kept", "seen", "word"], ascending=[False, True, True])
    return counts.assign(rank=counts.groupby(["concept", "rated_by"]).cumcount() + 1)


def _least_words(answers: pd.DataFrame) -> Iterator[dict]:
    """The second: the fewest belonging words with which a rater accepted a topic, averaged over raters."""
    for (concept, rated_by), words in _judged_words(answers).query("rating == 'yes'").groupby(["concept", "rated_by"]):
        least = words.groupby(["annotator", "task_id"])["kept"].sum().groupby("annotator").min()
        of = {"rating_study": "questionnaire", "rated_by": rated_by, "concept": concept}
        yield of | {"measure": "least_words", "value": least.mean(), "n": len(least)}
