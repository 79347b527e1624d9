"""What several stages load, each beside the tables that it takes."""

from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from tellshow_assets.corpus.tables import BOOK_COPIES, BOOK_FILES, BOOKS, PASSAGES, SAMPLED_PASSAGES
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.sheets import Problem
from tellshow_assets.topics.result import Fit, Model
from tellshow_assets.topics.tables import FITS, FORMER_MODELS, FOUND_TOPICS, TOPIC_MODELS
from tellshow_assets.topics.ties import Ties, Topic

LEFT_OUT = "nothing_left_out"  # the warning of a stage that reads the user's files
SAMPLE = (BOOKS, PASSAGES, SAMPLED_PASSAGES)
BOOK_NAMES = (BOOKS, BOOK_FILES, BOOK_COPIES)
MODELS = (FITS, TOPIC_MODELS, FORMER_MODELS)
TIES = (TOPIC_MODELS, FORMER_MODELS, FOUND_TOPICS)
_PASSAGE = "passage_id, book_id, kind, file, language, place, p.words, text"


def all_passages(inputs: Inputs) -> pd.DataFrame:
    """With their book's file and language, in an order that no renaming of a file changes."""
    return inputs.sql(f"SELECT {_PASSAGE} FROM passages p JOIN books USING (book_id) ORDER BY passage_id")


def load_passages(inputs: Inputs) -> pd.DataFrame:
    """From SAMPLE: the same of the sample, with whether each is fitted or only placed."""
    return inputs.sql(f"""SELECT {_PASSAGE}, fitted
        FROM passages p JOIN books USING (book_id) JOIN sampled_passages USING (passage_id) ORDER BY passage_id""")


def load_book_names(inputs: Inputs) -> pd.DataFrame:
    """From BOOK_NAMES: the book_id and title for each file by which a user may name a book, the oldest name first."""
    return inputs.sql("""SELECT book_id, title, f.file, renamed IS NOT NULL AS is_former FROM books
        JOIN (SELECT book_id, file, NULL AS renamed FROM book_files
            UNION SELECT book_id, file, renamed FROM book_copies) f
        USING (book_id) ORDER BY renamed, f.file""")


def passage_facts(inputs: Inputs) -> pd.DataFrame:
    return inputs.sql("SELECT passage_id, book_id, kind, words, place FROM passages").set_index("passage_id")


def load_models(inputs: Inputs, only: Collection[str] | None = None) -> Iterator[Model]:
    """From MODELS: the leading one first, and one at a time, since each may be large."""
    query = """SELECT f.stage, fit, documents, m.* EXCLUDE (stage)
        FROM topic_models m JOIN fits f USING (model_id) ORDER BY m.priority"""
    for row in inputs.sql(query).astype(object).to_dict("records"):
        described = {name: None if pd.isna(value) else value for name, value in row.items()}
        if only is None or row["model_id"] in only:
            yield Model(
                row["model_id"], described, Fit.from_bytes(inputs.cache.get(f"fits {row['stage']}", row["fit"]))
            )


def former_models(inputs: Inputs) -> dict[str, str]:
    """Today's id for each that a model has had."""
    return dict(inputs.read(FORMER_MODELS).to_numpy())


def load_topics(inputs: Inputs) -> list[Topic]:
    """From TIES: the leading model's first."""
    rows = inputs.sql("""SELECT model_id, topic, topic_id, words
        FROM found_topics JOIN topic_models USING (model_id) ORDER BY priority, topic""")
    return [Topic(model_id, topic, own, words.split(", ")) for model_id, topic, own, words in rows.to_numpy().tolist()]


def load_ties(inputs: Inputs) -> Ties:
    return Ties(load_topics(inputs), former_models(inputs), inputs.record)


def rejected(kind: str, problems: Iterable[Problem]) -> list[tuple[str, str, int | None, str]]:
    return [(kind, problem.file, problem.line, problem.reason) for problem in problems]


def retellings_of(cell: Retelling) -> str:
    return f"retellings_{cell.name}"


def vocabulary_of(cell: Retelling | None) -> str:
    return f"vocabulary_{cell.name if cell else 'passages'}"
