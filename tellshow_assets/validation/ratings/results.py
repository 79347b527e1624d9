"""Checking filled sheets against the key, and what they show."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from tellshow_assets.validation.annotations.agreement import agreement
from tellshow_assets.validation.annotations.checks import Fault, Screening, not_among
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import is_by_model
from tellshow_assets.validation.annotations.spelling import one_spelling
from tellshow_assets.validation.ratings.sheets import ANSWERS, Rating, grade_of
from tellshow_assets.validation.ratings.tasks import ATTENTION_ENTRIES, INTRUDER

PEOPLE, MODEL = "people", "model-rated"
FILLED = ["task_id", "annotator", "value", "struck", "file", "line"]
_A_FIT = ["rating_study", "rated_by", "model_id", "fit", "is_current"]
_UNKNOWN = (
    "The task {!r} is not in this study's key, so it is left out. Restore its task_id, or put the rating_key.csv "
    "of the study that drew it in annotations/."
)


def screen_ratings(filled: Iterable[Rating], key: pd.DataFrame) -> tuple[pd.DataFrame, list[Fault]]:
    """The rows of `ratings`, and what is wrong with them."""
    tasks = key.drop_duplicates("task_id").set_index("task_id")[["rating_study", "subject", "shown"]]
    rows = _spelled(pd.DataFrame(filled, columns=Rating._fields).astype({"task_id": str}).join(tasks, on="task_id"))
    attention = {(entry.task_id, entry.rating_study): entry.role[-1] for entry in ATTENTION_ENTRIES}
    batch = _batches(rows)
    # An attention item recurs in later batches, and a right answer there makes up for no wrong one here.
    is_attention = rows["item"].isin([task_id for task_id, _ in attention])
    screening = Screening(rows.assign(batch=batch, attention_of=batch.where(is_attention, "")))
    unknown = not_among(screening.ok, "item", tasks.index)
    screening.set_aside(unknown, "unknown task", "ids_known", lambda row: _UNKNOWN.format(row.item))
    screening.earlier(within=["attention_of"])
    screening.unanswered()
    screening.missing()
    screening.values(ANSWERS)
    screening.attention(attention)
    screening.duplicates(within=["batch"])
    rated_by = [MODEL if is_by_model(*names) else PEOPLE for names in rows[["annotator", "file"]].to_numpy()]
    return screening.rows.assign(rated_by=rated_by, rating=rows["value"]), screening.faults


def _spelled(rows: pd.DataFrame) -> pd.DataFrame:
    """As codings, whose code is the rating study."""
    values = [
        value if pd.isna(value) or study == "questionnaire" else grade_of(value)
        for study, value in zip(rows["rating_study"], rows["value"], strict=True)
    ]
    codings = rows.assign(item=rows["task_id"], code=rows["rating_study"].fillna(""), value=values)
    return one_spelling(codings, {study: Code(study, values=answers) for study, answers in ANSWERS.items()})


def _batches(rows: pd.DataFrame) -> pd.Series:
    """Each row's batch of relatedness, by its fullest file. A file with no task beyond another's is a draft of that."""
    related = rows[rows["rating_study"] == "relatedness"]
    batches = pd.Series("", rows.index)
    for _, own in related.groupby("annotator"):
        tasks = {file: set(ids) for file, ids in own.groupby("file")["task_id"]}
        fullest = sorted(tasks, key=lambda file: -len(tasks[file]))
        batch = {file: next(other for other in fullest if tasks[file] <= tasks[other]) for file in tasks}
        batches[own.index] = own["file"].map(batch)
    return batches


def rating_agreement(ratings: pd.DataFrame) -> Iterator[dict]:
    """Among people only. Who meets a task in two batches is not compared with themselves."""
    people = ratings[ratings["rated_by"] == PEOPLE].drop_duplicates(["task_id", "annotator"])
    for study, rows in people.groupby("rating_study"):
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
    rows = rows.drop_duplicates(["task_id", "annotator", "rating"])  # the key has a task for each source of its theme
    for rating, grade in zip(ANSWERS["relatedness"], ("not", "somewhat", "very"), strict=True):
        tasks = (rows["rating"] == rating).groupby(rows["task_id"]).mean()
        yield {"measure": f"{grade}_related", "value": tasks.mean(), "n": len(tasks)}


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
