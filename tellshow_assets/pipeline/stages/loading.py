"""What several stages load, each beside the tables that it takes."""

from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from tellshow_assets.corpus.tables import BOOK_COPIES, BOOK_FILES, BOOKS, PASSAGES, SAMPLED_PASSAGES
from tellshow_assets.lm.retell import Retelling
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.sheets import Problem
from tellshow_assets.topics.result import Fit, Model
from tellshow_assets.topics.tables import FITS, TOPIC_MODELS

LEFT_OUT = "nothing_left_out"  # the warning of a stage that reads the user's files
SAMPLE = (BOOKS, PASSAGES, SAMPLED_PASSAGES)
BOOK_NAMES = (BOOKS, BOOK_FILES, BOOK_COPIES)
MODELS = (FITS, TOPIC_MODELS)
_PASSAGE = "passage_id, book_id, kind, file, language, place, p.words, text"


def all_passages(inputs: Inputs) -> pd.DataFrame:
    """With their book's file and language, in an order that no renaming of a file changes."""
    return inputs.sql(f"SELECT {_PASSAGE} FROM passages p JOIN books USING (book_id) ORDER BY passage_id")


def load_passages(inputs: Inputs) -> pd.DataFrame:
    """From SAMPLE: the same of the sample, with whether each is fitted or only placed."""
    return inputs.sql(f"""SELECT {_PASSAGE}, fitted
        FROM passages p JOIN books USING (book_id) JOIN sampled_passages USING (passage_id) ORDER BY passage_id""")


def load_book_names(inputs: Inputs) -> pd.DataFrame:
    """From BOOK_NAMES: the book_id and title for each file by which a user may name a book."""
    return inputs.sql("""SELECT book_id, title, f.file FROM books
        JOIN (SELECT book_id, file FROM book_files UNION SELECT book_id, file FROM book_copies) f USING (book_id)""")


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


def rejected(kind: str, problems: Iterable[Problem]) -> list[tuple[str, str, int | None, str]]:
    return [(kind, problem.file, problem.line, problem.reason) for problem in problems]


def retellings_of(cell: Retelling) -> str:
    return f"retellings_{cell.name}"


def vocabulary_of(cell: Retelling | None) -> str:
    return f"vocabulary_{cell.name if cell else 'passages'}"
